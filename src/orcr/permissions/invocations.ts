// The programs that a command line starts, seen through wrappers such as `sudo`, `xargs` and `sh -c`.
import { basename } from "node:path";
import { parseShell, type Script, type SimpleCommand } from "./shell.js";
import type { ShellWord } from "./shell-words.js";

export interface Invocation extends SimpleCommand {
  /** The name of its first word's file, in lower case. */
  program: string;
  args: ShellWord[];
  /** It gets further arguments as it runs, as under `xargs`. */
  openEnded: boolean;
  /** Its words are the end of another invocation's, such as that of `sudo`. */
  wrapped: boolean;
}

export interface CommandLine {
  /** It holds nothing but commands and their literal words. See `Script.plain`. */
  plain: boolean;
  /** The commands as written. */
  commands: SimpleCommand[];
  assignments: Script["assignments"];
  invocations: Invocation[];
  /** It may start programs that cannot be told from its text. */
  opaque: boolean;
}

export const namesIn = (list: string) => new Set(list.split(" "));

const SHELLS = namesIn("sh bash zsh dash ksh ash fish csh tcsh");
/** Each runs the command that its arguments spell out. */
const WRAPPERS = namesIn(
  "sudo doas env command builtin exec nohup nice ionice time timeout stdbuf setsid xargs busybox noglob nocorrect",
);
/** Models source these before most commands. They count as any script does, whose text no rule sees. */
const SETS_UP_TOOLS = /(\/bin\/activate|\/\.cargo\/env|\.(sh|env|bashrc|zshrc|profile))$/;
/** Git's own options that take the next word as their value. */
const GIT_VALUED = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env))$/;
const MAX_DEPTH = 8;
/** How many times over a line's text may be read, which keeps the cost linear. */
const MAX_READINGS = 16;

// macOS finds `RM` as `rm`, and zsh expands `=rm` to its path.
export const programOf = (text = "") => basename(text).replace(/^=/, "").toLowerCase();
export const isOption = (text: string) => /^-./.test(text);
/** `-rf` is `-r` and `-f`; `--force=yes` is `--force` too. */
export const optionsIn = (texts: string[]) =>
  texts
    .filter(isOption)
    .flatMap((text) =>
      text.startsWith("--") ? [text, text.replace(/=.*/s, "")] : [...text.slice(1)].map((letter) => `-${letter}`),
    );

/** Whether a word's end is known, and it is no option. */
export const isLiteralOrPath = ({ expands, shape }: ShellWord) => !expands || shape === "path";

/** Git's arguments in parts: its own options, the folders that those move to, its verb, and the rest. */
export function gitPartsOf(args: ShellWord[]) {
  const found = args.findIndex(({ text }, index) => !isOption(text) && !GIT_VALUED.test(args[index - 1]?.text ?? ""));
  const own = found < 0 ? args : args.slice(0, found);
  const [verb, ...rest] = args.slice(own.length);
  return { own, moves: own.filter((_, index) => own[index - 1]?.text === "-C"), verb, rest };
}

/** `command -v curl` runs nothing. */
export const isLookUp = ({ program, args }: Pick<Invocation, "program" | "args">) =>
  program === "command" && /^-p?v$/i.test(args[0]?.text ?? "");

/** Whether it gives a command a new name, or runs text that is out of sight. */
function isOpaque(program: string, args: ShellWord[]): boolean {
  const [first, ...more] = args;
  if (program === "source" || program === ".")
    return !(first && more.length === 0 && isLiteralOrPath(first) && SETS_UP_TOOLS.test(first.text));
  return program === "alias" || (program === "hash" && args.some(({ text, expands }) => expands || text !== "-r"));
}

class Unwrapper {
  readonly invocations: Invocation[] = [];
  opaque = false;

  constructor(private budget: number) {}

  script({ commands, certain }: Script, depth: number): void {
    this.opaque ||= !certain;
    for (const command of commands) this.#command(command, depth, { openEnded: false, wrapped: false });
  }

  #command(command: SimpleCommand, depth: number, how: Pick<Invocation, "openEnded" | "wrapped">): void {
    const [head, ...args] = command.words;
    const program = programOf(head?.text);
    this.invocations.push({ ...command, ...how, program, args });
    if (isLookUp({ program, args }) && !head?.expands) return;
    if ((head && !isLiteralOrPath(head)) || isOpaque(program, args)) this.opaque = true;
    else if (SHELLS.has(program)) this.#shell(args, depth, how.openEnded);
    else if (WRAPPERS.has(program)) this.#wrapped(args, depth, how.openEnded || program === "xargs");
    else if (program === "trap") {
      this.opaque ||= args.some(({ expands }) => expands);
      for (const { text } of args) this.#text(text, depth);
    } else if (program === "eval") {
      this.opaque ||= args.some(({ expands }) => expands);
      this.#text(args.map(({ text }) => text).join(" "), depth);
    }
  }

  #shell(args: ShellWord[], depth: number, openEnded: boolean): void {
    const flag = args.findIndex(({ text }) => /^-[a-z]+$/i.test(text) && /c/i.test(text));
    const operands = args.slice(flag + 1).filter(({ text }) => !/^[-+]/.test(text));
    const readsInput = flag < 0 && args.some(({ text }) => /^(-(?!-)[a-z]*[so]|-$|\/dev\/|\/proc\/)/i.test(text));
    if (args.length === 1 && args[0]?.text === "--version" && !args[0].expands) return;
    // What follows a script's name is the script's own.
    const isScript = flag < 0 && args[0] !== undefined && args[0] === operands[0] && isLiteralOrPath(args[0]);
    this.opaque ||=
      openEnded || readsInput || operands.length === 0 || (!isScript && args.some(({ expands }) => expands));
    if (flag >= 0) for (const { text } of operands) this.#text(text, depth);
  }

  /** A wrapper's command starts after its options, their values, and variables. */
  #wrapped(args: ShellWord[], depth: number, openEnded: boolean): void {
    for (const [index, { text, expands, shape }] of args.entries()) {
      if (expands ? shape === "assignment" : /^(-|\w+=|[\d.]+[smhd]?$)/.test(text)) continue;
      if (!this.#afford(args.length - index, depth)) return;
      this.#command({ words: args.slice(index), attached: [], outputs: [] }, depth + 1, { openEnded, wrapped: true });
      if (!isOption(args[index - 1]?.text ?? "")) return;
    }
  }

  #text(text: string, depth: number): void {
    if (this.#afford(text.length, depth)) this.script(parseShell(text), depth + 1);
  }

  #afford(cost: number, depth: number): boolean {
    this.budget -= cost;
    const canAfford = this.budget >= 0 && depth < MAX_DEPTH;
    this.opaque ||= !canAfford;
    return canAfford;
  }
}

/** A line in another shell's language is read as far as it looks like `sh`, and is never plain. */
export function readCommandLine(source: string | undefined, foreignSyntax = false): CommandLine {
  const script = parseShell(source ?? "");
  const isSure = source !== undefined && !foreignSyntax;
  const unwrapper = new Unwrapper((source?.length ?? 0) * MAX_READINGS);
  unwrapper.script(script, 0);
  const { invocations, opaque } = unwrapper;
  const { plain, commands, assignments } = script;
  return { plain: plain && isSure, commands, assignments, invocations, opaque: opaque || !isSure };
}
