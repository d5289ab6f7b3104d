import { setImmediate } from "node:timers/promises";
import { failure } from "../errors.js";
import type { Call } from "./call.js";
import type { Governed } from "./kernel.js";
import { onAbort } from "./waiting.js";

/** A producer that never waits would otherwise keep timers, and so timeouts, from firing. */
const CHUNKS_PER_TURN = 256;

const outputInvalid = (message: string) => failure("OUTPUT_INVALID", "output", { message });

export async function redactOutput({ meta: { redact } }: Governed, output: unknown): Promise<unknown> {
  try {
    return redact?.output ? await redact.output(output) : output;
  } catch (cause) {
    throw failure("INTERNAL_ERROR", "output", { message: "redact.output failed.", cause });
  }
}

/** Reads a handler's iterator, no faster than the call's consumer. Gives the chunks, if there is no consumer. */
export async function readChunks(
  call: Call,
  capability: Governed,
  iterator: AsyncIterator<unknown>,
  signal: AbortSignal,
) {
  let closing: Promise<unknown> | undefined;
  const close = () => {
    closing ??= (async () => iterator.return?.())().catch((error) =>
      call.kernel.background.report(`The stream of ${capability.id} failed to close`, error),
    );
    return closing;
  };
  const stopListening = onAbort(signal, () => void close());
  const collected: unknown[] = [];
  try {
    const { stream, redact } = capability.meta;
    if (!stream) throw outputInvalid("The handler returned an iterator, but meta.agent.stream is not set.");
    call.chunks = 0;
    while (!signal.aborted) {
      const { done, value } = await iterator.next();
      if (signal.aborted) break;
      if (done) return collected;
      if (call.chunks === stream.maxChunks) throw outputInvalid(`The stream has over ${stream.maxChunks} chunks.`);
      const chunk = redact?.output ? await redactOutput(capability, value) : value;
      call.chunks++;
      if (call.onChunk) await call.onChunk(chunk);
      else collected.push(chunk);
      if (call.chunks % CHUNKS_PER_TURN === 0) await setImmediate();
    }
    throw signal.reason;
  } finally {
    stopListening();
    await close();
  }
}
