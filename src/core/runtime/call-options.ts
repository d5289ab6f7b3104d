import type { Actor } from "../actor.js";
import type { ApprovalDecision } from "../approvals/record.js";
import { SURFACES, type Surface } from "../capabilities/traits.js";
import * as is from "../config/rules.js";
import { failure } from "../errors.js";

export interface InvokeOptions<TContext = object> {
  /** From the application's authentication, never from a model. */
  actor: Actor;
  /** The application's oRPC context. */
  context: TContext;
  /** @default "direct" */
  surface?: Surface | undefined;
  signal?: AbortSignal | undefined;
  /** Ties the calls of one run or conversation together in events and spans. */
  correlationId?: string | undefined;
  /** The id that a model gave its tool call. It goes on a request for approval, and into the audit trail. */
  toolCallId?: string | undefined;
  /** A few words on what the call is about, for `data.label` in its audit events. Never a model's text. */
  label?: string | undefined;
  /** @default the capability's, else the runtime's */
  timeoutMs?: number | undefined;
  /** Handed to the handler as `context.agent.idempotencyKey`. @default the execution id */
  idempotencyKey?: string | undefined;
}

export interface ResumeOptions<TContext = object> {
  context: TContext;
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
  /**
   * The caller as they now stand, whom policies then judge. If the request is another actor's, it looks like an
   * unknown id. Set it whenever a caller supplies the id. @default the actor as they were when they asked
   */
  actor?: Actor | undefined;
  /** As `actor`, but if it has no `attributes` it only has to match, and the call runs as the stored actor. */
  expectedActor?: Actor | undefined;
  expectedSurface?: Surface | undefined;
  /** If the approval has been used, gives that call's result, and waits for it if need be. @default false */
  orOutcome?: boolean | undefined;
}

export interface ConfirmOptions<TContext = object>
  extends Omit<ApprovalDecision, "approver">,
    Omit<ResumeOptions<TContext>, "expectedActor" | "orOutcome"> {
  /** The person who answered, from the application's authentication. */
  actor: Actor;
  /** The input that they were shown, as it was given to `invoke`. A request for another looks like an unknown id. */
  expectedInput?: unknown;
  /** Your own id for this answer, of at most 200 characters. It is kept on the decision, so that you can tell a replay. */
  answerId?: string | undefined;
}

/** The union of the capabilities with these tags and those with these ids. It saves work, and grants nothing. */
export interface DiscoveryScope {
  tags?: readonly string[] | undefined;
  ids?: readonly string[] | undefined;
}

export interface DescribeOptions<TContext = object> {
  actor: Actor;
  context: TContext;
  /** @default every capability */
  scope?: DiscoveryScope | undefined;
  signal?: AbortSignal | undefined;
  correlationId?: string | undefined;
}

export const surfaceRule = is.oneOf(SURFACES);
export const scopeRule = is.shape({ tags: is.listOf(is.string), ids: is.listOf(is.string) });

// The actor is checked on its own, since a bad one is `UNAUTHENTICATED`.
const common = { context: is.object, signal: is.abortSignal };
const caller = { ...common, actor: is.anything, correlationId: is.string };

export const invokeOptionsRule = is.shape({
  ...caller,
  surface: surfaceRule,
  timeoutMs: is.timeout,
  idempotencyKey: is.text,
  label: is.string,
  toolCallId: is.string,
});
export const describeOptionsRule = is.shape({ ...caller, scope: scopeRule });
export const resumeRules = { ...common, actor: is.anything, timeoutMs: is.timeout, expectedSurface: surfaceRule };
export const resumeOptionsRule = is.shape({ ...resumeRules, expectedActor: is.object, orOutcome: is.boolean });

/** Throws if an option is unknown or ill-typed: a misspelt `surface` must not fall back to `direct`. */
export function checkOptions(options: unknown, rule: is.Rule): void {
  const problems = rule(options, "");
  if (problems.length === 0) return;
  const cause = new is.ConfigurationError("call options", problems);
  throw failure("INTERNAL_ERROR", "request", { message: cause.message, cause });
}
