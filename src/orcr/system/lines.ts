import { closeSync, openSync, readSync, statSync } from "node:fs";

export interface Line {
  text: string;
  /** The offset of the next line. */
  end: number;
}

const CHUNK_BYTES = 256 * 1024;

export function sizeOf(path: string): number {
  const found = statSync(path, { throwIfNoEntry: false });
  return found?.isFile() ? found.size : 0;
}

/** The whole lines of a growing file, from `offset` on. A file that is not there yet has none. */
export function* linesFrom(path: string, offset: number): Generator<Line> {
  const size = sizeOf(path);
  if (size <= offset) return;
  const file = openSync(path, "r");
  try {
    let begun: Buffer[] = [];
    for (let at = offset; at < size; ) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - at));
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, at));
      if (chunk.length === 0) return;
      let from = 0;
      for (let newline = chunk.indexOf(10); newline >= 0; newline = chunk.indexOf(10, from)) {
        const text = Buffer.concat([...begun, chunk.subarray(from, newline)]).toString();
        begun = [];
        from = newline + 1;
        yield { text, end: at + from };
      }
      begun.push(chunk.subarray(from));
      at += chunk.length;
    }
  } finally {
    closeSync(file);
  }
}
