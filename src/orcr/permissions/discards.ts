// Commands that plainly throw work away. This guards against a slip; the sandbox is what holds an agent.
import { existsSync } from "node:fs";
import { type CommandLine, gitPartsOf, type Invocation, isOption, optionsIn } from "./invocations.js";
import { foldersAfter, type Route, spellings, TEMPORARY } from "./route.js";
import { scratchIn } from "./scratch.js";
import type { ShellWord } from "./shell-words.js";

interface Arguments {
  has(...options: string[]): boolean;
  operands: string[];
  /** Whether the first operand is a file or a folder, or cannot be known before the command runs. */
  mayNameFile(): boolean;
}

const GIT: Record<string, (args: Arguments) => boolean> = {
  reset: ({ has }) => has("--hard"),
  clean: ({ has }) => !has("-n", "--dry-run"),
  // `git checkout HEAD a.ts` and `git checkout src`, as against a change of branch.
  checkout: ({ has, operands, mayNameFile }) =>
    has("--", "-f", "--force", "-p", "--patch", "--pathspec-from-file") ||
    operands.some((text) => /^(\.|:\/)|[*?[]/.test(text)) ||
    (!has("-b", "-B", "-t", "--track", "--orphan", "--detach") && (operands.length > 1 || mayNameFile())),
  "checkout-index": ({ has }) => has("-f", "--force") && !has("--prefix"),
  restore: ({ has }) => has("-W", "--worktree") || !has("-S", "--staged"),
  switch: ({ has }) => has("-f", "--force", "--discard-changes"),
  stash: ({ operands: [verb] }) => verb === "drop" || verb === "clear",
  branch: ({ has }) => has("-D") || (has("-d", "--delete") && has("-f", "--force")),
  rm: ({ has }) => has("-f", "--force") && !has("--cached"),
  worktree: ({ has, operands: [verb] }) => verb === "remove" && has("-f", "--force"),
};

/** Where a word may point from any of `folders`. */
const placesOf = (word: ShellWord, folders: string[]) => folders.flatMap((folder) => spellings(word, folder));

function argumentsOf(words: ShellWord[], folders: string[] = [], openEnded = false): Arguments {
  const options = new Set(optionsIn(words.map(({ text }) => text)));
  const operands = words.filter(({ text }) => !isOption(text));
  const [first] = operands;
  return {
    has: (...names) => names.some((name) => options.has(name)),
    operands: operands.map(({ text }) => text),
    mayNameFile: () =>
      openEnded || (first !== undefined && (first.expands || placesOf(first, folders).some(existsSync))),
  };
}

function discardingGit(args: ShellWord[], folders: string[], openEnded: boolean): string | undefined {
  const { moves, verb: { text: verb = "" } = {}, rest } = gitPartsOf(args);
  const where = foldersAfter(moves, folders);
  return Object.hasOwn(GIT, verb) && GIT[verb]?.(argumentsOf(rest, where, openEnded)) ? `git ${verb}` : undefined;
}

function discardingPart(invocation: Invocation, folders: string[], isScratch: (word: ShellWord) => boolean) {
  const { program, args, openEnded } = invocation;
  if (program === "rm") {
    const isHarmless = !openEnded && args.every((word) => isOption(word.text) || isScratch(word));
    return argumentsOf(args).has("-r", "-R", "--recursive") && !isHarmless ? "rm -r" : undefined;
  }
  if (program === "find") {
    const deletes = args.some(({ text }, at) => text === "-delete" || (text === "rm" && args[at - 1]?.text[0] === "-"));
    const starts = args.slice(
      0,
      Math.max(
        0,
        args.findIndex(({ text }) => isOption(text)),
      ),
    );
    if (starts.length > 0 && starts.every(isScratch)) return undefined;
    if (deletes) return "find, deleting what it finds,";
    const git = args.findIndex(({ text }, at) => text === "git" && /^-exec(dir)?$/.test(args[at - 1]?.text ?? ""));
    return git < 0 ? undefined : discardingGit(args.slice(git + 1), folders, true);
  }
  return program === "git" ? discardingGit(args, folders, openEnded) : undefined;
}

/** The first command of the line that throws work away, in a few words. `tmp` is the agent's temporary folder. */
export function discardIn(line: CommandLine, route: Route, tmp = TEMPORARY): string | undefined {
  const isScratch = scratchIn(line, route, tmp);
  for (const [index, invocation] of line.invocations.entries()) {
    const part = discardingPart(invocation, route.folders[index] ?? [], (word) => isScratch(word, index));
    if (part) return part;
  }
  return undefined;
}
