// What can be known of a shell word before it runs.
import type { HereDoc, ParsedScript, SyntaxNode, Word, WordPart } from "unbash";

export interface ShellWord {
  /** With quotes removed, and without the parts that are only known when it runs. Wildcards stay. */
  text: string;
  /** The shell will put something else here: a variable, a substitution, a glob or a brace list. */
  expands: boolean;
  /** The variable that it starts with, or `~` for an unquoted one. */
  variable?: string;
  /** What it plainly is, though it expands: a `path` such as `$HOME/bin/tool`, or an `assignment` such as `A=$B`. */
  shape?: "path" | "assignment";
  /** As it is written, if it expands. */
  source?: string;
}

/** Is given each part of a word that may hold commands, and whether the part's value is known all the same. */
export type PartVisitor = (node: SyntaxNode, isKnown?: boolean) => void;

/** Brackets that close as they opened, within quotes or outside them. */
const PAIR = /(?<!\\)\((?:[^()'"`\\\n]|(['"`])[^()'"`\\\n]*\1)*\)/g;

/** `$A`, `${A}`, or `${A:-/a/path}`. */
const VARIABLE = /^\$\{?(\w+)(:-[\w/]*)?\}?$/;
const PATH_FROM_VARIABLE = /^"?\$(\w+|\{\w+\})"?\/[\w./+@-]*"?$/;

export const isLiteralDocument = ({ delimiter, body }: HereDoc): boolean =>
  Boolean(delimiter?.quoted) || !/[$`\\]/.test(body.text);

/** The text of `$(cat <<'EOF' … EOF)`, which is how models write a commit message. */
function documentIn(text: string, script: ParsedScript): string | undefined {
  const [, delimiter] = /^\$\(\s*cat *<< *(['"]?\w+['"]?)\n/.exec(text) ?? [];
  const [statement, ...more] = delimiter && !script.errors?.length ? script.commands : [];
  const [document] = statement?.command.type === "Command" ? statement.command.redirects : [];
  if (more.length > 0 || document?.type !== "HereDoc" || !document.closing) return undefined;
  const body = document.body.text;
  // Inside a substitution, bash also ends a document at a line such as `EOF)`.
  const endsEarly = new RegExp(`^${document.delimiter?.value}`, "m").test(body) || escapesOldBash(body);
  return isLiteralDocument(document) && !endsEarly ? body.replace(/(?<!\n)\n+$/, "") : undefined;
}

/** Bash 3.2, which macOS has, ends a substitution at a stray `)` in its document, and then expands the rest. */
const escapesOldBash = (body: string) => /[$`"]/.test(body) && body.replace(PAIR, "").replace(PAIR, "").includes(")");

function append(word: ShellWord, part: WordPart, isQuoted: boolean, visit: PartVisitor): void {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      word.text += part.value;
      break;
    case "DoubleQuoted":
      for (const child of part.parts) append(word, child, true, visit);
      break;
    case "Glob":
    case "BraceExpansion":
    case "ExtendedGlob":
      word.text += part.text;
      word.expands = true;
      // zsh runs code from a glob's brackets, and any of them can hold a substitution.
      if (part.type === "ExtendedGlob" || /[$`(]/.test(part.text)) visit(part);
      return;
    default: {
      const script = isQuoted && part.type === "CommandExpansion" ? part.script : undefined;
      const document = script && documentIn(part.text, script);
      word.text += document ?? (part.type === "AnsiCQuoted" ? part.value : "");
      if (script && document !== undefined) {
        visit(script, true);
        break;
      }
      const [, variable] = word.text === "" && !word.expands ? (VARIABLE.exec(part.text) ?? []) : [];
      if (variable) word.variable = variable;
      word.expands = true;
      // The last exit status is always a number.
      if (part.text !== "$?") visit(part);
    }
  }
}

export function wordOf({ parts, value, text }: Word, visit: PartVisitor): ShellWord {
  const word: ShellWord = { text: parts ? "" : value, expands: false, ...(text.startsWith("~") && { variable: "~" }) };
  for (const part of parts ?? []) append(word, part, false, visit);
  if (word.expands) word.source = text;
  if (word.expands && PATH_FROM_VARIABLE.test(text)) word.shape = "path";
  else if (word.expands && /^\w+=/.test(text)) word.shape = "assignment";
  return word;
}

/** A text as one word, with quotes only if it needs them. */
export const quoted = (text: string) => (/^[\w./:,@%+=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
