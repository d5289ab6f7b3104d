import { commandHelp, section } from "../../command-line/help.js";
import { HELP_OPTION, parseCommandLine } from "../../command-line/parse.js";
import { VERSION } from "../../version.js";
import { COMMANDS } from "./commands.js";
import { CommandError, print } from "./terminal.js";

const OVERVIEW = [
  "Review what agents can reach, and prove what they did.",
  "Usage: orpc-agent COMMAND [OPTIONS]",
  section(
    "Commands",
    COMMANDS.map(({ name, summary }) => [name, summary]),
  ),
  section(
    "Examples",
    COMMANDS.map(({ examples }) => examples.slice(0, 1)),
  ),
  "Add --help to a command for its options and examples.",
].join("\n\n");

async function show(text: string): Promise<number> {
  await print(text.split("\n"));
  return 0;
}

async function unknownCommand([first, second]: string[]): Promise<string> {
  if (first === undefined) return `Name a command.\n\n${OVERVIEW}`;
  const typed = first === "audit" && second ? `${first} ${second}` : first;
  const { nearestName } = await import("../../core/internal.js");
  return `There is no command "${typed}". Did you mean ${nearestName(
    typed,
    COMMANDS.map(({ name }) => name),
  )}?`;
}

/** Runs the command that the words name, and gives its exit code. */
export async function runProgram(argv: string[]): Promise<number> {
  const words = argv[0] === "help" ? [...argv.slice(1), "--help"] : argv;
  if (words[0] === "--version" || words[0] === "-V") return show(VERSION);
  const command = COMMANDS.find(({ name }) => name.split(" ").every((word, index) => word === words[index]));
  if (!command && (words.includes("--help") || words.includes("-h"))) return show(OVERVIEW);
  if (!command) throw new CommandError(await unknownCommand(words));

  const { name, notes } = command;
  // A script in package.json may set an option that its caller then overrides.
  const {
    values: { help, ...options },
    args: [argument = ""],
    problem,
  } = parseCommandLine(command, words.slice(name.split(" ").length), { lastWins: true });
  if (help) return show(`${commandHelp("orpc-agent", command, HELP_OPTION)}\n\n${notes}`);
  if (problem) throw new CommandError(`${problem} See: orpc-agent ${name} --help`);
  return command.run(argument, options as never);
}
