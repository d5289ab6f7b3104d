// `inspect`, `snapshot` and `check`. Each gives the exit code.
import type { AgentRuntime, CapabilityRegistry } from "../../core/index.js";
import { declaredJsonSchema, optionRules as is } from "../../core/internal.js";
import { type Change, compareSnapshots } from "../drift/compare.js";
import { type DriftSnapshot, SNAPSHOT_VERSION, takeSnapshot } from "../snapshot.js";
import { snapshotRule } from "../snapshot-rule.js";
import { CHECK_REPORTS } from "./check-report.js";
import { inspectReport } from "./inspect-report.js";
import { assertReplaceable, readJsonFile, writeJsonFile } from "./json-file.js";
import { loadExport } from "./load.js";
import { CommandError, counted, jsonLines, print, warn } from "./terminal.js";

interface ModuleOptions {
  export?: string;
}

type RuntimeOrRegistry = AgentRuntime | CapabilityRegistry;

const load = (module: string, options: ModuleOptions) =>
  loadExport<RuntimeOrRegistry>(module, options.export, [
    { name: "runtime", methods: ["invoke", "describe", "inspect"] },
    { name: "registry", methods: ["ids", "capabilities", "inspect"] },
  ]);

/** The tools that no model could call. Building any tool set would throw for them. */
function uncallableTools(source: RuntimeOrRegistry): string[] {
  return ("registry" in source ? source.registry : source).capabilities().flatMap(({ id, meta, inputSchema }) => {
    const reason = (meta.expose.aiSdk || meta.expose.mcp) && inputSchema && declaredJsonSchema(inputSchema).unsendable;
    return reason ? [`error: ${id} is exposed to models, but ${reason}. Make it optional, or do not expose it.`] : [];
  });
}

function snapshotOf(source: RuntimeOrRegistry): DriftSnapshot {
  const snapshot = takeSnapshot(source);
  for (const entry of snapshot.capabilities) {
    for (const side of ["input", "output"] as const) {
      if (entry[side] !== "opaque") continue;
      warn(`warning: the ${side} of ${entry.id} has no JSON Schema, so a change to it cannot be seen.`);
    }
  }
  return snapshot;
}

export async function inspect(module: string, options: ModuleOptions & { format: "text" | "json" }): Promise<number> {
  const snapshot = snapshotOf(await load(module, options));
  await print(options.format === "json" ? jsonLines(snapshot) : inspectReport(snapshot));
  return 0;
}

export async function snapshot(module: string, options: ModuleOptions & { snapshot: string }): Promise<number> {
  assertReplaceable(options.snapshot, "a snapshot", /"capabilities"\s*:\s*\[/);
  const taken = snapshotOf(await load(module, options));
  writeJsonFile(options.snapshot, taken);
  await print([`Wrote ${counted(taken.capabilities.length, "capability", "capabilities")} to ${options.snapshot}.`]);
  return 0;
}

function readSnapshot(path: string, remedy: string): DriftSnapshot {
  const saved = readJsonFile(path, `Make it with: ${remedy}`);
  if (is.isRecord(saved) && Number(saved.version) > SNAPSHOT_VERSION) {
    throw new CommandError(`${path} is a version ${saved.version} snapshot, from a later release. Upgrade orpc-agent.`);
  }
  is.assertValid(`snapshot ${path}`, saved, snapshotRule);
  return saved as DriftSnapshot;
}

const shellWord = (word: string) => (/^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export interface CheckOptions extends ModuleOptions {
  snapshot: string;
  failOn: "any" | "widening";
  format: keyof typeof CHECK_REPORTS;
}

export async function check(module: string, options: CheckOptions, isDefaultPath: boolean): Promise<number> {
  const { snapshot: snapshotPath, failOn, format } = options;
  const flags = [options.export ? ["--export", options.export] : [], isDefaultPath ? [] : ["--snapshot", snapshotPath]];
  const remedy = ["orpc-agent", "snapshot", module, ...flags.flat()].map(shellWord).join(" ");
  const saved = readSnapshot(snapshotPath, remedy);
  const source = await load(module, options);
  const changes = compareSnapshots(saved, snapshotOf(source));
  const fails = ({ effect }: Change) => failOn === "any" || effect === "widening";
  await print(CHECK_REPORTS[format]({ snapshotPath, remedy, changes, fails }));
  const uncallable = uncallableTools(source);
  for (const problem of uncallable) warn(problem);
  return changes.some(fails) || uncallable.length > 0 ? 1 : 0;
}
