import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createJiti } from "jiti";
import { optionRules as is } from "../../core/internal.js";
import { CommandError } from "./terminal.js";

/** Runs a TypeScript or JavaScript module. Whatever it prints goes to standard error, then and later. */
async function loadModule(path: string): Promise<unknown> {
  if (!existsSync(path)) throw new CommandError(`${path} does not exist.`);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const file = resolve(path);
  try {
    return await createJiti(file, { fsCache: false, tsconfigPaths: true, interopDefault: false }).import(file);
  } catch (error) {
    const isSelfExplanatory = error instanceof Error && error.name === "ConfigurationError";
    const reason = error instanceof Error ? (isSelfExplanatory ? error.message : error.stack) : String(error);
    throw new CommandError(
      `${path} could not be loaded.\n${reason?.replace(/\n +at .*(node_modules.jiti|node:internal).*/g, "")}`,
    );
  }
}

/** A kind of value, known by its methods, since the module may use another copy of this package. */
export interface Wanted {
  name: string;
  methods: string[];
}

/** The values worth looking at, each with the name that `--export` would give it. */
async function candidatesOf(exported: Record<string, unknown>, exportName: string | undefined) {
  const named = exported[exportName ?? "default"];
  // A function is called only when it is asked for by name.
  const chosen = await (exportName !== undefined && typeof named === "function" ? named() : named);
  const candidates = new Map<unknown, string>([[chosen, exportName ?? "default"]]);
  const holders = [is.isRecord(chosen) ? chosen : {}, exportName === undefined ? exported : {}];
  for (const [name, value] of holders.flatMap(Object.entries)) candidates.set(value, name);
  // A CommonJS module may itself be the value.
  return exportName === undefined && !candidates.has(exported) ? candidates.set(exported, "default") : candidates;
}

/** The one export of the first kind that the module has any of. */
export async function loadExport<T>(path: string, exportName: string | undefined, kinds: Wanted[]): Promise<T> {
  const exported = Object(await loadModule(path));
  const candidates = await candidatesOf(exported, exportName);
  for (const { name, methods } of kinds) {
    const found = [...candidates].filter(([value]) => is.withMethods(...methods)(value, "").length === 0);
    if (found.length > 1) {
      const which = found.map(([, name]) => name).join(", ");
      throw new CommandError(`${path} exports more than one ${name} (${which}). Choose one with --export.`);
    }
    if (found[0]) return found[0][0] as T;
  }
  const wanted = kinds.map(({ name }) => name).join(" or ") + (exportName === undefined ? "" : ` as ${exportName}`);
  const offered = Object.keys(exported).join(", ") || "no exports";
  throw new CommandError(
    `${path} exports no ${wanted} (it has ${offered}). Export one, or name a function that returns one with --export.`,
  );
}
