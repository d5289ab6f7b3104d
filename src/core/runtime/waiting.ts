import { MAX_TIMER_MS } from "../config/rules.js";
import { failure, type Stage } from "../errors.js";
import { unref } from "../timers.js";
import { isThenable, type MaybePromise } from "../values/kinds.js";

// A signal gets one listener however many calls share it: Node warns at eleven, and adds each in linear time.
const listenersBySignal = new WeakMap<AbortSignal, Set<() => void>>();

function tellListeners(this: AbortSignal): void {
  for (const listener of listenersBySignal.get(this) ?? []) listener();
}

/** Calls `listener` when the signal aborts, or at once if it has. Gives the function that stops listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) {
    listener();
    return () => {};
  }
  const listeners = listenersBySignal.get(signal) ?? new Set();
  if (listeners.size === 0) signal.addEventListener("abort", tellListeners);
  listenersBySignal.set(signal, listeners.add(listener));
  return () => {
    // Node never frees a signal from `AbortSignal.any` or `.timeout` while it has a listener.
    if (listeners.delete(listener) && listeners.size === 0) signal.removeEventListener("abort", tellListeners);
  };
}

export interface Bound {
  /** Absent if the work bounds itself. */
  ms?: number;
  signal?: AbortSignal | undefined;
  /** Each gives the error to reject with. */
  onTimeout?(): unknown;
  onAbort?(): unknown;
}

/** Waits for `work`, but not past the time or the signal. Work that is already done costs nothing. */
export function bounded<T>(work: MaybePromise<T>, bound: Bound): MaybePromise<T> {
  if (!isThenable(work)) return work;
  return new Promise<T>((resolve, reject) => {
    let stopListening: (() => void) | undefined;
    const release = () => {
      // Clearing a timer that is still referenced makes Node drop, and soon rebuild, its list for that duration.
      clearTimeout(timer && unref(timer));
      stopListening?.();
    };
    const fail = (error: unknown) => {
      release();
      reject(error);
    };
    const { ms } = bound;
    const timer = ms === undefined ? ms : setTimeout(() => fail(bound.onTimeout?.()), Math.min(ms, MAX_TIMER_MS));
    if (bound.signal) stopListening = onAbort(bound.signal, () => fail(bound.onAbort?.()));
    work.then((value) => {
      release();
      resolve(value);
    }, fail);
  });
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = setTimeout(wake, Math.min(ms, MAX_TIMER_MS));
    const stopListening = onAbort(signal, wake);
  });
}

export const cancelled = (stage: Stage, signal?: AbortSignal) => failure("CANCELLED", stage, { cause: signal?.reason });

/** Runs one operation on a store. A store that throws or stalls is a retryable `STORE_UNAVAILABLE`. */
export function useStore<T>(
  stage: Stage,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal | undefined },
  operation: () => MaybePromise<T>,
): MaybePromise<T> {
  const unavailable = (cause: unknown) =>
    failure("STORE_UNAVAILABLE", stage, { message: `The ${stage} store is unavailable.`, retryable: true, cause });
  let result: MaybePromise<T>;
  try {
    result = operation();
  } catch (cause) {
    throw unavailable(cause);
  }
  if (!isThenable(result)) return result;
  return bounded(
    result.then(undefined, (cause) => Promise.reject(unavailable(cause))),
    {
      ms: timeoutMs,
      signal,
      onTimeout: () => unavailable(new Error(`No answer within ${timeoutMs} ms`)),
      onAbort: () => cancelled(stage, signal),
    },
  );
}
