import { CATALOGUE } from "./catalogue.js";
import type { Command } from "./command.js";

// Loading synchronously is quicker by some milliseconds. Node 22.0 to 22.11 cannot.
const load = process.features.require_module
  ? process.getBuiltinModule("node:module").createRequire(import.meta.url)
  : (file: string) => import(file);

/** The command whose name the words start with. */
export async function findCommand(words: string[]): Promise<Command | undefined> {
  const [, found] =
    Object.entries(CATALOGUE).find(([name]) => name.split(" ").every((word, i) => word === words[i])) ?? [];
  return found && (await load(`./commands/${found.file}`))[found.exported];
}
