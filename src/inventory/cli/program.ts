// The commands and their help. What each needs is loaded only when it runs.
import { Command, Option } from "commander";
import { VERSION } from "../../version.js";

const capabilities = () => import("./capabilities.js");
const audit = () => import("./audit.js");

const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  orpc-agent ${line}`).join("\n")}`;
const format = (...more: string[]) =>
  new Option("--format <format>", "how to print the result").choices(["text", "json", ...more]).default("text");
const exportOption = () => new Option("--export <name>", "the module's export to use; a function is called");
const snapshotOption = () => new Option("--snapshot <file>", "the snapshot").default("capabilities.snapshot.json");

const moduleCommand = (parent: Command, name: string) =>
  parent
    .command(name)
    .argument("<module>", "a TypeScript or JavaScript file that exports a runtime or a registry; it is run")
    .addOption(exportOption());

const storeCommand = (parent: Command, name: string) =>
  parent
    .command(name)
    .argument("<store>", "a SQLite file, a postgres:// URL, or a module that exports a store")
    .addOption(exportOption());

function addCapabilityCommands(program: Command, finish: (code: number) => void): void {
  moduleCommand(program, "inspect")
    .description("list the capabilities, their surfaces and gates, and what is left out")
    .addOption(format())
    .addHelpText("after", examples("inspect src/agent.ts", "inspect src/app.ts --export createRuntime --format json"))
    .action(async (module, options) => finish(await (await capabilities()).inspect(module, options)));

  moduleCommand(program, "snapshot")
    .description("write down what agents can reach, for review and for check")
    .addOption(snapshotOption())
    .addHelpText("after", examples("snapshot src/agent.ts", "snapshot src/agent.ts --snapshot review/agent.json"))
    .action(async (module, options) => finish(await (await capabilities()).snapshot(module, options)));

  moduleCommand(program, "check")
    .description("compare with the snapshot, marking each change as widening, narrowing or neutral")
    .addOption(snapshotOption())
    .addOption(new Option("--fail-on <changes>", "which changes fail").choices(["any", "widening"]).default("any"))
    .addOption(format("github"))
    .addHelpText("after", "\nExits 0 if no change fails, 1 if one does, and 2 on an error.")
    .addHelpText("after", examples("check src/agent.ts", "check src/agent.ts --fail-on widening --format github"))
    .action(async (module, options, command: Command) => {
      const isDefaultPath = command.getOptionValueSource("snapshot") === "default";
      finish(await (await capabilities()).check(module, options, isDefaultPath));
    });
}

function addAuditCommands(parent: Command, finish: (code: number) => void): void {
  storeCommand(parent, "verify")
    .description("name any row of the audit trail that was altered, removed or reordered")
    .option("--heads <file>", "heads saved earlier, which catch a cut-off tail or a rewritten chain")
    .option("--save-heads <file>", "save the heads, if the trail is whole")
    .addOption(format())
    .addHelpText("after", "\nExits 0 if the trail is whole, 1 if it is not, and 2 on an error.")
    .addHelpText(
      "after",
      examples("audit verify agent.db", 'audit verify "$DATABASE_URL" --heads heads.json --save-heads heads.json'),
    )
    .action(async (store, options) => finish(await (await audit()).verify(store, options)));

  const more = (types: string, earlier: string[] = []) => [...earlier, ...types.split(",").map((type) => type.trim())];
  storeCommand(parent, "export")
    .description("print audit events as JSON Lines, oldest first")
    .option("--out <file>", "write to a new file")
    .option("--from <time>", "from this date or time, inclusive")
    .option("--to <time>", "up to this date or time, exclusive")
    .option("--type <types>", "only these event types; repeat it, or use commas", more)
    .option("--actor <id>", "only this actor's events")
    .option("--tenant <name>", "only this tenant's events")
    .option("--capability <id>", "only this capability's")
    .option("--surface <surface>", "only this surface's")
    .option("--execution <id>", "only this execution's")
    .option("--correlation <id>", "only those with this correlation id")
    .option("--approval <id>", "only those that name this approval")
    .addHelpText(
      "after",
      examples(
        "audit export agent.db --from 2026-03-01 --to 2026-04-01 --out march.jsonl",
        'audit export "$DATABASE_URL" --type capability.denied --actor customer_1',
      ),
    )
    .action(async (store, options) => finish(await (await audit()).exportEvents(store, options)));
}

/** `finish` is given the exit code of the command that ran. */
export function createProgram(finish: (code: number) => void): Command {
  const program = new Command("orpc-agent")
    .description("Review what agents can reach, and prove what they did.")
    .version(VERSION)
    .showHelpAfterError("Add --help for usage and examples.")
    .exitOverride()
    .addHelpText(
      "after",
      examples("snapshot src/agent.ts", "check src/agent.ts --fail-on widening", "audit verify agent.db"),
    );
  addCapabilityCommands(program, finish);
  addAuditCommands(program.command("audit").description("verify or export a store's audit trail"), finish);
  return program;
}
