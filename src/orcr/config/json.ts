import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";

export interface SyntaxProblem {
  line: number;
  column: number;
  cause: string;
}

const HINTS: [RegExp, string][] = [
  [/^[“”‘’]/, "JSON needs straight double quotes, not curly ones"],
  [/^'/, "JSON needs double quotes, not single ones"],
  [/^\u00a0/, "this is a no-break space; type a plain one"],
  [/^(\/[/*]|#)/, "JSON allows no comments"],
  [/^[A-Za-z]/, "keys and text must be in double quotes"],
];

/** Where `text` stops being strict JSON, and why. */
export function findSyntaxProblem(text: string): SyntaxProblem {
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
