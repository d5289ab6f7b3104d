import { once } from "node:events";
import { printable } from "../printable.js";

/** A fault whose message says all that the user needs. */
export class CommandError extends Error {}

/** Kept from before a module is loaded, when `process.stdout.write` is turned aside. */
const writeOut = process.stdout.write.bind(process.stdout);

export const linesOf = (lines: readonly string[]): string => lines.map((line) => `${printable(line)}\n`).join("");
export const jsonLines = (value: unknown): string[] => JSON.stringify(value, null, 2).split("\n");

export async function print(lines: readonly string[]): Promise<void> {
  if (!writeOut(linesOf(lines))) await once(process.stdout, "drain");
}

export function warn(...lines: string[]): void {
  process.stderr.write(linesOf(lines));
}

export function exitOnceWritten(code: number): void {
  writeOut("", () => process.stderr.write("", () => process.exit(code)));
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** Gives `work` a line of a terminal to report on, and clears it afterwards. Elsewhere it writes nothing. */
export async function withProgress<T>(work: (show: (text: string) => void) => Promise<T>): Promise<T> {
  const CLEAR = "\r\x1b[K";
  let shownAt = -Infinity;
  try {
    return await work((text) => {
      if (!process.stderr.isTTY || performance.now() - shownAt < 100) return;
      shownAt = performance.now();
      process.stderr.write(CLEAR + text);
    });
  } finally {
    if (shownAt > -Infinity) process.stderr.write(CLEAR);
  }
}
