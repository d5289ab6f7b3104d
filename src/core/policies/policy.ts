import type { Actor } from "../actor.js";
import type { ApprovalRecord } from "../approvals/record.js";
import type { MetaFields } from "../capabilities/meta-fields.js";
import type { Surface } from "../capabilities/traits.js";
import * as is from "../config/rules.js";
import type { MaybePromise } from "../values/kinds.js";
import { ALLOW, type PolicyDecision, stronger } from "./decisions.js";

export const POLICY_PHASES = ["discovery", "invocation", "execution"] as const;
export type PolicyPhase = (typeof POLICY_PHASES)[number];

interface RequestBase<TContext> {
  readonly capability: {
    readonly id: string;
    readonly meta: MetaFields<AgentPolicy, CallPolicyRequest> & { readonly tags: readonly string[] };
  };
  readonly surface: Surface;
  readonly actor: Actor;
  readonly context: TContext;
}

export interface DiscoveryPolicyRequest<TContext = unknown> extends RequestBase<TContext> {
  readonly phase: "discovery";
}

export interface CallPolicyRequest<TContext = unknown, TInput = unknown> extends RequestBase<TContext> {
  readonly phase: "invocation" | "execution";
  /** A read-only copy of the validated input. */
  readonly input: Readonly<TInput> | (unknown extends TInput ? unknown : never);
  /** The approval that the call is about to run under, if it has one. */
  readonly approval: ApprovalRecord | undefined;
}

export type PolicyRequest<TContext = unknown, TInput = unknown> =
  DiscoveryPolicyRequest<TContext> | CallPolicyRequest<TContext, TInput>;

export interface AgentPolicy {
  readonly name: string;
  readonly phases: readonly PolicyPhase[];
  evaluate(request: PolicyRequest): MaybePromise<PolicyDecision>;
  /** Set by `shadow`. */
  readonly shadow?: boolean;
  /** Set by `composePolicies`. */
  readonly members?: readonly AgentPolicy[];
}

const phaseList = is.listOf(is.oneOf(POLICY_PHASES));
const phasesRule: is.Rule = (value, at) =>
  Array.isArray(value) && value.length === 0 ? [`${at} is empty, so the policy would never run`] : phaseList(value, at);

const policyFields = is.shape(
  {
    name: is.text,
    phases: phasesRule,
    evaluate: is.callback,
    shadow: is.boolean,
    members: (value, at) => is.listOf(policyRule)(value, at),
  },
  ["name", "phases", "evaluate"],
);

export const policyRule: is.Rule = (value, at) =>
  typeof value === "function" ? [`${at} is a function; wrap it with definePolicy(name, it)`] : policyFields(value, at);

type Evaluate<TRequest> = (request: TRequest) => MaybePromise<PolicyDecision>;

/** Names a rule and says when it runs. `phases` defaults to `["invocation"]`. */
export function definePolicy<TContext = unknown, TInput = unknown>(
  name: string,
  evaluate: Evaluate<CallPolicyRequest<TContext, TInput>>,
  options?: { phases?: readonly ("invocation" | "execution")[] },
): AgentPolicy;
export function definePolicy<TContext = unknown, _TInput = unknown>(
  name: string,
  evaluate: Evaluate<DiscoveryPolicyRequest<TContext>>,
  options: { phases: readonly "discovery"[] },
): AgentPolicy;
export function definePolicy<TContext = unknown, TInput = unknown>(
  name: string,
  evaluate: Evaluate<PolicyRequest<TContext, TInput>>,
  options: { phases: readonly PolicyPhase[] },
): AgentPolicy;
export function definePolicy(
  name: string,
  evaluate: Evaluate<never>,
  options: { phases?: readonly PolicyPhase[] } = {},
): AgentPolicy {
  const problems = [
    ...is.text(name, "name"),
    ...is.callback(evaluate, "evaluate"),
    ...is.shape({ phases: phasesRule })(options, "options"),
  ];
  if (problems.length > 0) throw new is.ConfigurationError(`policy ${typeof name === "string" ? name : ""}`, problems);
  const phases = Object.freeze([...(options.phases ?? (["invocation"] as const))]);
  return Object.freeze({ name, phases, evaluate: evaluate as Evaluate<PolicyRequest> });
}

/** The policies with every composition opened up, in order. */
export const flattenPolicies = (policies: readonly AgentPolicy[]): AgentPolicy[] =>
  policies.flatMap((policy) => (policy.members ? flattenPolicies(policy.members) : policy));

/** Several policies as one. Each keeps its own phases, and its own line in the audit trail. */
export function composePolicies(...policies: AgentPolicy[]): AgentPolicy {
  is.assertValid("composePolicies arguments", policies, is.listOf(policyRule));
  const members = Object.freeze(flattenPolicies(policies));
  return Object.freeze({
    name: members.map(({ name }) => name).join("+") || "none",
    phases: POLICY_PHASES,
    members,
    // The runtime evaluates the members itself; this serves a policy that delegates to the composition.
    async evaluate(request: PolicyRequest) {
      let decision = ALLOW;
      for (const member of members) {
        if (member.shadow || !member.phases.includes(request.phase)) continue;
        decision = stronger(decision, await member.evaluate(request));
      }
      return decision;
    },
  });
}

/** Has the audit trail record what a policy would decide, without enforcing it. */
export function shadow(policy: AgentPolicy): AgentPolicy {
  is.assertValid("shadow argument", policy, policyRule);
  return policy.members ? composePolicies(...policy.members.map(shadow)) : Object.freeze({ ...policy, shadow: true });
}
