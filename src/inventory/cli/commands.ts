// The commands. What each needs is loaded only when it runs.
import type { CommandSyntax, Options, Values } from "../../command-line/syntax.js";
import type { ExportCommandOptions } from "./audit.js";

export interface InventoryCommand<O extends Options = Options> extends CommandSyntax<O> {
  /** Said in its help, after the summary. */
  notes: string;
  /** Gives the exit code. */
  run(argument: string, options: Values<O>): Promise<number>;
}

const command = <const O extends Options>(definition: InventoryCommand<O>) => definition as unknown as InventoryCommand;
const capabilities = () => import("./capabilities.js");
const audit = () => import("./audit.js");

const SNAPSHOT_FILE = "capabilities.snapshot.json";
const MODULE = "MODULE is a TypeScript or JavaScript file that exports a runtime or a registry. It is run.";
const STORE = "STORE is a SQLite file, a postgres:// URL, or a module that exports a store.";
const EXPORT = { export: { value: "NAME", help: "The module's export to use; a function is called" } } as const;
const SNAPSHOT = { snapshot: { value: "FILE", help: `The snapshot (default: ${SNAPSHOT_FILE})` } } as const;
const FORMAT = { format: { value: "FORMAT", choices: ["text", "json"], help: "text (the default) or json" } } as const;

export const COMMANDS = [
  command({
    name: "inspect",
    summary: "List the capabilities, their surfaces and gates, and what is left out",
    notes: MODULE,
    args: ["MODULE"],
    options: { ...EXPORT, ...FORMAT },
    examples: ["orpc-agent inspect src/agent.ts", "orpc-agent inspect src/app.ts --export createRuntime --format json"],
    run: async (module, options) => (await capabilities()).inspect(module, { format: "text", ...options }),
  }),
  command({
    name: "snapshot",
    summary: "Write down what agents can reach, for review and for check",
    notes: MODULE,
    args: ["MODULE"],
    options: { ...EXPORT, ...SNAPSHOT },
    examples: ["orpc-agent snapshot src/agent.ts", "orpc-agent snapshot src/agent.ts --snapshot review/agent.json"],
    run: async (module, options) => (await capabilities()).snapshot(module, { snapshot: SNAPSHOT_FILE, ...options }),
  }),
  command({
    name: "check",
    summary: "Compare with the snapshot, marking each change as widening, narrowing or neutral",
    notes: `${MODULE}\nExits 0 if no change fails, 1 if one does, and 2 on an error.`,
    args: ["MODULE"],
    options: {
      ...EXPORT,
      ...SNAPSHOT,
      "fail-on": { value: "CHANGES", choices: ["any", "widening"], help: "any (the default) or widening" },
      format: { value: "FORMAT", choices: ["text", "json", "github"], help: "text (the default), json or github" },
    },
    examples: ["orpc-agent check src/agent.ts", "orpc-agent check src/agent.ts --fail-on widening --format github"],
    run: async (module, { "fail-on": failOn = "any", ...options }) =>
      (await capabilities()).check(
        module,
        { snapshot: SNAPSHOT_FILE, format: "text", failOn, ...options },
        !options.snapshot,
      ),
  }),
  command({
    name: "audit verify",
    summary: "Name any row of the audit trail that was altered, removed or reordered",
    notes: `${STORE}\nExits 0 if the trail is whole, 1 if it is not, and 2 on an error.`,
    args: ["STORE"],
    options: {
      ...EXPORT,
      heads: { value: "FILE", help: "Heads saved earlier, which catch a cut-off tail or a rewritten chain" },
      "save-heads": { value: "FILE", help: "Save the heads, if the trail is whole" },
      ...FORMAT,
    },
    examples: [
      "orpc-agent audit verify agent.db",
      'orpc-agent audit verify "$DATABASE_URL" --heads heads.json --save-heads heads.json',
    ],
    run: async (store, { "save-heads": saveHeads, ...options }) =>
      (await audit()).verify(store, { format: "text", saveHeads, ...options }),
  }),
  command({
    name: "audit export",
    summary: "Print audit events as JSON Lines, oldest first",
    notes: STORE,
    args: ["STORE"],
    options: {
      ...EXPORT,
      out: { value: "FILE", help: "Write to a new file" },
      from: { value: "TIME", help: "From this date or time, inclusive" },
      to: { value: "TIME", help: "Up to this date or time, exclusive" },
      type: { value: "TYPES", multiple: true, help: "Only these event types; repeat it, or use commas" },
      actor: { value: "ID", help: "Only this actor's events" },
      tenant: { value: "NAME", help: "Only this tenant's" },
      capability: { value: "ID", help: "Only this capability's" },
      surface: { value: "SURFACE", help: "Only this surface's" },
      execution: { value: "ID", help: "Only this execution's" },
      correlation: { value: "ID", help: "Only those with this correlation id" },
      approval: { value: "ID", help: "Only those that name this approval" },
    },
    examples: [
      "orpc-agent audit export agent.db --from 2026-03-01 --to 2026-04-01 --out march.jsonl",
      'orpc-agent audit export "$DATABASE_URL" --type capability.denied --actor customer_1',
    ],
    // The store checks each filter.
    run: async (store, options) =>
      (await audit()).exportEvents(store, {
        ...options,
        type: options.type?.flatMap((types) => types.split(",").map((type) => type.trim())),
      } as ExportCommandOptions),
  }),
];
