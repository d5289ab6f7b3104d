// Whether a command line runs what a deny rule names. The line is indexed once, however many rules ask.
import { type CommandLine, type Invocation, isOption, namesIn, optionsIn, programOf } from "./invocations.js";

/** `maybe` is all that cannot be ruled out. */
export type CommandMatch = "yes" | "maybe" | "no";

/** None of these runs its arguments. */
const INERT = namesIn("echo printf cat grep ls cd pwd head tail wc which test [ true false mkdir touch");
const INERT_GIT = namesIn("add branch checkout commit diff log show stash status switch tag");
const SUBCOMMAND = /^\w[\w-]*$/;

const isInert = ({ program, args }: Invocation) =>
  INERT.has(program) || (program === "git" && INERT_GIT.has(args[0]?.text ?? ""));

function indexArguments({ args, openEnded }: Invocation) {
  const texts = args.map(({ text }) => text);
  const [first] = args;
  return {
    operands: texts.filter((text) => !isOption(text)),
    present: new Set([...texts, ...optionsIn(texts)]),
    subcommand: first && !first.expands && SUBCOMMAND.test(first.text) ? first.text : undefined,
    hasUnknowns: openEnded || args.some(({ expands }) => expands),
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
      isPossible ||= hasAll || (call.hasUnknowns && !isAnother);
    }
    isPossible ||= mentions.some(({ firstAsProgram, last }) => {
      const at = firstAsProgram.get(program);
      return at !== undefined && needed.every((text) => (last.get(text) ?? -1) > at);
    });
    return isPossible ? "maybe" : "no";
  };
}
