// The half that runs inside a workflow. It takes only types from the rest of the library.
import {
  ActivityCancellationType,
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  TimeoutFailure,
} from "@temporalio/workflow";
import type { CapabilityInput, CapabilityOutput, KnownId, UnknownRouter } from "../../core/index.js";
import {
  type CapabilityActivities,
  decisionSignal,
  decode,
  encode,
  failuresWith,
  fitsPayload,
  MAX_PAYLOAD_BYTES,
} from "./wire.js";

const { failure, outcomeUnknown } = failuresWith(ApplicationFailure);

export interface ProxyOptions extends Pick<ActivityOptions, "taskQueue"> {
  /** Handed to `createContext`, and kept in the history: an id, never a credential. */
  caller?: unknown;
  /** For calls that are safe to make again. @default Temporal's, with at most 10 attempts */
  retry?: ActivityOptions["retry"];
  /** How soon a dead worker is noticed, and a cancellation delivered. @default "10s" */
  heartbeatTimeout?: ActivityOptions["heartbeatTimeout"];
  /** How often a pending approval is read again, in case its wake-up is lost. @default "1m" */
  recheckEvery?: ActivityOptions["heartbeatTimeout"];
}

export interface WorkflowInvokeOptions {
  /** @default one for each call, the same on every attempt */
  idempotencyKey?: string;
  /** @default the capability's, else the runtime's */
  timeoutMs?: number;
  /** Runs in the workflow when the call starts to wait for approval. */
  onApprovalRequired?(approvalId: string): void | Promise<void>;
}

export interface WorkflowCapabilities<TRouter = UnknownRouter> {
  /** Gives the output, after waiting for approval if need be. Throws an `ApplicationFailure` whose `type` is the code. */
  invoke<TId extends string>(
    id: KnownId<TRouter, TId>,
    input: CapabilityInput<TRouter, TId>,
    options?: WorkflowInvokeOptions,
  ): Promise<CapabilityOutput<TRouter, TId>>;
}

/** Whether the call that threw `error` may have taken effect all the same. */
export function isOutcomeUnknown(error: unknown): boolean {
  const found = error instanceof ActivityFailure ? error.cause : error;
  if (!(found instanceof ApplicationFailure || found instanceof CancelledFailure)) return false;
  return (found.details?.[0] as { outcome?: unknown } | undefined)?.outcome === "unknown";
}

/** An error that is no `ApplicationFailure` would leave the workflow stuck rather than failed. */
function encodeArgument(value: unknown): string {
  try {
    const text = encode(value);
    if (fitsPayload(text)) return text;
  } catch {
    // Reported below, with the other reason.
  }
  throw failure("INPUT_INVALID", `A workflow can pass only plain data, of at most ${MAX_PAYLOAD_BYTES} bytes.`);
}

function rethrow(error: unknown): never {
  if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
  const { cause } = error;
  if (cause instanceof TimeoutFailure) throw outcomeUnknown();
  if (!(cause instanceof ApplicationFailure)) throw error;
  // Temporal's own word for a call that a stopping worker cut short.
  throw cause.type === "WorkerShutdown" ? outcomeUnknown() : cause;
}

/** The capabilities that are exposed on the `workflow` surface, for use inside a workflow. */
export function proxyCapabilities<TRouter = UnknownRouter>(options: ProxyOptions = {}): WorkflowCapabilities<TRouter> {
  const { taskQueue, retry, heartbeatTimeout = "10s", recheckEvery = "1m" } = options;
  const calls = (summary: string) =>
    proxyActivities<CapabilityActivities>({
      taskQueue,
      summary,
      heartbeatTimeout,
      // The runtime bounds each call, and heartbeats reveal a dead worker.
      startToCloseTimeout: "30d",
      retry: { maximumAttempts: 10, ...retry },
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    });
  // Temporal's own retries do the polling, so a wait of any length adds nothing to the history.
  const { orpcAgentAwaitDecision } = proxyActivities<CapabilityActivities>({
    taskQueue,
    startToCloseTimeout: "1m",
    retry: { initialInterval: recheckEvery, backoffCoefficient: 1 },
    cancellationType: ActivityCancellationType.TRY_CANCEL,
  });

  async function awaitDecision(approvalId: string): Promise<void> {
    const signal = defineSignal(decisionSignal(approvalId));
    try {
      for (;;) {
        const poll = new CancellationScope();
        const decided = poll.run(() => orpcAgentAwaitDecision(approvalId)).then(() => true);
        const woken = new Promise<false>((resolve) => setHandler(signal, () => resolve(false)));
        if (await Promise.race([decided, woken])) return;
        // Anyone can signal a workflow, so a wake-up only means that the store is read again now.
        poll.cancel();
      }
    } finally {
      setHandler(signal, undefined);
    }
  }

  async function invoke(capabilityId: string, input: unknown, call: WorkflowInvokeOptions = {}): Promise<unknown> {
    const { idempotencyKey, timeoutMs, onApprovalRequired } = call;
    const activities = calls(capabilityId);
    const caller = encodeArgument(options.caller);
    const request = { capabilityId, input: encodeArgument(input), caller, idempotencyKey, timeoutMs };
    let reply = await activities.orpcAgentInvoke(request).catch(rethrow);
    // A resume asks anew if a policy has since come to demand more.
    while ("approvalId" in reply) {
      const { approvalId } = reply;
      try {
        await onApprovalRequired?.(approvalId);
        await awaitDecision(approvalId).catch(rethrow);
      } catch (error) {
        // Nobody should be left to approve a call that will never run.
        await CancellationScope.nonCancellable(() => activities.orpcAgentWithdraw(approvalId)).catch(() => {});
        throw error;
      }
      reply = await activities.orpcAgentResume({ approvalId, caller, timeoutMs }).catch(rethrow);
    }
    return decode(reply.output);
  }

  return { invoke } as WorkflowCapabilities<TRouter>;
}
