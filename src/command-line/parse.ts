import type { CommandSyntax, Options } from "./syntax.js";

const { parseArgs } = process.getBuiltinModule("node:util");

export const HELP_OPTION: Options = { help: { short: "h", help: "Show this help" } };

interface ParsedLine {
  args: string[];
  rest: string[];
  values: Record<string, string | string[] | boolean>;
  /** The first thing wrong with the line. It is reported only once `--json` and `--help` are known. */
  problem?: string;
}

function countProblem({ args: expected = [], options = {} }: CommandSyntax, args: string[]): string | undefined {
  const missing = expected.filter((name) => !name.startsWith("["))[args.length];
  if (missing) return `${missing.replace("...", "")} is missing.`;
  const extra = expected.some((name) => name.includes("...")) ? undefined : args[expected.length];
  if (extra === undefined) return undefined;
  const takesPrompt = "prompt" in options && !expected.includes("[PROMPT]");
  const hint = takesPrompt ? "Give the prompt with -p, in quotes." : "Quote a pattern, or text with spaces in it.";
  return `Unexpected argument ${JSON.stringify(extra)}. ${hint}`;
}

/** `common` are the options that all of the program's commands take. With `lastWins`, an option may be given again. */
export function parseCommandLine(
  command: CommandSyntax,
  argv: string[],
  { common = HELP_OPTION, lastWins = false } = {},
): ParsedLine {
  const known = { ...command.options, ...common };
  const options = Object.fromEntries(
    Object.entries(known).map(([name, { value, short }]) => [
      name,
      { type: value ? "string" : "boolean", ...(short && { short }) } as const,
    ]),
  );
  const parsed: ParsedLine = { values: {}, args: [], rest: [] };
  let positionals = parsed.args;

  // Strict mode would refuse a value that starts with a dash, and a prompt may.
  for (const token of parseArgs({ args: argv, options, strict: false, tokens: true }).tokens) {
    if (token.kind === "positional") positionals.push(token.value);
    else if (token.kind === "option-terminator") positionals = command.rest ? parsed.rest : parsed.args;
    else {
      const { name, rawName, value } = token;
      const option = Object.hasOwn(known, name) ? known[name] : undefined;
      const earlier = parsed.values[name];
      if (!option) parsed.problem ??= `Unknown option ${rawName}.`;
      else if (!option.value && value !== undefined) parsed.problem ??= `${rawName} takes no value.`;
      else if (!option.value) parsed.values[name] = true;
      else if (value === undefined) parsed.problem ??= `${rawName} needs a value: ${option.value}.`;
      else if (option.choices?.includes(value) === false)
        parsed.problem ??= `${rawName} takes one of ${option.choices.join(", ")}, not ${JSON.stringify(value)}.`;
      else if (option.multiple) parsed.values[name] = [...(Array.isArray(earlier) ? earlier : []), value];
      else if (earlier !== undefined && !lastWins) parsed.problem ??= `${rawName} is given twice.`;
      else parsed.values[name] = value;
    }
  }
  parsed.problem ??= countProblem(command, parsed.args);
  return parsed;
}
