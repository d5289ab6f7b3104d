// A run's output: lines of `<time> <stream> <text>` in the files 1.log, 2.log and so on. Rotation starts the next
// number and deletes the oldest. No file is renamed, so a reader's place stays good through rotations and restarts.
import { closeSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LogLine } from "../../contract/schemas/loop.js";
import type { Config } from "../../system/config/schema.js";
import { linesFrom, sizeOf } from "../../system/lines.js";

/** A file's number, and an offset in it. */
export type LogPosition = [file: number, offset: number];
export type OutputName = "stdout" | "stderr";

const fileOf = (folder: string, number: number) => join(folder, `${number}.log`);

export class RunLogWriter {
  #number = 0;
  #size = Number.POSITIVE_INFINITY;
  #file: number | undefined;

  constructor(
    private readonly folder: string,
    private readonly limits: Config["logs"],
  ) {}

  write(stream: OutputName, lines: string[]): void {
    const prefix = `${new Date().toISOString()} ${stream} `;
    let batch = "";
    for (const text of lines) {
      const line = `${prefix}${text}\n`;
      const bytes = Buffer.byteLength(line);
      if (this.#size + bytes > this.limits.max_bytes) {
        this.#append(batch);
        batch = "";
        this.#rotate();
      }
      batch += line;
      this.#size += bytes;
    }
    this.#append(batch);
  }

  #append(text: string): void {
    if (text && this.#file !== undefined) writeFileSync(this.#file, text);
  }

  #rotate(): void {
    const next = openSync(fileOf(this.folder, this.#number + 1), "a", 0o600);
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = next;
    this.#size = 0;
    // As with the server's log, `max_files` counts the full ones.
    rmSync(fileOf(this.folder, this.#number++ - this.limits.max_files), { force: true });
  }
}

function fileNumbers(folder: string): number[] {
  const names = sizeOf(join(folder, "started")) > 0 ? readdirSync(folder) : [];
  return names.flatMap((name) => (name.endsWith(".log") ? Number.parseInt(name, 10) : [])).sort((a, b) => a - b);
}

function parseLine(run: string, line: string): LogLine {
  const [at = "", source] = line.split(" ", 2);
  return { at, run, source: source === "stderr" ? source : "stdout", text: line.slice(at.length + " stdout ".length) };
}

/** About `bytes` of the lines that follow `place`. What rotation has deleted meanwhile is passed over. */
export function readAfter(folder: string, run: string, place: LogPosition, bytes: number) {
  const lines: LogLine[] = [];
  let reached = place;
  let room = bytes;
  for (const number of fileNumbers(folder).filter((number) => number >= place[0])) {
    for (const { text, end } of linesFrom(fileOf(folder, number), number === place[0] ? place[1] : 0)) {
      lines.push(parseLine(run, text));
      reached = [number, end];
      room -= text.length;
      if (room <= 0) return { lines, place: reached };
    }
  }
  return { lines, place: reached };
}

/** The last `count` lines, from at most the last `bytes`. `cut` says that this limit left some of them out. */
export function readLast(folder: string, run: string, count: number, bytes: number) {
  let texts: string[] = [];
  let place: LogPosition | undefined;
  let room = bytes;
  let cut = false;
  for (const number of fileNumbers(folder).reverse()) {
    const file = fileOf(folder, number);
    const size = sizeOf(file);
    const from = Math.max(0, size - room);
    const found = [...linesFrom(file, from)];
    place ??= [number, found.at(-1)?.end ?? from];
    // A read that starts within a file starts within a line.
    texts = [...found.slice(from > 0 ? 1 : 0).map(({ text }) => text), ...texts];
    room -= size;
    cut = from > 0 && texts.length < count;
    if (cut || texts.length >= count) break;
  }
  const lines = texts.slice(Math.max(0, texts.length - count)).map((text) => parseLine(run, text));
  return { lines, place: place ?? ([0, 0] satisfies LogPosition), cut };
}
