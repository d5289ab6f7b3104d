// Whether a command line runs what a deny rule names. The line is indexed once, however many rules ask.
import {
  type CommandLine,
  gitPartsOf,
  type Invocation,
  isLiteralOrPath,
  isLookUp,
  isOption,
  namesIn,
  optionsIn,
  programOf,
} from "./invocations.js";
import { isReader } from "./readers.js";
import type { ShellWord } from "./shell-words.js";

/** `maybe` is all that cannot be ruled out. */
export type CommandMatch = "yes" | "maybe" | "no";

/** Like the readers, none of these runs its arguments. */
const INERT = namesIn("echo printf cd pwd which type test [ true false mkdir touch tee cp mv");
const INERT_GIT = namesIn("add branch checkout commit stash switch tag");
const MAX_GIT_OPTIONS = 8;
const SUBCOMMAND = /^\w[\w-]*$/;

/** For git, it may follow options that change no verb's meaning. */
function subcommandOf({ program, args }: Invocation): string | undefined {
  const { own, moves, verb } = gitPartsOf(args);
  const isPlain = (word: ShellWord) =>
    moves.includes(word) ? isLiteralOrPath(word) : !word.expands && /^(-C|-P|--no-pager)$/.test(word.text);
  const word = program === "git" && own.length <= MAX_GIT_OPTIONS && own.every(isPlain) ? verb : args[0];
  return word && !word.expands && SUBCOMMAND.test(word.text) ? word.text : undefined;
}

function isInert(invocation: Invocation): boolean {
  if (invocation.program !== "git")
    return INERT.has(invocation.program) || isReader(invocation) || isLookUp(invocation);
  const verb = subcommandOf(invocation);
  return verb !== undefined && (INERT_GIT.has(verb) || isReader(invocation));
}

function indexArguments(invocation: Invocation) {
  const { args, openEnded } = invocation;
  const texts = args.map(({ text }) => text);
  return {
    operands: texts.filter((text) => !isOption(text)),
    present: new Set([...texts, ...optionsIn(texts)]),
    subcommand: subcommandOf(invocation),
    hasUnknowns: openEnded || !args.every(isLiteralOrPath),
    /** How each path that starts with a variable ends. */
    endings: args.filter(({ shape }) => shape === "path").map(({ text }) => text),
  };
}

/** Any program but an inert one might run what its arguments or its input spell out. */
function indexMentions({ args, attached }: Invocation) {
  const tokens = [...args, ...attached].flatMap(({ text }) => text.split(/[\s;&|()`'",[\]]+/));
  const firstAsProgram = new Map<string, number>();
  const last = new Map<string, number>();
  for (const [index, token] of tokens.entries()) {
    const program = programOf(token.split(/[=!]/).at(-1));
    if (!firstAsProgram.has(program)) firstAsProgram.set(program, index);
    for (const text of [token, ...optionsIn([token])]) last.set(text, index);
  }
  return { firstAsProgram, last };
}

/** Gives a test of a rule's words against the line. Options count in any order. */
export function commandMatcher({ invocations, opaque }: CommandLine): (rule: string[]) => CommandMatch {
  const calls = invocations.map((invocation) => ({
    program: invocation.program,
    inert: isInert(invocation),
    ...indexArguments(invocation),
  }));
  const mentions = invocations.filter((invocation) => !invocation.wrapped && !isInert(invocation)).map(indexMentions);

  return ([head, ...rest]) => {
    const program = programOf(head);
    const wanted = rest.filter((text) => !isOption(text));
    const needed = [...wanted, ...optionsIn(rest)];
    const subcommand = SUBCOMMAND.test(rest[0] ?? "") ? rest[0] : undefined;
    let isPossible = opaque;
    for (const call of calls) {
      if (call.program !== program) continue;
      const hasAll = needed.every((text) => call.present.has(text));
      if (hasAll && wanted.every((text, index) => call.operands[index] === text)) return "yes";
      const isAnother = subcommand && call.subcommand && subcommand !== call.subcommand;
      // As in `git stash push`, under a rule against `git push`.
      if (isAnother && call.inert) continue;
      // As in `git -C elsewhere push`, where only git knows which words belong to options.
      const mayBeWanted = call.endings.some((ending) => needed.some((text) => text.endsWith(ending)));
      isPossible ||= hasAll || ((call.hasUnknowns || mayBeWanted) && !isAnother);
    }
    isPossible ||= mentions.some(({ firstAsProgram, last }) => {
      const at = firstAsProgram.get(program);
      return at !== undefined && needed.every((text) => (last.get(text) ?? -1) > at);
    });
    return isPossible ? "maybe" : "no";
  };
}
