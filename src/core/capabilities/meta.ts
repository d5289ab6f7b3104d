import * as is from "../config/rules.js";
import { APPROVAL_PARTIES } from "../policies/decisions.js";
import { type AgentPolicy, type CallPolicyRequest, policyRule } from "../policies/policy.js";
import type { LimitFields, MetaFields } from "./meta-fields.js";
import { RISKS, SIDE_EFFECTS, SURFACES } from "./traits.js";

export interface CapabilityLimit extends LimitFields<CallPolicyRequest> {}

/** The `meta.agent` of a procedure. */
export interface AgentMeta extends MetaFields<AgentPolicy, CallPolicyRequest> {}

/** `meta.agent` as the registry holds it. */
export type CapabilityMeta = AgentMeta & { readonly tags: readonly string[] };

/** Whether a call may run again without doing its work twice. */
export const isRepeatable = ({ sideEffect, idempotent }: AgentMeta): boolean =>
  sideEffect === "none" || sideEffect === "read" || idempotent === true;

const flags = (names: readonly string[]) => Object.fromEntries(names.map((name) => [name, is.boolean]));
const namedPer = is.oneOf(["actor", "tenant", "all"]);

export const limitRule = is.shape(
  {
    per: (value, at) => (typeof value === "function" ? is.syncCallback : namedPer)(value, at),
    max: is.amount,
    windowMs: is.period,
    cost: is.syncCallback,
  },
  ["per", "max", "windowMs"],
);

const annotationsRule = is.shape({
  title: is.text,
  ...flags(["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]),
});

export const oauthScopesRule = is.listOf(
  is.satisfying(
    (value) => typeof value === "string" && /^[!#-[\]-~]+$/.test(value),
    "an OAuth scope: ASCII, with no space, quote or backslash",
  ),
);

const fieldsRule = is.shape(
  {
    description: is.text,
    expose: is.shape(flags(SURFACES)),
    sideEffect: is.oneOf(SIDE_EFFECTS),
    risk: is.oneOf(RISKS),
    tags: is.listOf(is.text),
    timeoutMs: is.timeout,
    idempotent: is.boolean,
    retry: is.shape({ maxAttempts: is.integer(0), backoffMs: is.delay, retryOn: is.syncCallback }),
    approval: is.shape({
      required: is.boolean,
      by: is.oneOf(APPROVAL_PARTIES),
      type: is.text,
      expiresInMs: is.period,
      minApprovers: is.integer(1),
    }),
    redact: is.shape({ output: is.callback, approvalInput: is.syncCallback }),
    policies: is.listOf(policyRule),
    limits: is.listOf(limitRule),
    stream: is.shape({ maxChunks: is.integer(1) }, ["maxChunks"]),
    adapters: is.shape({
      aiSdk: is.shape({ toolName: is.text }),
      mcp: is.shape({ toolName: is.text, annotations: annotationsRule, scopes: oauthScopesRule }),
    }),
  },
  ["description", "expose", "sideEffect", "risk"],
);

export const metaRule: is.Rule = (value, at) => {
  const problems = fieldsRule(value, at);
  const meta = value as AgentMeta | null;
  if (meta?.retry?.maxAttempts && !isRepeatable(meta)) {
    problems.push(`${at}.retry would repeat a write; set idempotent: true if that is safe, or remove retry`);
  }
  return problems;
};

export const isWrite = ({ sideEffect }: Pick<AgentMeta, "sideEffect">): boolean =>
  sideEffect !== "none" && sideEffect !== "read";
