// The order of a call's checks. Each step throws a `CapabilityError` to end it.
import { abandon } from "../approvals/changes.js";
import type { StoredApproval } from "../approvals/coordinator.js";
import { type ApprovalDemand, covers, demandOf, mergeDemands } from "../approvals/demand.js";
import { asModelCall } from "../approvals/model-calls.js";
import type { ApprovalRecord } from "../approvals/record.js";
import { MAX_ESCALATIONS, seekApproval } from "../approvals/request.js";
import { assertUsable, restoreInput } from "../approvals/restore.js";
import { toRecord } from "../approvals/stored.js";
import { useApproval } from "../approvals/use.js";
import type { AuditData } from "../audit/events.js";
import type { AgentContext } from "../capabilities/agent-procedure.js";
import { isWrite } from "../capabilities/meta.js";
import { type CapabilityError, failure } from "../errors.js";
import { chargeLimits, hasLimits } from "../limits/charge.js";
import { frozenCopy } from "../values/copy.js";
import { after, type MaybePromise } from "../values/kinds.js";
import type { Call } from "./call.js";
import { execute } from "./execute.js";
import { type CheckedInput, checkInput, RawInput } from "./input.js";
import { judgeCall, judgeDiscovery, resolveCapability } from "./judge.js";
import type { Governed } from "./kernel.js";
import type { CapabilityResult } from "./results.js";
import { bounded, cancelled } from "./waiting.js";

/** A call whose input is known to be good. */
interface Admitted {
  capability: Governed;
  input: CheckedInput;
}

/** Exposure, discovery policies, size limits and validation, for a new call. */
export function admit(call: Call, raw: RawInput | CapabilityError): MaybePromise<Admitted> {
  call.throwIfCancelled("request");
  const capability = resolveCapability(call);
  return after(judgeDiscovery(call, capability), () => {
    if (!(raw instanceof RawInput)) throw raw;
    return after(checkInput(call, capability, raw), (input) => ({ capability, input }));
  });
}

/** The same, for a call that was approved earlier. */
export async function readmit(call: Call, approval: StoredApproval): Promise<Admitted> {
  call.throwIfCancelled("request");
  assertUsable(call.kernel, approval);
  const capability = resolveCapability(call);
  await judgeDiscovery(call, capability);
  return { capability, input: await restoreInput(call, capability, approval) };
}

/** Policies and approval, and then the run. `held` is the approval that a resumed call comes with. */
export async function govern(
  call: Call,
  enter: () => MaybePromise<Admitted>,
  held?: StoredApproval,
): Promise<CapabilityResult> {
  const admitted = await enter();
  const { capability, input } = admitted;
  const { executionId } = call;
  let approval = held;
  let record = recordForPolicies(call, capability, approval);
  let demand = demandOf(capability.meta, await judgeCall(call, capability, "invocation", input, record));
  try {
    for (let round = 0; ; round++) {
      if (demand && !isCovered(demand, approval)) {
        const outcome = await seekApproval(
          { call, capability, input, demand, held: approval },
          round < MAX_ESCALATIONS,
        );
        if ("waiting" in outcome) return { status: "approval-required", executionId, approval: outcome.waiting };
        approval = outcome.granted;
        record = recordForPolicies(call, capability, approval);
      }
      if (capability.policies.execution.length === 0) break;
      const further = demandOf(capability.meta, await judgeCall(call, capability, "execution", input, record));
      if (!further || isCovered(further, approval)) break;
      demand = demand ? mergeDemands(demand, further) : further;
    }
    return { status: "completed", executionId, output: await run(call, admitted, approval, record) };
  } catch (error) {
    // Nobody was told the id of an approval that was granted inline, so nobody could use it.
    if (approval && approval !== held && !call.handlerStarted) await abandon(call.kernel, approval.id);
    throw error;
  }
}

const isCovered = (demand: ApprovalDemand, approval?: StoredApproval) =>
  approval !== undefined && covers(approval, demand);

function recordForPolicies(call: Call, capability: Governed, approval: StoredApproval | undefined) {
  if (!approval) return undefined;
  const { policies } = capability;
  const isRead = policies.invocation.length > 0 || policies.execution.length > 0 || hasLimits(call, capability);
  return isRead ? frozenCopy(toRecord(call.kernel, approval)) : undefined;
}

/** Limits are charged before the approval is spent, and both are given back if the handler never starts. */
async function run(call: Call, admitted: Admitted, approval?: StoredApproval, record?: ApprovalRecord) {
  const { capability, input } = admitted;
  call.throwIfCancelled("policy");
  const refund = hasLimits(call, capability) && (await chargeLimits(call, capability, input, record));
  try {
    return await (approval
      ? useApproval(call, approval, (granted) => start(call, admitted, granted))
      : start(call, admitted));
  } finally {
    if (refund && !call.handlerStarted) await refund();
  }
}

function start(call: Call, { capability, input }: Admitted, approval?: AgentContext["approval"]) {
  return after(recordStart(call, capability, approval), () => {
    call.throwIfCancelled("audit");
    const { surface } = call.request;
    const isModelWrite = (surface === "aiSdk" || surface === "mcp") && isWrite(capability.meta);
    if (isModelWrite) return asModelCall(() => execute(call, capability, input, approval));
    return execute(call, capability, input, approval);
  });
}

/** A write waits for its row while the store is healthy. Only in strict mode does a read wait, or an outage count. */
function recordStart(call: Call, { meta }: Governed, approval?: { id: string }): MaybePromise<unknown> {
  const { audit } = call.kernel;
  const { policyDecisions, signal } = call;
  const data: AuditData["capability.started"] = { sideEffect: meta.sideEffect, risk: meta.risk, policyDecisions };
  if (approval) data.approvalId = approval.id;
  if (!audit.options.strict) {
    if (!isWrite(meta)) return call.emit("capability.started", data);
    const stored = audit.record("capability.started", call.subject, call.marked(data));
    return stored && bounded(stored, { signal, onAbort: () => cancelled("audit", signal) });
  }
  const unavailable = (cause?: unknown) => failure("AUDIT_UNAVAILABLE", "audit", { retryable: true, cause });
  const written = audit.emitDurably("capability.started", call.subject, call.marked(data));
  return call.wait(
    "audit",
    written.catch((cause) => Promise.reject(unavailable(cause))),
    unavailable,
  );
}
