import { hash } from "node:crypto";
import tokenize from "js-tokens";

const LAYOUT = new Set(["WhiteSpace", "LineTerminatorSequence", "SingleLineComment", "MultiLineComment"]);
const CLOSERS = new Set([")", "]", "}"]);
const digests = new WeakMap<object, string>();

function wordsOf(source: string): string[] {
  const words = [...tokenize(source.replaceAll("\r\n", "\n"))]
    .filter(({ type }) => !LAYOUT.has(type))
    .map(({ type, value }) =>
      type === "StringLiteral" ? `"${value.slice(1, -1).replace(/\\(['"])|(\\.)/g, "$1$2")}"` : value,
    );
  const endsLoneParameter = (at: number) => words[at - 2] === "(" && words[at] === ")" && words[at + 1] === "=>";
  return words.filter((word, at) => {
    if (word === ";") return false;
    if (word === ",") return !CLOSERS.has(words[at + 1] ?? "");
    return !endsLoneParameter(at) && !endsLoneParameter(at + 2);
  });
}

/** Stands for a function's own text, without its comments or what a formatter may change. */
export function codeDigest(code: (...args: never[]) => unknown): string {
  const digest = digests.get(code) ?? hash("sha256", JSON.stringify(wordsOf(String(code)))).slice(0, 12);
  digests.set(code, digest);
  return digest;
}
