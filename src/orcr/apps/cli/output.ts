import { printable } from "../../contract/text.js";

/** Text may come from an agent, so a terminal gets it defused; a pipe gets it exactly. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? printable(text) : text}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export const warn = (warning: string) => note(`warning: ${warning}`);

/** Left-aligned columns. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
