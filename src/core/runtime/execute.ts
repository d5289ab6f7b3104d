// Runs the procedure, under its timeout and retries.
import { modelActors } from "../approvals/model-calls.js";
import type { AgentContext } from "../capabilities/agent-procedure.js";
import { isRepeatable } from "../capabilities/meta.js";
import { isOutputValidationError, readCallerError } from "../capabilities/orpc.js";
import type { ProcedureRun } from "../capabilities/runner.js";
import { CapabilityError, type ErrorCode, failure, MAY_HAVE_RUN } from "../errors.js";
import { copyValue } from "../values/copy.js";
import { isAsyncIterator, type MaybePromise } from "../values/kinds.js";
import { sameValue } from "../values/same.js";
import { type Call, resultErrors } from "./call.js";
import { readChunks, redactOutput } from "./chunks.js";
import { withAgent } from "./context.js";
import type { CheckedInput } from "./input.js";
import type { Governed } from "./kernel.js";
import { bounded, pause } from "./waiting.js";

const DEFAULT_BACKOFF_MS = 250;
const ACCESS_CODES = new Map<string, ErrorCode>([
  ["UNAUTHORIZED", "UNAUTHENTICATED"],
  ["FORBIDDEN", "FORBIDDEN"],
]);

interface Execution {
  call: Call;
  capability: Governed;
  input: CheckedInput;
  context: object;
  controller: AbortController;
  /** Whether the handler has returned. */
  hasReturned: boolean;
}

/** Gives each attempt inputs of its own, so that nothing one changes reaches the next. */
class Attempt implements ProcedureRun {
  private lentRaw: { value: unknown } | undefined;
  private parsed: unknown;
  readonly signal: AbortSignal;

  constructor(private readonly execution: Execution) {
    this.signal = execution.controller.signal;
  }

  rawInput(isDeclared: boolean): unknown {
    const { raw } = this.execution.input;
    if (!isDeclared && raw.isImmutable) return raw.value;
    this.lentRaw ??= { value: copyValue(raw.value) };
    return this.lentRaw.value;
  }

  parsedInput(isFirst: boolean): unknown {
    if (isFirst) this.parsed = this.copyParsed();
    return this.parsed;
  }

  private copyParsed(): unknown {
    const { raw, value } = this.execution.input;
    if (!this.lentRaw || sameValue(this.lentRaw.value, raw.value)) return copyValue(value);
    const message = "Middleware changed the input before validation, so it is not what policies saw.";
    throw failure("INTERNAL_ERROR", "execution", { message });
  }

  beforeHandler(): void {
    const { call } = this.execution;
    // Slow middleware must not start the handler of a call that has already ended.
    if (call.abandoned !== undefined) throw this.signal.reason;
    call.handlerStarted = true;
  }

  afterHandler(output: unknown): unknown {
    // oRPC 2 lets a handler return its error.
    this.execution.hasReturned = !(output instanceof Error);
    return output;
  }
}

/** A handler passed on the failure of a call of its own. That call may be safe to repeat when this one is not. */
function passedOn({ meta }: Governed, cause: CapabilityError): CapabilityError {
  const { code, message, publicMessage, exposeToModel, details } = cause;
  const retryable = cause.retryable && isRepeatable(meta);
  return failure(code, "execution", { message, publicMessage, exposeToModel, details, retryable, cause });
}

function classify(capability: Governed, cause: unknown): CapabilityError {
  if (cause instanceof CapabilityError) return resultErrors.has(cause) ? passedOn(capability, cause) : cause;
  const { procedure } = capability;
  if (isOutputValidationError(cause)) return failure("OUTPUT_INVALID", "output", { cause });
  const told = readCallerError(procedure, cause);
  if (!told) return failure("EXECUTION_FAILED", "execution", { cause });
  const { message: publicMessage, ...details } = told;
  const code = ACCESS_CODES.get(told.code) ?? "EXECUTION_FAILED";
  return failure(code, "execution", { publicMessage, exposeToModel: true, details, cause });
}

/** What failed after a write's handler may have undone its work, as a transaction does, or may not. */
function withDoubt({ call, capability, hasReturned }: Execution, error: CapabilityError): CapabilityError {
  const { code, stage, message, exposeToModel, cause = error } = error;
  // A stream that refuses before its first chunk is a handler that refuses.
  const isRefusal = exposeToModel && call.chunks === 0;
  if (!hasReturned || isRepeatable(capability.meta) || stage === "output" || isRefusal) return error;
  const publicMessage = exposeToModel ? `${MAY_HAVE_RUN} ${error.publicMessage}` : error.publicMessage;
  const details = { ...error.details, outcome: "unknown" };
  return failure(code, stage, { message, publicMessage, exposeToModel, details, cause });
}

async function attemptAndRead(execution: Execution): Promise<unknown> {
  return readOutput(execution, await execution.capability.run(new Attempt(execution), execution.context));
}

function readOutput({ call, capability, controller }: Execution, output: unknown): MaybePromise<unknown> {
  if (isAsyncIterator(output)) return readChunks(call, capability, output, controller.signal);
  return capability.meta.redact?.output ? redactOutput(capability, output) : output;
}

function shouldRetry({ call, capability: { meta } }: Execution, error: CapabilityError): boolean {
  const { retry } = meta;
  if (!retry || call.attempts > (retry.maxAttempts ?? 0) || !isRepeatable(meta) || call.abandoned !== undefined)
    return false;
  // Chunks that were delivered cannot be taken back.
  if (error.stage === "output" || (call.onChunk && call.chunks)) return false;
  try {
    return retry.retryOn ? retry.retryOn(error) === true : error.retryable;
  } catch (cause) {
    call.kernel.background.report("retry.retryOn failed", cause);
    return false;
  }
}

async function attemptWithRetries(execution: Execution): Promise<unknown> {
  const { call, capability, controller } = execution;
  for (;;) {
    call.attempts++;
    const span = call.span?.child("agent.procedure_execution", { "orpc_agent.attempt": call.attempts });
    call.attemptSpan = span;
    try {
      const output = await (span ? span.run(() => attemptAndRead(execution)) : attemptAndRead(execution));
      span?.end("completed");
      return output;
    } catch (thrown) {
      const error = withDoubt(execution, classify(capability, thrown));
      span?.end("failed", error.code);
      if (!shouldRetry(execution, error)) throw error;
      const delayMs = (capability.meta.retry?.backoffMs ?? DEFAULT_BACKOFF_MS) * 2 ** Math.min(call.attempts - 1, 30);
      call.emit("capability.retried", { attempt: call.attempts + 1, code: error.code, delayMs });
      await pause(delayMs, controller.signal);
      if (controller.signal.aborted) throw error;
    }
  }
}

/** The error of a call that ends while its procedure still runs. */
function interruption({ call, capability }: Execution, code: "TIMEOUT" | "CANCELLED"): CapabilityError {
  const cause = code === "CANCELLED" ? call.signal?.reason : undefined;
  if (!call.handlerStarted || isRepeatable(capability.meta)) {
    return failure(code, "execution", { retryable: code === "TIMEOUT", cause });
  }
  const what = code === "TIMEOUT" ? "timed out" : "was cancelled";
  const publicMessage = `The call ${what} and its outcome is unknown: it may still take effect. Check before repeating it.`;
  return failure(code, "execution", { publicMessage, details: { outcome: "unknown" }, cause });
}

export function execute(
  call: Call,
  capability: Governed,
  input: CheckedInput,
  approval: AgentContext["approval"],
): MaybePromise<unknown> {
  const { executionId } = call;
  const { surface, actor, correlationId, idempotencyKey = executionId } = call.request;
  if (surface === "aiSdk" || surface === "mcp") modelActors.add(actor);
  const agent: AgentContext = {
    executionId,
    capabilityId: capability.id,
    surface,
    actor,
    correlationId,
    idempotencyKey,
    approval,
  };
  const controller = new AbortController();
  const execution = {
    call,
    capability,
    input,
    context: withAgent(call.context, agent),
    controller,
    hasReturned: false,
  };
  const running = attemptWithRetries(execution);

  const interrupt = (code: "TIMEOUT" | "CANCELLED") => {
    const error = interruption(execution, code);
    call.abandoned = running;
    call.attemptSpan?.end(code === "TIMEOUT" ? "failed" : "cancelled", code);
    controller.abort(error);
    return error;
  };
  return bounded(running, {
    ms: call.timeoutMs,
    signal: call.signal,
    onTimeout: () => interrupt("TIMEOUT"),
    onAbort: () => interrupt("CANCELLED"),
  });
}
