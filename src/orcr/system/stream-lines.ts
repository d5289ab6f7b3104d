import type { Readable } from "node:stream";
import { readFrames } from "../contract/protocol.js";

/** Calls `onLine` with each JSON line of a program. One of more than `maxBytes` destroys the stream, with a `RangeError`. */
export function readLines(stream: Readable, onLine: (line: string) => void, maxBytes = Number.POSITIVE_INFINITY): void {
  const giveUp = () => stream.destroy(new RangeError(`a line of over ${maxBytes / 2 ** 20} MiB`));
  stream.on("end", readFrames(stream, onLine, giveUp, maxBytes));
}
