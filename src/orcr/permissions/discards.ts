// Commands that plainly throw work away. This guards against a slip; the sandbox is what holds an agent.
import { type CommandLine, type Invocation, isOption, optionsIn } from "./invocations.js";
import type { ShellWord } from "./shell-words.js";

interface Arguments {
  has(...options: string[]): boolean;
  operands: string[];
}

/** Git's own options that take the next word as their value. */
const GIT_VALUED = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env))$/;

const GIT: Record<string, (args: Arguments) => boolean> = {
  reset: ({ has }) => has("--hard"),
  clean: ({ has }) => !has("-n", "--dry-run"),
  checkout: ({ has, operands }) =>
    has("--", "-f", "--force") || operands.some((text) => /^(\.|:\/|\*)/.test(text)) || isFileCheckout(has, operands),
  restore: ({ has }) => has("-W", "--worktree") || !has("-S", "--staged"),
  switch: ({ has }) => has("-f", "--force", "--discard-changes"),
  stash: ({ operands: [verb] }) => verb === "drop" || verb === "clear",
  branch: ({ has }) => has("-D") || (has("-d", "--delete") && has("-f", "--force")),
  rm: ({ has }) => has("-f", "--force") && !has("--cached"),
  worktree: ({ has, operands: [verb] }) => verb === "remove" && has("-f", "--force"),
};

/** `git checkout HEAD a.ts` and `git checkout a.ts`, as against a change of branch. */
const isFileCheckout = (has: Arguments["has"], operands: string[]) =>
  !has("-b", "-B", "-t", "--track", "--orphan") && (operands.length > 1 || /\.[a-z]+$/i.test(operands[0] ?? ""));

function argumentsOf(words: ShellWord[]): Arguments {
  const texts = words.map(({ text }) => text);
  const options = new Set(optionsIn(texts));
  return { has: (...names) => names.some((name) => options.has(name)), operands: texts.filter((t) => !isOption(t)) };
}

const isTemporary = ({ variable, text }: ShellWord) => variable === "TMPDIR" && !text.includes("..");

function discardingPart({ program, args, openEnded }: Invocation): string | undefined {
  if (program === "rm") {
    const isScratch = !openEnded && args.every((word) => isOption(word.text) || isTemporary(word));
    return argumentsOf(args).has("-r", "-R", "--recursive") && !isScratch ? "rm -r" : undefined;
  }
  if (program === "find") {
    const deletes = args.some(({ text }, at) => text === "-delete" || (text === "rm" && args[at - 1]?.text[0] === "-"));
    return deletes ? "find, deleting what it finds," : undefined;
  }
  if (program !== "git") return undefined;
  const at = args.findIndex(({ text }, index) => !isOption(text) && !GIT_VALUED.test(args[index - 1]?.text ?? ""));
  const verb = args[at]?.text ?? "";
  return Object.hasOwn(GIT, verb) && GIT[verb]?.(argumentsOf(args.slice(at + 1))) ? `git ${verb}` : undefined;
}

/** The first command of the line that throws work away, in a few words. */
export const discardIn = ({ invocations }: CommandLine): string | undefined =>
  invocations.map(discardingPart).find(Boolean);
