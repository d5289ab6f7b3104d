import { type BegunCall, carryOut } from "./invoke.js";
import type { StreamEvent } from "./results.js";
import { bounded, onAbort } from "./waiting.js";

/** Hands a call's chunks to a consumer one at a time, and then its result. */
export async function* streamCall(begin: () => BegunCall): AsyncGenerator<StreamEvent, void, undefined> {
  const begun = begin();
  const { call } = begun;
  const { executionId, signal } = call;
  const stop = new AbortController();
  const stopListening = signal && onAbort(signal, () => stop.abort(signal.reason));
  call.signal = stop.signal;

  // At most one chunk waits here, since the producer is held until the consumer comes back for more.
  const waiting: StreamEvent[] = [];
  let wakeConsumer = () => {};
  let wakeProducer = () => {};
  const offer = (event: StreamEvent) => {
    waiting.push(event);
    wakeConsumer();
  };
  call.onChunk = (chunk) =>
    new Promise((resolve) => {
      wakeProducer = resolve;
      offer({ status: "chunk", executionId, chunk });
    });

  const ended = carryOut(begun).then((result) => {
    wakeProducer();
    if (result.status !== "completed") return offer(result);
    if (call.chunks === undefined) offer({ status: "chunk", executionId, chunk: result.output });
    offer({ ...result, output: { chunks: call.chunks ?? 1 } });
  });

  let isOver = false;
  try {
    while (!isOver) {
      if (waiting.length === 0) {
        wakeProducer();
        await new Promise<void>((resolve) => {
          wakeConsumer = resolve;
        });
      }
      const event = waiting.shift() as StreamEvent;
      isOver = event.status !== "chunk";
      yield event;
    }
  } finally {
    stopListening?.();
    if (!isOver) {
      stop.abort();
      await ended;
      // The producer is paused at a chunk, so this waits only for its clean-up.
      await Promise.allSettled([bounded(call.abandoned, { ms: call.timeoutMs })]);
    }
  }
}
