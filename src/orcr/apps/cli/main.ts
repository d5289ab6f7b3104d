import { parseCommandLine } from "../../../command-line/parse.js";
import { VERSION } from "../../../version.js";
import { Client } from "../../client/client.js";
import { EXIT_CODES, errnoOf, errorBody, invalidRequest, OrcrError } from "../../contract/errors.js";
import type { CommandCall, CommandOutcome } from "./command.js";
import { COMMON_OPTIONS } from "./command.js";
import { findCommand } from "./commands.js";
import { note, print, warn } from "./output.js";

const argv = process.argv.slice(2);
let json = argv.includes("--json");
// `orcr --json agent ls` and `orcr help agent ls` mean what they would with the option last.
const leading = argv[0] === "--json" ? ["--json"] : argv[0] === "help" ? ["--help"] : [];
const line = argv.slice(leading.length);

async function withoutCommand(): Promise<CommandOutcome> {
  if (["--version", "-v", "-V", "version"].includes(line[0] ?? "")) {
    return { result: { version: VERSION }, text: VERSION };
  }
  const { commandsUnder, groupHelp, unknownCommand } = await import("./help.js");
  const words = line.filter((word) => !["--help", "-h", "--json"].includes(word));
  if (commandsUnder(words.join(" ")).length === 0) throw invalidRequest(await unknownCommand(words));
  const help = groupHelp(words.join(" "));
  return { result: { help }, text: help };
}

async function run(): Promise<CommandOutcome | undefined> {
  const command = await findCommand(line);
  if (!command) return withoutCommand();
  const { name } = command;
  const { values, args, rest, problem } = parseCommandLine(
    command,
    [...leading, ...line.slice(name.split(" ").length)],
    { common: COMMON_OPTIONS },
  );
  const { json: wantsJson, help: wantsHelp, ...options } = values;
  json = wantsJson === true;
  if (wantsHelp) {
    const help = (await import("../../../command-line/help.js")).commandHelp("orcr", command, COMMON_OPTIONS);
    return { result: { help }, text: help };
  }
  if (problem) throw invalidRequest(`${problem} See: orcr ${name} --help`);
  const client = new Client({ onWarning: warn });
  return command.run({ options: options as CommandCall["options"], args, rest, json, client }).catch(async (error) => {
    throw OrcrError.from((await import("./flag-names.js")).withFlagNames(errorBody(error), command));
  });
}

function report(outcome: CommandOutcome | undefined): void {
  if (outcome && json) print(JSON.stringify({ ok: true, result: outcome.result }));
  else if (outcome?.text !== undefined) print(outcome.text);
  process.exitCode ??= outcome?.exitCode;
}

function reportFailure(thrown: unknown): void {
  const error = errorBody(thrown);
  if (json) print(JSON.stringify({ ok: false, error }));
  else note(`error: ${error.code}${error.details.cause ? ` (${error.details.cause})` : ""}: ${error.message}`);
  process.exitCode = EXIT_CODES[error.code];
}

// The reader of a pipe may leave early, as `head` does.
process.stdout.on("error", (error) => process.exit(errnoOf(error) === "EPIPE" ? 0 : 1));
// Node exits with 0 when nothing is left to wait for, which must not pass for a command's success.
const stranded = new Promise<never>((_, reject) =>
  process.once("beforeExit", () => reject(new Error("The command stopped before it had a result."))),
);
// A module with a top-level await could not be loaded synchronously.
Promise.race([run(), stranded]).then(report).catch(reportFailure);
