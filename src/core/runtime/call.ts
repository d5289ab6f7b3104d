import { type Actor, actorRef } from "../actor.js";
import type {
  AuditData,
  AuditEventType,
  AuditSubject,
  CallMarks,
  DenialReason,
  PolicyDecisionRecord,
} from "../audit/events.js";
import { isWrite } from "../capabilities/meta.js";
import type { Surface } from "../capabilities/traits.js";
import { CapabilityError, type ErrorCode, failure, type Stage } from "../errors.js";
import type { Span } from "../tracing.js";
import type { MaybePromise } from "../values/kinds.js";
import { startCallSpan } from "./call-span.js";
import { newExecutionId } from "./execution-id.js";
import type { Governed, Kernel } from "./kernel.js";
import type { CapabilityResult } from "./results.js";
import { bounded, cancelled } from "./waiting.js";

/** A model chooses the id, so only this much of one that names nothing is recorded. */
const MAX_UNKNOWN_ID_LENGTH = 128;
const MAX_MARK_LENGTH = 200;
const ORPC_FAILURES: readonly ErrorCode[] = ["EXECUTION_FAILED", "UNAUTHENTICATED", "FORBIDDEN"];

/** The retryable errors that the runtime has itself given as results. */
export const resultErrors = new WeakSet<CapabilityError>();

export interface CallRequest {
  capabilityId: string | undefined;
  surface: Surface;
  actor: Actor;
  context?: object | undefined;
  signal?: AbortSignal | undefined;
  correlationId?: string | undefined;
  toolCallId?: string | undefined;
  label?: string | undefined;
  timeoutMs?: number | undefined;
  idempotencyKey?: string | undefined;
  inputHash?: string | undefined;
  /** Set by `explain`: nothing is recorded or charged. */
  dryRun?: boolean;
  /** Set by `approvals.run`. */
  automatic?: boolean;
}

function marksOf({ toolCallId, label }: CallRequest): CallMarks | undefined {
  if (toolCallId === undefined && label === undefined) return undefined;
  return {
    ...(toolCallId !== undefined && { toolCallId: toolCallId.slice(0, MAX_MARK_LENGTH) }),
    ...(label !== undefined && { label: label.slice(0, MAX_MARK_LENGTH).toWellFormed() }),
  };
}

/** One trip through the pipeline: who asked for what, what has happened so far, and how it ends. */
export class Call {
  readonly executionId = newExecutionId();
  readonly capability: Governed | undefined;
  readonly subject: AuditSubject;
  readonly span: Span | undefined;
  readonly timeoutMs: number;
  readonly context: object;
  signal: AbortSignal | undefined;

  readonly policyDecisions: PolicyDecisionRecord[] = [];
  /** The true reason for a refusal, which the result may conceal. */
  denial: DenialReason | undefined;
  attempts = 0;
  attemptSpan: Span | undefined;
  handlerStarted = false;
  chunks: number | undefined;
  /** Takes each chunk of a stream; the producer waits for it. Without one, chunks are collected. */
  onChunk: ((chunk: unknown) => Promise<void>) | undefined;
  /** An execution that the call stopped waiting for. */
  abandoned: Promise<unknown> | undefined;
  private readonly marks: CallMarks | undefined;
  private readonly requestedAt = performance.now();

  constructor(
    readonly kernel: Kernel,
    readonly request: CallRequest,
  ) {
    const { surface, actor, correlationId, inputHash } = request;
    this.capability = request.capabilityId === undefined ? undefined : kernel.capabilities.get(request.capabilityId);
    const capabilityId = this.capability?.id ?? request.capabilityId?.slice(0, MAX_UNKNOWN_ID_LENGTH);
    const { executionId } = this;
    this.subject = { surface, actor: actorRef(actor), executionId, capabilityId, correlationId, inputHash };
    this.timeoutMs = request.timeoutMs ?? this.capability?.meta.timeoutMs ?? kernel.defaults.timeoutMs;
    this.context = request.context ?? {};
    this.signal = request.signal;
    this.marks = marksOf(request);

    this.span = request.dryRun
      ? undefined
      : startCallSpan(kernel, this.subject, this.capability, this.marks?.toolCallId);
  }

  emit<Type extends AuditEventType>(type: Type, data: AuditData[Type]): void {
    if (!this.request.dryRun) this.kernel.audit.emit(type, this.subject, this.marked(data));
  }

  /** Adds what every event of this call carries. */
  marked<Data extends object>(data: Data): Data {
    return this.marks ? Object.assign({}, data, this.marks) : data;
  }

  /** Marks an error as a refusal, which audit records as `capability.denied`. */
  deny(reason: DenialReason, error: CapabilityError): CapabilityError {
    this.denial = reason;
    return error;
  }

  throwIfCancelled(stage: Stage): void {
    if (this.signal?.aborted) throw cancelled(stage, this.signal);
  }

  /** Waits for one step, within the call's timeout and signal. */
  wait<T>(stage: Stage, work: MaybePromise<T>, onTimeout: () => unknown): MaybePromise<T> {
    const { signal } = this;
    return bounded(work, { ms: this.timeoutMs, signal, onTimeout, onAbort: () => cancelled(stage, signal) });
  }

  /** Runs the call's steps, and turns however they end into its one result. */
  settle(steps: () => Promise<CapabilityResult>): Promise<CapabilityResult> {
    return (this.span ? this.span.run(steps) : steps()).then(
      (result) => this.succeed(result),
      (thrown) => this.fail(thrown),
    );
  }

  private succeed(result: CapabilityResult): CapabilityResult {
    if (result.status === "completed") {
      const data = { durationMs: this.elapsedMs(), attempts: this.attempts };
      this.emit("capability.completed", this.chunks === undefined ? data : { ...data, chunks: this.chunks });
    }
    this.span?.end(result.status);
    return result;
  }

  private fail(thrown: unknown): CapabilityResult {
    const error = asCapabilityError(thrown);
    const { code, stage } = error;
    const status = code === "CANCELLED" ? "cancelled" : "failed";
    if (this.denial) {
      this.emit("capability.denied", { reason: this.denial, code, policyDecisions: this.policyDecisions });
    } else {
      const { handlerStarted: executedBeforeFailure, attempts, chunks } = this;
      const data: AuditData["capability.failed"] = { code, stage, executedBeforeFailure, attempts };
      if (chunks !== undefined) data.chunks = chunks;
      const told = error.exposeToModel && ORPC_FAILURES.includes(code) && error.details?.code;
      if (typeof told === "string") data.orpcCode = told.slice(0, MAX_MARK_LENGTH);
      this.emit(`capability.${status}`, data);
    }
    if (error.retryable && (stage !== "execution" || this.abandoned !== undefined)) resultErrors.add(error);
    this.recordLateOutcome();
    this.span?.end(this.denial ? "denied" : status, code);
    return { status, executionId: this.executionId, error };
  }

  private recordLateOutcome(): void {
    if (!this.handlerStarted || !this.capability || !isWrite(this.capability.meta)) return;
    const record = (outcome: "completed" | "failed") => () =>
      this.emit("capability.settled_late", { outcome, durationMs: this.elapsedMs() });
    this.abandoned?.then(record("completed"), record("failed"));
  }

  private elapsedMs(): number {
    return Math.round((performance.now() - this.requestedAt) * 1000) / 1000;
  }
}

export const asCapabilityError = (thrown: unknown): CapabilityError =>
  thrown instanceof CapabilityError ? thrown : failure("INTERNAL_ERROR", "request", { cause: thrown });
