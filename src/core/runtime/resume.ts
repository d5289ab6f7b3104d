import { type Actor, NOBODY, notAnActor, readActor, sameActor } from "../actor.js";
import { approvalNotFound, mustRead } from "../approvals/changes.js";
import type { StoredApproval } from "../approvals/coordinator.js";
import { loadOutcome, resultOfOutcome } from "../approvals/outcome.js";
import { loadActor } from "../approvals/stored.js";
import { waitWhile } from "../approvals/wait.js";
import { SURFACES } from "../capabilities/traits.js";
import { sameValue } from "../values/same.js";
import { Call, type CallRequest } from "./call.js";
import { checkOptions, type ResumeOptions, resumeOptionsRule } from "./call-options.js";
import type { Kernel } from "./kernel.js";
import { govern, readmit } from "./pipeline.js";
import type { CapabilityResult } from "./results.js";

const MAX_RECORDED_ID_LENGTH = 128;

/** A request, and the actor to run it as. */
interface Own {
  approval: StoredApproval;
  actor: Actor;
}

/** The caller as they now stand, if the options say. */
function presentActor({ actor, expectedActor }: ResumeOptions): Actor | undefined {
  const given = actor === undefined && expectedActor?.attributes !== undefined ? expectedActor : actor;
  const present = readActor(given);
  if (given !== undefined && !present) throw notAnActor();
  return present;
}

/** A request that is not the caller's looks like an unknown id. */
export async function findOwn(kernel: Kernel, id: string, options: ResumeOptions): Promise<Own> {
  const { signal, expectedActor, expectedSurface } = options;
  const present = presentActor(options);
  const approval = await mustRead(kernel, id, signal);
  if ([expectedActor, present].some((caller) => caller && !sameActor(caller, approval.actor))) throw approvalNotFound();
  if (expectedSurface && expectedSurface !== approval.surface) throw approvalNotFound();
  const requester = readActor(loadActor(approval.actor)) ?? NOBODY;
  if (present && present.tenant === undefined && !sameValue(present.attributes ?? {}, requester.attributes ?? {})) {
    const why =
      "The actor's attributes differ from those of the request, and with no actor.tenant that may mean another " +
      "workspace. The approval stays usable. Give actors a tenant, and policies will judge the new attributes.";
    kernel.background.report(`The request ${approval.id} was not resumed. ${why}`, new Error(why));
    throw approvalNotFound();
  }
  return { approval, actor: present ?? requester };
}

function requestOf({ approval, actor }: Own, options: ResumeOptions, automatic: boolean): CallRequest {
  const { capabilityId, surface, correlationId, toolCallId, idempotencyKey, inputHash } = approval;
  const { context, signal, timeoutMs } = options;
  return {
    capabilityId,
    surface,
    actor,
    dryRun: false,
    context,
    signal,
    correlationId,
    toolCallId,
    timeoutMs,
    idempotencyKey,
    inputHash,
    automatic,
  };
}

function settle(call: Call, id: unknown, steps: () => Promise<CapabilityResult>): Promise<CapabilityResult> {
  const approvalId = typeof id === "string" ? id.slice(0, MAX_RECORDED_ID_LENGTH) : "";
  call.span?.setAttributes({ "orpc_agent.approval_id": approvalId });
  call.emit("capability.requested", { approvalId });
  return call.settle(steps);
}

/** Fails a resume that found nothing to run, so that the attempt is on record. */
export function refuseStray(kernel: Kernel, id: unknown, options: ResumeOptions, error: unknown) {
  const request: CallRequest = { capabilityId: undefined, surface: "direct", actor: NOBODY };
  try {
    request.surface = SURFACES.find((known) => known === options.expectedSurface) ?? "direct";
    request.actor = readActor(options.actor ?? options.expectedActor) ?? NOBODY;
  } catch {
    // Options that cannot be read are the failure that is being reported.
  }
  return settle(new Call(kernel, request), id, () => Promise.reject(error));
}

/** The result of the call that used an approval, once there is one. Nothing, if that call gave the approval back. */
async function awaitOutcome(kernel: Kernel, id: string, signal?: AbortSignal): Promise<CapabilityResult | undefined> {
  const isRunning = ({ status, progress }: StoredApproval) => status === "consumed" && !progress?.outcome;
  const outcome = loadOutcome((await waitWhile(kernel, id, isRunning, signal)).progress);
  return outcome && resultOfOutcome(outcome);
}

/** Runs an approved request as the actor who made it, after checking everything again. */
export async function resume(
  kernel: Kernel,
  id: string,
  given: ResumeOptions,
  automatic = false,
): Promise<CapabilityResult> {
  const options = given ?? {};
  let own: Own;
  try {
    checkOptions(options, resumeOptionsRule);
    own = await findOwn(kernel, id, options);
    if (options.orOutcome && own.approval.status === "consumed") {
      return (await awaitOutcome(kernel, id, options.signal)) ?? (await resume(kernel, id, options));
    }
  } catch (error) {
    return refuseStray(kernel, id, options, error);
  }
  const { approval } = own;
  const call = new Call(kernel, requestOf(own, options, automatic));
  const result = await settle(call, id, () => govern(call, () => readmit(call, approval), approval));
  const lostRace = "error" in result && result.error.code === "APPROVAL_CONSUMED" && call.attempts === 0;
  return options.orOutcome && lostRace ? resume(kernel, id, options) : result;
}
