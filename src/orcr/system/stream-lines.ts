// For JSON lines. Node's readline will not do: in later versions it also ends a line at U+2028, which JSON leaves as it is.
import type { Readable } from "node:stream";

/** Calls `onLine` with each line of a stream. A line of more than `maxBytes` destroys the stream, with a `RangeError`. */
export function readLines(stream: Readable, onLine: (line: string) => void, maxBytes = Number.POSITIVE_INFINITY): void {
  let begun: Buffer[] = [];
  let size = 0;
  const finish = () => {
    const line = Buffer.concat(begun).toString();
    begun = [];
    size = 0;
    onLine(line);
  };
  stream.on("data", (chunk: Buffer) => {
    for (let from = 0; from < chunk.length; ) {
      const newline = chunk.indexOf(10, from);
      const end = newline < 0 ? chunk.length : newline;
      size += end - from;
      if (size > maxBytes) return void stream.destroy(new RangeError(`a line of over ${maxBytes / 2 ** 20} MiB`));
      begun.push(chunk.subarray(from, end));
      if (newline >= 0) finish();
      from = end + 1;
    }
  });
  stream.on("end", () => size > 0 && finish());
}
