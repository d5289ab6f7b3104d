import { NOBODY, readActor, sameActor } from "../actor.js";
import { approvalNotFound, readApproval } from "../approvals/changes.js";
import type { StoredApproval } from "../approvals/coordinator.js";
import { loadActor } from "../approvals/stored.js";
import { SURFACES } from "../capabilities/meta.js";
import { Call, type CallRequest } from "./call.js";
import { checkOptions, type ResumeOptions, resumeOptionsRule } from "./call-options.js";
import type { Kernel } from "./kernel.js";
import { govern, readmit } from "./pipeline.js";
import type { CapabilityResult } from "./results.js";

const MAX_RECORDED_ID_LENGTH = 128;

async function findOwn(kernel: Kernel, id: string, options: ResumeOptions): Promise<StoredApproval> {
  checkOptions(options, resumeOptionsRule);
  const { signal, expectedActor, expectedSurface } = options;
  const approval = await readApproval(kernel, id, signal);
  if (!approval) throw approvalNotFound();
  if (expectedActor && !sameActor(expectedActor, approval.actor)) throw approvalNotFound();
  if (expectedSurface && expectedSurface !== approval.surface) throw approvalNotFound();
  return approval;
}

function requestOf(approval: StoredApproval, { context, signal, timeoutMs }: ResumeOptions): CallRequest {
  const { capabilityId, surface, correlationId, idempotencyKey, inputHash } = approval;
  const actor = readActor(loadActor(approval.actor)) ?? NOBODY;
  return {
    capabilityId,
    surface,
    actor,
    dryRun: false,
    context,
    signal,
    correlationId,
    timeoutMs,
    idempotencyKey,
    inputHash,
  };
}

/** Stands for a resume that found nothing to run, so that the attempt is on record. */
function strayRequest(options: ResumeOptions): CallRequest {
  const request: CallRequest = { capabilityId: undefined, surface: "direct", actor: NOBODY };
  try {
    request.surface = SURFACES.find((known) => known === options.expectedSurface) ?? "direct";
    request.actor = readActor(options.expectedActor) ?? NOBODY;
  } catch {
    // Options that cannot be read are the failure that is being reported.
  }
  return request;
}

/** Runs an approved request as the actor who made it, after checking everything again. */
export async function resume(kernel: Kernel, id: string, given: ResumeOptions): Promise<CapabilityResult> {
  const options = given ?? {};
  let call: Call;
  let steps: () => Promise<CapabilityResult>;
  try {
    const approval = await findOwn(kernel, id, options);
    call = new Call(kernel, requestOf(approval, options));
    steps = () => govern(call, () => readmit(call, approval), approval);
  } catch (error) {
    call = new Call(kernel, strayRequest(options));
    steps = () => Promise.reject(error);
  }
  const approvalId = typeof id === "string" ? id.slice(0, MAX_RECORDED_ID_LENGTH) : "";
  call.span?.setAttributes({ "orpc_agent.approval_id": approvalId });
  call.emit("capability.requested", { approvalId });
  return call.settle(steps);
}
