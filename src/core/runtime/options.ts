import type { Actor } from "../actor.js";
import type { ApprovalCoordinator } from "../approvals/coordinator.js";
import type { ApprovalNotifier } from "../approvals/notifier.js";
import type { ApprovalDecision, ApprovalRecord } from "../approvals/record.js";
import { type AuditConfig, auditRule } from "../audit/auditor.js";
import type { RouterContext, UnknownRouter } from "../capabilities/inference.js";
import { type CapabilityLimit, limitRule } from "../capabilities/meta.js";
import { type CapabilityRegistry, registryRule } from "../capabilities/registry.js";
import * as is from "../config/rules.js";
import type { LimitStore } from "../limits/store.js";
import { type AgentPolicy, policyRule } from "../policies/policy.js";
import type { TracingAdapter } from "../tracing.js";
import type { MaybePromise } from "../values/kinds.js";
import type { ErrorReporter } from "./background.js";

export interface RuntimeDefaults {
  /** Bounds an execution, with its retries; also validation, and each wait on a store. @default 30_000 */
  timeoutMs: number;
  /** Bounds the policies of one phase together. @default 5_000 */
  policyTimeoutMs: number;
  /** @default 900_000 */
  approvalExpiresInMs: number;
  /** For each actor, in each tenant. @default 100 */
  maxPendingApprovals: number;
  /** @default 8 MiB */
  maxInputBytes: number;
  /** An object counts as at least ten. @default 500_000 */
  maxInputValues: number;
  /** @default 64 */
  maxInputDepth: number;
  /** How many capabilities `describe` judges at once. @default 16 */
  policyConcurrency: number;
  /** Bounds `describe`. @default 30_000 */
  discoveryBudgetMs: number;
  /** Each counts the calls to all capabilities together. @default [] */
  limits: readonly CapabilityLimit[];
}

export const DEFAULTS: RuntimeDefaults = {
  timeoutMs: 30_000,
  policyTimeoutMs: 5_000,
  approvalExpiresInMs: 900_000,
  maxPendingApprovals: 100,
  maxInputBytes: 8 * 2 ** 20,
  maxInputValues: 500_000,
  maxInputDepth: 64,
  policyConcurrency: 16,
  discoveryBudgetMs: 30_000,
  limits: [],
};

export interface ApprovalRunOptions<TContext = object> {
  /** Gives the oRPC context for an approved call, or that and the requester as they now stand, for policies to judge. */
  context(record: ApprovalRecord): MaybePromise<TContext | { context: TContext; actor?: Actor }>;
  /** How often to look for what other processes have approved. @default 100 */
  pollMs?: number | undefined;
  /** How many requests this process deals with at once. @default 16 */
  concurrency?: number | undefined;
}

/** Without a context type it has no `run`, and so suits any runtime. */
export interface ApprovalOptions<TContext = never> {
  /** @default in memory */
  coordinator?: ApprovalCoordinator | undefined;
  /** Casts a vote while the call waits. `undefined` leaves the request open. `signal` aborts when it is too late. */
  handler?(request: ApprovalRecord, options: { signal: AbortSignal }): MaybePromise<ApprovalDecision | undefined>;
  /** @default true */
  rejectSelfApproval?: boolean | undefined;
  /** Only `true` lets the approver decide. @default anyone but the requester and anonymous actors */
  authorize?(record: ApprovalRecord, approver: Actor): MaybePromise<boolean>;
  /** Each tells approvers of every request that waits for one, at least once. @default [] */
  notify?: readonly ApprovalNotifier[] | undefined;
  /** Called once for each new request that is left to wait. */
  onRequest?(record: ApprovalRecord): unknown;
  /** Called when `approvals.decide` grants or rejects a request. */
  onDecision?(record: ApprovalRecord): unknown;
  /** Called when an approved call has ended, with `record.outcome`. Called again if it throws, or the process dies. */
  onOutcome?(record: ApprovalRecord): unknown;
  /** Called when a request has expired unused. Called again if it throws, or the process dies. */
  onExpire?(record: ApprovalRecord): unknown;
  /** Has the runtime resume each approved request by itself, once. @default the application resumes them */
  run?: ApprovalRunOptions<TContext> | undefined;
}

export interface AgentRuntimeOptions<TRouter = UnknownRouter> {
  registry: CapabilityRegistry<TRouter>;
  /** Evaluated in order, before each capability's own. @default [] */
  policies?: readonly AgentPolicy[] | undefined;
  approvals?: ApprovalOptions<RouterContext<NoInfer<TRouter>>> | undefined;
  /** @default none: nothing is recorded */
  audit?: AuditConfig | undefined;
  /** @default none */
  tracing?: TracingAdapter | undefined;
  /** The counters behind `meta.agent.limits`. @default in memory */
  limits?: LimitStore | undefined;
  defaults?: Partial<RuntimeDefaults> | undefined;
  /** @default the system clock */
  now?: (() => Date) | undefined;
  /** Hears of faults that no result carries, such as a failing sink or callback. @default console.error */
  onError?: ErrorReporter | undefined;
}

const clockRule: is.Rule = (now, at) =>
  typeof now === "function" && now() instanceof Date ? [] : [`${at} must be a function that returns a Date`];

export const runtimeOptionsRule = is.shape(
  {
    registry: registryRule,
    policies: is.listOf(policyRule),
    approvals: is.shape({
      coordinator: is.withMethods("create", "get", "list", "count", "decide", "cancel", "consume", "update", "due"),
      handler: is.callback,
      rejectSelfApproval: is.boolean,
      authorize: is.callback,
      notify: is.listOf(is.callback),
      onRequest: is.callback,
      onDecision: is.callback,
      onOutcome: is.callback,
      onExpire: is.callback,
      run: is.shape({ context: is.callback, pollMs: is.timeout, concurrency: is.integer(1) }, ["context"]),
    }),
    audit: auditRule,
    tracing: is.withMethods("startSpan"),
    limits: is.withMethods("charge"),
    defaults: is.shape({
      timeoutMs: is.timeout,
      policyTimeoutMs: is.timeout,
      approvalExpiresInMs: is.period,
      maxPendingApprovals: is.integer(1),
      maxInputBytes: is.integer(1),
      maxInputValues: is.integer(1),
      // Schema libraries recurse, and overflow the stack not far beyond this.
      maxInputDepth: is.integer(1, 1000),
      policyConcurrency: is.integer(1),
      discoveryBudgetMs: is.timeout,
      limits: is.listOf(limitRule),
    }),
    now: clockRule,
    onError: is.callback,
  },
  ["registry"],
);
