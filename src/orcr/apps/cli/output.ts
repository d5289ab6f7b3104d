import { printable } from "../../contract/text.js";

/** Text may come from an agent, so a terminal gets it defused; a pipe gets it exactly. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? printable(text) : text}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export const warn = (warning: string) => note(`warning: ${warning}`);

export { table } from "../../../command-line/table.js";
