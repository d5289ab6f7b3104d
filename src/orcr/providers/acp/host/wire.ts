import type { Readable, Writable } from "node:stream";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { readLines } from "../../../system/stream-lines.js";
import { parseRecord } from "../../text.js";

export const MAX_MESSAGE_BYTES = 32 * 2 ** 20;
/** The program is held up while this many of its messages wait. */
const BACKLOG = 256;

/** As in `sent: ` or `<- `, with which a log quotes a message. */
const QUOTES = /[:=<>-]\s*$/;

export interface WireEvents {
  message(): void;
  /** What is no message: a banner, a log line, a message that is broken, or a reply to nothing that was asked. */
  noise(line: string): void;
  /** A message that was broken held some of the model's words. */
  lostText(): void;
}

function messageIn(text: string): AnyMessage | undefined {
  const message = parseRecord<AnyMessage>(text);
  return message.jsonrpc === "2.0" && ("method" in message || "id" in message) ? (message as AnyMessage) : undefined;
}

/** Noise that has no line end of its own, such as a spinner or a byte order mark, runs into the next message. */
function readLine(line: string): { noise?: string; message?: AnyMessage } {
  const whole = messageIn(line);
  if (whole) return { message: whole };
  const start = line.search(/\{ ?"(jsonrpc|method|id)":/);
  const noise = line.slice(0, start);
  const message = start > 0 && !QUOTES.test(noise.slice(-80)) && messageIn(line.slice(start));
  return message ? { noise, message } : { noise: line };
}

/** A log line that quotes a message begins otherwise, or is whole JSON. */
const isBrokenText = (noise: string) =>
  /^\{ ?"(jsonrpc|method|params)":/.test(noise) &&
  noise.includes('"agent_message_chunk"') &&
  Object.keys(parseRecord(noise)).length === 0;

/**
 * A program's input and output as the SDK's stream of messages. The SDK's own `ndJsonStream` would answer noise with
 * errors, where a person needs to see it, and would read on however far it fell behind.
 */
export function wire(input: Writable, output: Readable, events: WireEvents): Stream {
  let open = true;
  const awaited = new Set<unknown>();
  // A program that has stopped reading shows that by its exit, or by its silence.
  input.on("error", () => {});
  const readable = new ReadableStream<AnyMessage>(
    {
      start(queue) {
        const take = (line: string) => {
          const { noise, message } = readLine(line);
          if (noise) events.noise(noise);
          if (noise && isBrokenText(noise)) events.lostText();
          if (!message) return;
          if (!("method" in message) && !awaited.delete(message.id)) return events.noise(line);
          events.message();
          if (open) queue.enqueue(message);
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
  function write(message: AnyMessage): void {
    if ("method" in message && "id" in message) awaited.add(message.id);
    input.write(`${JSON.stringify(message)}\n`);
  }
  return { readable, writable: new WritableStream({ write }) };
}
