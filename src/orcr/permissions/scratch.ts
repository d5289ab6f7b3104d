// Which words of a command line name only what is temporary: in `$TMPDIR`, or made by `mktemp`.
import { isWithin, realPath } from "../system/files.js";
import type { CommandLine } from "./invocations.js";
import { type Route, spellings, TEMPORARY } from "./route.js";
import type { Move, Moved } from "./shell-moves.js";
import type { ShellWord } from "./shell-words.js";

const TMPDIR = String.raw`\$(TMPDIR|\{TMPDIR(:-[\w/]*)?\})`;
const TEMPLATE = String.raw`[\w.-]*XXX[\w.-]*`;
const IN_TMPDIR = `(-[dq]*t|--tmpdir|(-p |--tmpdir=)${TMPDIR})`;
const FLAGS = "( (-[dq]+|--directory|--quiet))*";
/** Only forms that work in the sandbox. One that fails leaves its variable empty, and then `"$d"/*` is everything. */
const MKTEMP = `mktemp${FLAGS}( ${IN_TMPDIR}${FLAGS}( ${TEMPLATE})?| ${TMPDIR}/${TEMPLATE})?${FLAGS}`;
const MADE = new RegExp(String.raw`^(\$\(${MKTEMP}\)|\x60${MKTEMP}\x60)$`);
const NAMED = new RegExp(String.raw`^${TMPDIR}(/[\w-][\w.-]*)+$`);
/** Keeps the patterns' cost small. */
const MAX_VALUE = 200;

const fits = (pattern: RegExp, value = "") => value.length <= MAX_VALUE && pattern.test(value.replaceAll('"', ""));
const isMadeFolder = (value = "") => fits(MADE, value) && / -([dqt]*d|-directory)/.test(value);

/** `TMPDIR`, and the variables whose every value passes `test`. None, if the line sets `TMPDIR`. */
function variablesWhere({ assignments }: CommandLine, test: (value: string) => boolean): Set<string> {
  const others = new Set(assignments.filter(({ value }) => !test(value)).map(({ name }) => name));
  if (others.has("TMPDIR")) return new Set();
  return new Set(["TMPDIR", ...assignments.map(({ name }) => name).filter((name) => !others.has(name))]);
}

/** It stays below the folder that it is taken from. A wildcard does, and a variable may not. */
const isBelow = ({ text, source = text }: ShellWord) => !/^[/~{-]|^$|\.\./.test(text) && !/[$`{]/.test(source);

/** Gives a test of a word of the invocation at `index`. `tmp` is the agent's temporary folder. */
export function scratchIn(line: CommandLine, route: Route, tmp: string): (word: ShellWord, index: number) => boolean {
  const variables = variablesWhere(line, (value) => fits(MADE, value) || fits(NAMED, value));
  const folders = variablesWhere(line, isMadeFolder);
  const isTemporary = (path: string) =>
    isWithin(TEMPORARY, path) ? variables.has("TMPDIR") : isWithin(tmp, realPath(path));
  const isByVariable = ({ variable = "", text }: ShellWord) => variables.has(variable) && !text.includes("..");

  /** For each `cd`: whether the shell is then in a temporary folder for sure, or only if it succeeded. */
  const arrivals = new Map<Move, "surely" | "on success" | undefined>();
  const isInside = ({ after, afterSuccess }: Moved) =>
    after !== undefined && (arrivals.get(after) === "surely" || (arrivals.get(after) === "on success" && afterSuccess));
  function arrivalOf(move: Move) {
    const [head, target, ...more] = move.words;
    if (head?.text !== "cd" || head.expands || !target || more.length > 0) return undefined;
    const isWhole = /^"?\$\{?\w+\}?"?$/.test(target.source ?? "") && folders.has(target.variable ?? "");
    if (isWhole || (folders.size > 0 && isMadeFolder(target.source))) return "surely";
    if (isInside(move) && (isBelow(target) || isByVariable(target))) return "surely";
    return isByVariable(target) ? "on success" : undefined;
  }
  for (const { after } of line.invocations) if (after && !arrivals.has(after)) arrivals.set(after, arrivalOf(after));

  return (word, index) => {
    if (isByVariable(word) || (isBelow(word) && isInside(line.invocations[index] ?? {}))) return true;
    const places = (route.folders[index] ?? []).flatMap((folder) => spellings(word, folder));
    return !word.text.includes("..") && route.complete && places.every(isTemporary);
  };
}
