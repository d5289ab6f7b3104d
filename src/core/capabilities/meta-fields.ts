// The fields of `meta.agent`. They hold policies, which are shown them in turn, so a policy's types are parameters here.
import type { CapabilityError } from "../errors.js";
import type { ApprovalParty } from "../policies/decisions.js";
import type { Risk, SideEffect, Surface } from "./traits.js";

// Callbacks below are declared as methods so that they may annotate their parameter with the procedure's own type.

export interface LimitFields<TRequest> {
  /** Who shares one counter. Under `tenant`, the actors that have none share one too. */
  readonly per: "actor" | "tenant" | "all" | { key(request: TRequest): string }["key"];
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

export interface MetaFields<TPolicy, TRequest> {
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
  readonly policies?: readonly TPolicy[];
  readonly limits?: readonly LimitFields<TRequest>[];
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
