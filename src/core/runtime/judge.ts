import type { ApprovalRecord } from "../approvals/record.js";
import type { PolicyDecisionRecord } from "../audit/events.js";
import { type CapabilityError, failure } from "../errors.js";
import type { ApprovalDemandDecision, Stance } from "../policies/decisions.js";
import { evaluatePolicies, type Stances, verdictOf } from "../policies/evaluate.js";
import type { AgentPolicy, CallPolicyRequest, PolicyPhase, PolicyRequest } from "../policies/policy.js";
import { after, isThenable, type MaybePromise } from "../values/kinds.js";
import type { Call } from "./call.js";
import type { CheckedInput } from "./input.js";
import type { Governed } from "./kernel.js";
import { bounded, cancelled } from "./waiting.js";

type Demands = readonly ApprovalDemandDecision[];
const NO_DEMANDS: Demands = [];

const notFound = () => failure("CAPABILITY_NOT_FOUND", "discovery");

function toDecisionRecord({ name, shadow }: AgentPolicy, phase: PolicyPhase, stance: Stance): PolicyDecisionRecord {
  const record: PolicyDecisionRecord = { policy: name, phase, decision: stance.type };
  if ("code" in stance && stance.code !== undefined) record.code = stance.code;
  if (shadow) record.shadow = true;
  return record;
}

export const policyFailed = (call: Call, stage: "policy" | "limits", cause: unknown): CapabilityError =>
  call.deny("policy-failed", failure("POLICY_FAILED", stage, { cause }));

function refusalFor(call: Call, phase: PolicyPhase, verdict: Stance): CapabilityError | undefined {
  if (verdict.type === "failed") return policyFailed(call, "policy", verdict.cause);
  if (verdict.type === "hide") return call.deny("hidden", notFound());
  if (verdict.type !== "deny") return undefined;
  if (phase === "discovery") return call.deny("hidden", notFound());
  const details = verdict.code === undefined ? undefined : { code: verdict.code };
  return call.deny("policy-denied", failure("POLICY_DENIED", "policy", { publicMessage: verdict.message, details }));
}

/** Runs the policies of one phase and records their stances. Throws a refusal, or gives the demands for approval. */
function judge(call: Call, policies: readonly AgentPolicy[], request: PolicyRequest): MaybePromise<Demands> {
  const { phase } = request;
  const span = call.span?.child("agent.policy_evaluation", { "orpc_agent.phase": phase });

  const conclude = (stances: Stances): Demands => {
    let demands = NO_DEMANDS;
    for (let index = 0; index < stances.length; index++) {
      const policy = policies[index] as AgentPolicy;
      const stance = stances[index] as Stance;
      call.policyDecisions.push(toDecisionRecord(policy, phase, stance));
      if (stance.type === "require-approval" && !policy.shadow) demands = [...demands, stance];
    }
    const verdict = verdictOf(policies, stances);
    span?.end(verdict.type, verdict.type === "failed" ? "POLICY_FAILED" : undefined);
    const refusal = refusalFor(call, phase, verdict);
    if (refusal) throw refusal;
    return demands;
  };

  const evaluate = () => evaluatePolicies(policies, request, call.kernel.defaults.policyTimeoutMs);
  const stances = span ? span.run(evaluate) : evaluate();
  if (!isThenable(stances)) return conclude(stances);
  const { signal } = call;
  const onAbort = () => {
    span?.end("cancelled", "CANCELLED");
    return cancelled("policy", signal);
  };
  return Promise.resolve(bounded(stances, { signal, onAbort })).then(conclude);
}

/** The capability that the call names, if the surface may reach it. */
export function resolveCapability(call: Call): Governed {
  const { capability } = call;
  if (!capability) throw call.deny("unknown", notFound());
  if (capability.meta.expose[call.request.surface] !== true) throw call.deny("not-exposed", notFound());
  return capability;
}

/** What discovery would not list cannot be called. Its demands for approval only mark a listing. */
export function judgeDiscovery(call: Call, { policies, summary }: Governed): MaybePromise<unknown> {
  if (policies.discovery.length === 0) return undefined;
  const { surface, actor } = call.request;
  const request = { phase: "discovery", capability: summary, surface, actor, context: call.context } as const;
  return judge(call, policies.discovery, Object.freeze(request));
}

export function policyRequest(
  call: Call,
  { summary }: Governed,
  phase: CallPolicyRequest["phase"],
  input: CheckedInput,
  approval: ApprovalRecord | undefined,
): CallPolicyRequest {
  const { surface, actor } = call.request;
  return Object.freeze({
    phase,
    capability: summary,
    surface,
    actor,
    context: call.context,
    input: input.view,
    approval,
  });
}

export function assertUnaltered(call: Call, stage: "policy" | "limits", input: CheckedInput): void {
  if (input.wasAltered()) throw policyFailed(call, stage, new TypeError("The input is read-only, but was changed"));
}

export function judgeCall(
  call: Call,
  capability: Governed,
  phase: CallPolicyRequest["phase"],
  input: CheckedInput,
  approval: ApprovalRecord | undefined,
): MaybePromise<Demands> {
  const policies = capability.policies[phase];
  if (policies.length === 0) return NO_DEMANDS;
  return after(judge(call, policies, policyRequest(call, capability, phase, input, approval)), (demands) => {
    assertUnaltered(call, "policy", input);
    return demands;
  });
}
