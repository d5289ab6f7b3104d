// JSON Schema reads every pattern as with the flag `u`, and has no others. Libraries copy a RegExp's source regardless.
import { addNote, type EditableSchema } from "./walk.js";

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!]|\(\?(?::|<[^>]*>)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;
const QUANTIFIER = /^(?:[*+?]|\{(\d+))/;
/** Without `u`, each of these takes half of an emoji. */
const TAKES_HALVES = /^\.$|^\[\^|\\[SWD]|\\u[efEF]|[\uE000-\uFFFF]/;
/** These mean one thing with `u`, and another without. */
const NEEDS_U = /\\[pP]\{|\\u\{/;
const SURROGATE = /[\uD800-\uDFFF]|\\u[dD][89a-fA-F]/;

function compiles(source: string): boolean {
  try {
    return Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}

/** With `u`, a stray bracket must be escaped, and a character that has no meaning must not be. */
function withStrictEscapes(token: string): string {
  if (/^[\]{}]$/.test(token)) return `\\${token}`;
  const isMeaningful = (character: string) =>
    /[a-z\d^$\\.*+?()[\]{}|/]/i.test(character) || (character === "-" && token.startsWith("["));
  return token.replace(/\\(.)/gs, (escaped, character) => (isMeaningful(character) ? escaped : character));
}

/** Whether the pattern might count an emoji as two characters, as `/^.{2}$/` does. With `u` it would refuse that. */
function countsHalves(tokens: readonly string[]): boolean {
  if (!tokens.some((token) => TAKES_HALVES.test(token))) return false;
  let depth = 0;
  let isAfterHalf = false;
  return tokens.some((token, index) => {
    const [quantifier, digits] = QUANTIFIER.exec(tokens[index + 1] ?? "") ?? [];
    const least = quantifier === undefined || quantifier === "+" ? 1 : Number(digits ?? 0);
    if (/^\(\?<?[=!]|^\\[1-9kB]/.test(token)) return true;
    if (token.startsWith("(")) depth++;
    else if (token === ")") return depth-- > 0 && least > 1;
    else if (TAKES_HALVES.test(token)) {
      if (isAfterHalf || least > 1) return true;
      isAfterHalf = true;
    } else if (depth === 0 && least > 0 && !QUANTIFIER.test(token)) isAfterHalf = false;
    return false;
  });
}

/** The pattern as JSON Schema must write it, or `undefined` if there it could refuse what the RegExp accepts. */
function portable(source: string, flags: string): string | undefined {
  if (/[imsv]/.test(flags)) return undefined;
  if (flags.includes("u")) return source;
  const tokens = (source.match(TOKEN) ?? []).map(withStrictEscapes);
  const rewritten = tokens.join("");
  const isSame = !NEEDS_U.test(source) && !SURROGATE.test(source) && !countsHalves(tokens);
  return isSame && compiles(rewritten) ? rewritten : undefined;
}

export const mayMatch = (source: string, text: string): boolean =>
  !compiles(source) || new RegExp(source, "u").test(text);

export const inWords = (source: string, flags: string) => `Must match /${source}/${flags}.`;

/** Keeps a schema's pattern where JSON Schema can state it, and otherwise moves it to the description. */
export function makePatternPortable(schema: EditableSchema, knownFlags: ReadonlyMap<string, readonly string[]>): void {
  const { pattern: source } = schema;
  if (typeof source !== "string") return;
  // Two fields may have one source with different flags. Of a converter's pattern, the flags can only be guessed.
  const uses = knownFlags.get(source) ?? [NEEDS_U.test(source) && compiles(source) ? "u" : ""];
  const lost = uses.find((flags) => portable(source, flags) === undefined);
  if (lost === undefined) schema.pattern = portable(source, uses[0] ?? "");
  else {
    delete schema.pattern;
    addNote(schema, inWords(source, lost));
  }
}

/** The RegExps that a schema of any library holds. A converter gives only their sources, without the flags. */
export function* patternsIn(node: unknown, seen = new Set<unknown>()): Generator<RegExp> {
  if (typeof node !== "object" || node === null || seen.has(node)) return;
  seen.add(node);
  if (node instanceof RegExp) return yield node;
  // Getters are left unread, since one may generate a default. Zod keeps an object's fields behind `shape`.
  const fields = Object.values(Object.getOwnPropertyDescriptors(node)).map(({ value }) => value);
  for (const field of [...fields, Object(node).shape]) yield* patternsIn(field, seen);
}
