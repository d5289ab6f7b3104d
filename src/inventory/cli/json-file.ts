import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { CommandError, jsonLines, linesOf } from "./terminal.js";

function syntaxProblem(text: string): string {
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) return `has an unresolved merge conflict at line ${lineAt(conflict)}`;
  if (text.includes("\0")) return "is not UTF-8; it may have been saved as UTF-16";
  if (text.trim() === "") return "is empty";
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  const [first] = errors;
  return `is not valid JSON${first ? `: ${printParseErrorCode(first.error)} at line ${lineAt(first.offset)}` : ""}`;
}

/** `ifAbsent` tells the user how to come by the file. */
export function readJsonFile(path: string, ifAbsent: string): unknown {
  if (!existsSync(path)) throw new CommandError(`${path} does not exist. ${ifAbsent}`);
  // TextDecoder drops a byte-order mark.
  const text = new TextDecoder().decode(readFileSync(path));
  try {
    return JSON.parse(text);
  } catch {
    throw new CommandError(`${path} ${syntaxProblem(text)}.`);
  }
}

export function writeJsonFile(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, linesOf(jsonLines(value)));
}

/** Refuses to write over a file that holds something else, as a slip in a command line might have it do. */
export function assertReplaceable(path: string, kind: string, looksRight: RegExp): void {
  const text = existsSync(path) ? readFileSync(path, "latin1").replaceAll("\0", "") : "";
  if (text.trim() !== "" && !looksRight.test(text)) {
    throw new CommandError(`${path} is not ${kind}, and was left as it is. Remove it, or name another file.`);
  }
}
