import * as is from "../config/rules.js";
import type { CapabilityError } from "../errors.js";
import { APPROVAL_PARTIES, type ApprovalParty } from "../policies/decisions.js";
import { type AgentPolicy, type CallPolicyRequest, policyRule } from "../policies/policy.js";

export const SURFACES = ["direct", "aiSdk", "mcp", "workflow", "test"] as const;
export const SIDE_EFFECTS = ["none", "read", "write", "destructive", "external"] as const;
export const RISKS = ["low", "medium", "high", "critical"] as const;

export type Surface = (typeof SURFACES)[number];
export type SideEffect = (typeof SIDE_EFFECTS)[number];
export type Risk = (typeof RISKS)[number];

// Callbacks below are declared as methods so that they may annotate their parameter with the procedure's own type.

export interface CapabilityLimit {
  /** Who shares one counter. Under `tenant`, the actors that have none share one too. */
  readonly per: "actor" | "tenant" | "all" | { key(request: CallPolicyRequest): string }["key"];
  readonly max: number;
  readonly windowMs: number;
  /** What one call uses of `max`. @default 1 */
  cost?(input: unknown): number;
}

export interface McpAnnotations {
  readonly title?: string;
  readonly readOnlyHint?: boolean;
  readonly destructiveHint?: boolean;
  readonly idempotentHint?: boolean;
  readonly openWorldHint?: boolean;
}

/** The `meta.agent` of a procedure. */
export interface AgentMeta {
  /** What a model reads to choose the tool. */
  readonly description: string;
  /** A surface that is absent is denied. */
  readonly expose: { readonly [Key in Surface]?: boolean };
  readonly sideEffect: SideEffect;
  readonly risk: Risk;
  /** @default [] */
  readonly tags?: readonly string[];
  /** @default the runtime's `defaults.timeoutMs` */
  readonly timeoutMs?: number;
  /** Whether running twice does no more than running once. @default false */
  readonly idempotent?: boolean;
  readonly retry?: {
    /** Attempts after the first. @default 0 */
    readonly maxAttempts?: number;
    /** The first pause; each later one is twice the last. @default 250 */
    readonly backoffMs?: number;
    /** @default error => error.retryable */
    retryOn?(error: CapabilityError): boolean;
  };
  readonly approval?: {
    /** @default false, or true with `by` */
    readonly required?: boolean;
    /** `requester` asks the person that the call is for to confirm it. @default "approver" */
    readonly by?: ApprovalParty;
    readonly type?: string;
    /** @default the runtime's `defaults.approvalExpiresInMs` */
    readonly expiresInMs?: number;
    /** People other than the requester. @default 1, or 0 with `by: "requester"` */
    readonly minApprovers?: number;
  };
  readonly redact?: {
    /** Applied to the output, or to each chunk of a stream. */
    output?(output: unknown): unknown;
    /** Applied to the input on every approval record that leaves the runtime. */
    approvalInput?(input: unknown): unknown;
  };
  /** Evaluated after the runtime's. @default [] */
  readonly policies?: readonly AgentPolicy[];
  readonly limits?: readonly CapabilityLimit[];
  /** Lets the handler return an event iterator. */
  readonly stream?: { readonly maxChunks: number };
  readonly adapters?: {
    readonly aiSdk?: { readonly toolName?: string };
    readonly mcp?: {
      readonly toolName?: string;
      readonly annotations?: McpAnnotations;
      /** The OAuth scopes that a caller over HTTP must all have. @default none */
      readonly scopes?: readonly string[];
    };
  };
}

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
