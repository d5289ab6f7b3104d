// Whether a command line runs what a rule names. An allow rule must be sure that it does, a deny rule that it does not.
import { basename } from "node:path";
import { parseShell, type Script, type SimpleCommand, type Word } from "./shell.js";

export type Match = "yes" | "maybe" | "no";

const names = (list: string) => new Set(list.split(" "));
const SHELLS = names("sh bash zsh dash ksh ash fish csh tcsh");
/** Each runs the command that its arguments spell out. */
const WRAPPERS = names(
  "sudo doas env command builtin exec nohup nice ionice time timeout stdbuf setsid xargs busybox noglob nocorrect",
);
/** Each gives a command a new name, or runs text that is out of sight. */
const OPAQUE = names("alias hash source . trap");
/** None of these runs its arguments. */
const INERT = names("echo printf cat grep ls cd pwd head tail wc which test [ true false mkdir touch");
const MAX_DEPTH = 8;

export const strongest = (matches: Match[]): Match =>
  matches.includes("yes") ? "yes" : matches.includes("maybe") ? "maybe" : "no";

/** For allow rules: the command starts with exactly these words. */
export const startsWith = ({ words }: SimpleCommand, rule: string[]): boolean =>
  rule.every((text, index) => words[index]?.text === text && !words[index].expands);

// macOS finds `RM` as `rm`, and zsh expands `=rm` to its path.
const programOf = (text = "") => basename(text).replace(/^=/, "").toLowerCase();
const isOption = (text: string) => /^-./.test(text);
/** `-rf` is `-r` and `-f`; `--force=yes` is `--force` too. */
const optionsIn = (texts: string[]) =>
  texts
    .filter(isOption)
    .flatMap((text) =>
      text.startsWith("--") ? [text, text.replace(/=.*/s, "")] : [...text.slice(1)].map((letter) => `-${letter}`),
    );

/** Compares the arguments of the rule's own program. Options count in any order. */
function matchArguments(args: Word[], rule: string[], moreAtRunTime: boolean): Match {
  const texts = args.map(({ text }) => text);
  const options = new Set(optionsIn(texts));
  const operands = texts.filter((text) => !isOption(text));
  const wanted = rule.filter((text) => !isOption(text));
  const hasOptions = optionsIn(rule).every((option) => options.has(option));
  if (hasOptions && wanted.every((text, index) => operands[index] === text)) return "yes";
  // As in `git -C elsewhere push`, where only git knows which words belong to options.
  if (hasOptions && wanted.every((text) => operands.includes(text))) return "maybe";
  const [first] = args;
  const isAnotherSubcommand =
    first &&
    !first.expands &&
    /^\w[\w-]*$/.test(first.text) &&
    /^\w[\w-]*$/.test(rule[0] ?? "") &&
    first.text !== rule[0];
  return !isAnotherSubcommand && (moreAtRunTime || args.some(({ expands }) => expands)) ? "maybe" : "no";
}

/** Whether the rule's words all turn up in text that some other program might run. */
function mentions(words: Word[], [program, ...rest]: string[]): boolean {
  const tokens = words.flatMap(({ text }) => text.split(/[\s;&|()`'",[\]]+/));
  const at = tokens.findIndex((token) => programOf(token.replace(/.*[=!]/, "")) === programOf(program));
  const after = tokens.slice(at + 1).map((text) => ({ text, expands: false }));
  return at >= 0 && matchArguments(after, rest, false) !== "no";
}

function matchShell(args: Word[], rule: string[], depth: number): Match {
  const flag = args.findIndex(({ text }) => /^-[a-z]*c[a-z]*$/i.test(text));
  const operands = args.slice(flag + 1).filter(({ text }) => !/^[-+]/.test(text));
  if (args.some(({ expands }) => expands) || operands.length === 0) return "maybe";
  if (flag >= 0) return strongest(operands.map(({ text }) => matchLine(parseShell(text), rule, depth + 1)));
  const readsInput = args.some(({ text }) => /^(-[a-z]*[so][a-z]*|-|\/dev\/.*|\/proc\/.*)$/i.test(text));
  return readsInput ? "maybe" : "no";
}

/** A wrapper's command starts after its options, their values, and variables. */
function matchWrapped(args: Word[], rule: string[], depth: number, moreAtRunTime: boolean): Match {
  const matches: Match[] = [];
  for (const [index, { text, expands }] of args.entries()) {
    if (!expands && /^(-|\w+=|[\d.]+[smhd]?$)/.test(text)) continue;
    matches.push(matchCommand(args.slice(index), rule, depth + 1 + matches.length, moreAtRunTime));
    if (!isOption(args[index - 1]?.text ?? "") || matches.at(-1) !== "no") break;
  }
  return strongest(matches);
}

function matchCommand(words: Word[], rule: string[], depth: number, moreAtRunTime = false): Match {
  const [head, ...args] = words;
  if (!head) return "no";
  if (head.expands || depth > MAX_DEPTH) return "maybe";
  const program = programOf(head.text);
  const own = program === programOf(rule[0]) ? matchArguments(args, rule.slice(1), moreAtRunTime) : "no";
  if (own !== "no" || INERT.has(program)) return own;
  if (OPAQUE.has(program)) return "maybe";
  if (SHELLS.has(program)) return strongest([matchShell(args, rule, depth), moreAtRunTime ? "maybe" : "no"]);
  if (program === "eval") {
    const line = args.some(({ expands }) => expands) ? undefined : parseShell(args.map(({ text }) => text).join(" "));
    return matchLine(line, rule, depth + 1);
  }
  return WRAPPERS.has(program) ? matchWrapped(args, rule, depth, moreAtRunTime || program === "xargs") : "no";
}

/** Any program but an inert one might run what its arguments or its input spell out. */
function matchWhole(command: SimpleCommand, rule: string[], depth: number): Match {
  const [head, ...args] = command.words;
  const match = matchCommand(command.words, rule, depth);
  if (match !== "no" || INERT.has(programOf(head?.text))) return match;
  return mentions([...args, ...command.attached], rule) ? "maybe" : "no";
}

/** For deny rules: looks inside compounds, substitutions, wrappers and shells. `maybe` is all that it cannot rule out. */
export function matchLine(script: Script | undefined, rule: string[], depth = 0): Match {
  return script ? strongest(script.commands.map((command) => matchWhole(command, rule, depth))) : "maybe";
}
