import { type ApprovalDemand, demandOf } from "../approvals/demand.js";
import type { DenialReason, PolicyDecisionRecord } from "../audit/events.js";
import type { CapabilityError } from "../errors.js";
import { chargeLimits } from "../limits/charge.js";
import { asCapabilityError } from "./call.js";
import type { BegunCall } from "./invoke.js";
import { judgeCall } from "./judge.js";
import { admit } from "./pipeline.js";

/** What `invoke` would decide. It tells hidden from unknown, so it is for developers and not for models. */
export type Explanation = { policyDecisions: PolicyDecisionRecord[] } & (
  | { status: "allowed" }
  | { status: "approval-required"; approval: ApprovalDemand }
  | { status: "denied"; reason: DenialReason; error: CapabilityError }
  | { status: "failed"; error: CapabilityError }
);

export async function explain({ call, raw, refusal }: BegunCall): Promise<Explanation> {
  const { policyDecisions } = call;
  try {
    if (refusal) throw refusal;
    const { capability, input } = await admit(call, raw);
    for (const phase of ["invocation", "execution"] as const) {
      const approval = demandOf(capability.meta, await judgeCall(call, capability, phase, input, undefined));
      if (approval) return { status: "approval-required", approval, policyDecisions };
    }
    await chargeLimits(call, capability, input, undefined);
    return { status: "allowed", policyDecisions };
  } catch (thrown) {
    const error = asCapabilityError(thrown);
    const reason = call.denial;
    return reason ? { status: "denied", reason, error, policyDecisions } : { status: "failed", error, policyDecisions };
  }
}
