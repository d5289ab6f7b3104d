import type { Readable, Writable } from "node:stream";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { parseRecord } from "../../text.js";
import { readLines } from "../lines.js";

export const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
/** The program is held up while this many of its messages wait. */
const BACKLOG = 256;

export interface WireEvents {
  message(): void;
  /** A line that is no message: a banner, a log line, or a message that is broken. */
  noise(line: string): void;
}

/**
 * A program's input and output as the SDK's stream of messages. The SDK's own `ndJsonStream` would answer noise with
 * errors, where a person needs to see it, and would read on however far it fell behind.
 */
export function wire(input: Writable, output: Readable, events: WireEvents): Stream {
  let open = true;
  // A program that has stopped reading shows that by its exit, or by its silence.
  input.on("error", () => {});
  const readable = new ReadableStream<AnyMessage>(
    {
      start(queue) {
        const take = (line: string) => {
          const message = parseRecord<AnyMessage>(line.replace(/^\uFEFF/, ""));
          if (message.jsonrpc !== "2.0" || !("method" in message || "id" in message)) return events.noise(line);
          events.message();
          if (open) queue.enqueue(message as AnyMessage);
          if ((queue.desiredSize ?? 0) <= 0) output.pause();
        };
        readLines(output, take, MAX_MESSAGE_BYTES);
        output.on("end", () => open && queue.close()).on("error", (error) => queue.error(error));
      },
      pull: () => void output.resume(),
      cancel() {
        open = false;
      },
    },
    { highWaterMark: BACKLOG },
  );
  const write = (message: AnyMessage) => void input.write(`${JSON.stringify(message)}\n`);
  return { readable, writable: new WritableStream({ write }) };
}
