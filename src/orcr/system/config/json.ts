import { readFileSync } from "node:fs";
import { type ParseError, parse, printParseErrorCode, visit } from "jsonc-parser";
import { type ErrorDetails, errnoOf, messageOf } from "../../contract/errors.js";

interface SyntaxProblem {
  line: number;
  column: number;
  cause: string;
}

const HINTS: [RegExp, string][] = [
  [/^[“”‘’]/, "JSON needs straight double quotes, not curly ones"],
  [/^'/, "JSON needs double quotes, not single ones"],
  [/^\u00a0/, "this is a no-break space; type a plain one"],
  [/^(\/[/*]|#)/, "JSON allows no comments"],
  [/^```/, "this is a Markdown fence; keep only what is inside it"],
  [/^[A-Za-z]/, "keys and text must be in double quotes"],
];

/** Where `text` stops being strict JSON, and why. */
function findSyntaxProblem(text: string): SyntaxProblem {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true, allowTrailingComma: false });
  const [first] = errors;
  if (!first) return { line: 1, column: 1, cause: "it is not JSON" };

  const rest = text.slice(first.offset);
  const before = text.slice(0, first.offset).trimEnd();
  const trailingComma = /^[}\]]/.test(rest) && before.endsWith(",");
  const cause = trailingComma
    ? "JSON allows no trailing comma"
    : (HINTS.find(([start]) => start.test(rest))?.[1] ??
      printParseErrorCode(first.error)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase());
  const lines = text.slice(0, trailingComma ? before.length - 1 : first.offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1, cause };
}

/** `JSON.parse` keeps only the last of two, so a pasted block could drop the deny rules above it without a word. */
function findRepeatedKey(text: string): SyntaxProblem | undefined {
  const open: Set<string>[] = [];
  let found: SyntaxProblem | undefined;
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, _offset, _length, line, column) {
      if (open.at(-1)?.has(key)) {
        found ??= { line: line + 1, column: column + 1, cause: `${JSON.stringify(key)} is given twice; merge the two` };
      }
      open.at(-1)?.add(key);
    },
  });
  return found;
}

/** The strict JSON in a file that a person saved. With `whenAbsent`, a missing or empty file gives that. */
export function readJsonFile(
  file: string,
  invalid: (message: string, details: ErrorDetails) => Error,
  whenAbsent?: object,
): unknown {
  const unreadable = (cause: string) => invalid(`${file} cannot be read: ${cause}.`, { file });
  let text: string;
  try {
    // The decoder drops a byte-order mark.
    text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    if (errnoOf(error) === "ENOENT" && whenAbsent) return whenAbsent;
    throw unreadable(error instanceof TypeError ? "it is not saved as UTF-8" : messageOf(error));
  }
  if (text.trim() === "" && whenAbsent) return whenAbsent;
  if (text.trim() === "") throw unreadable("it is empty");
  if (text.includes("\0")) throw unreadable("it is not saved as UTF-8");
  let value: unknown;
  let problem: SyntaxProblem | undefined;
  try {
    value = JSON.parse(text);
  } catch {
    problem = findSyntaxProblem(text);
  }
  try {
    problem ??= findRepeatedKey(text);
  } catch {
    throw unreadable("it is nested too deeply");
  }
  if (!problem) return value;
  const { line, column, cause } = problem;
  throw invalid(`${file}, line ${line}, column ${column}: ${cause}.`, { file, line, column });
}
