// Which parts of a plain command line need an allow rule of their own, and whether a rule covers one.
import { relative } from "node:path";
import { realPath } from "../system/files.js";
import type { InspectedCommand } from "./inspect.js";
import type { CommandLine } from "./invocations.js";
import type { CompiledRule } from "./rules.js";
import type { SimpleCommand } from "./shell.js";
import { quoted } from "./shell-words.js";

const GREP_OPTIONS = "( (-[EFPacinoqvwx]+|-[ABCm] ?\\d+|--color=\\w+|--line-buffered))*";
const GREP = new RegExp(`^${GREP_OPTIONS}( (?!-)\\S+| -- \\S+$|( -e \\S+)+)${GREP_OPTIONS}$`);

/** Programs that only reshape their input, each with the arguments that keep it from opening a file. */
const FILTERS: Record<string, RegExp> = {
  head: /^( (-\d+|-[nc] ?[+-]?\d+|--lines=[+-]?\d+))*$/,
  tail: /^( (-\d+|-[nc] ?[+-]?\d+|--lines=[+-]?\d+))*$/,
  grep: GREP,
  egrep: GREP,
  sed: /^ -n \d+(,(\d+|\$))?p$/,
  cut: /^( (-[bcf] ?[\d,-]+|-d ?\S))+$/,
  cat: /^( -n)?$/,
  sort: /^( -[Vhnru]+)*$/,
  uniq: /^( -[cdu]+)*$/,
  wc: /^( -[clmw]+)*$/,
};

function isFilter({ words: [head, ...args], attached, joinedBy }: SimpleCommand): boolean {
  const shape = head && Object.hasOwn(FILTERS, head.text) ? FILTERS[head.text] : undefined;
  if (!shape || (joinedBy !== "|" && attached.length === 0) || args.some(({ expands }) => expands)) return false;
  // Blanks within a word are masked, so that one word cannot pass for two.
  return shape.test(args.map(({ text }) => ` ${text.replace(/\s/g, "_") || "_"}`).join(""));
}

/** Where `cd` leads is checked on the disk, before this is asked. A glob given to `echo` would list a folder. */
const isGlue = ({ words: [head, ...args] }: SimpleCommand) =>
  /^(cd|pwd|true|echo)$/.test(head?.text ?? "") && !args.some(({ text, expands }) => expands && /[*?[{]/.test(text));

/** The commands that do the line's work: all but `cd`, `pwd`, `echo`, `true` and filters such as `| tail`. */
export const workingCommands = ({ commands }: CommandLine): SimpleCommand[] =>
  commands.filter((command) => command.words[0]?.expands || !(isGlue(command) || isFilter(command)));

/** What a line throws away depends on where it starts. So an exact rule spells such a line as it is typed in `root`. */
export function wholeLine(command: string, { discard, start }: InspectedCommand, root: string): string {
  const way = discard && relative(realPath(root), start);
  return way ? `cd ${quoted(way)} && ${command.trim()}` : command.trim();
}

/** Whether an exact rule for one command may count for a part of this line. */
export const suitsExactRule = ({ discard, visited }: InspectedCommand, root: string): boolean =>
  !discard || visited.every((folder) => folder === realPath(root));

/** Whether a rule covers the command, or the one that it runs under `timeout 60`. */
export function covers(rule: CompiledRule, command: SimpleCommand): boolean {
  const [head, limit, ...words] = command.words;
  const isTimed = head?.text === "timeout" && !head.expands && !limit?.expands && /^\d+[smh]?$/.test(limit?.text ?? "");
  return startsWith(rule, command) || (isTimed && startsWith(rule, { ...command, words }));
}

/** Whether the command starts with exactly the rule's words. Only git and gh may be fed a here-document. */
function startsWith({ words: wanted, exact }: CompiledRule, { words, attached }: SimpleCommand): boolean {
  if (!wanted || (exact && words.length !== wanted.length)) return false;
  if (attached.length > 0 && (exact || !/^(git|gh)$/.test(wanted[0] ?? ""))) return false;
  return wanted.every((text, index) => {
    const word = words[index];
    return word?.text === text && !word.expands && (index > 0 || text.startsWith("~") === (word.variable === "~"));
  });
}
