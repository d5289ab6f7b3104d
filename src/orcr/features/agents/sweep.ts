import { readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "../../contract/errors.js";
import { envFile } from "../../system/env-files.js";
import type { Agents } from "./agents.js";

/** Removes the panes and private files that belong to no agent, as a server that died mid-step can leave. */
export async function sweep({ home, roster, terminals, log }: Agents): Promise<void> {
  const panes = roster.slotHolders().flatMap(({ pane }) => pane ?? []);
  const kept = new Set(panes.map(({ id }) => id));
  for (const name of new Set([terminals.chosen, ...panes.map(({ terminal }) => terminal)])) {
    try {
      const terminal = terminals.get(name);
      for (const id of await terminal.list()) if (!kept.has(id)) await terminal.close(id);
    } catch (error) {
      log.warn(`The panes of ${name} could not be checked: ${messageOf(error)}`);
    }
  }

  for (const { uuid } of roster.active()) kept.add(basename(envFile(home, uuid)));
  for (const name of readdirSync(home.run)) {
    if (!kept.has(name)) rmSync(join(home.run, name), { recursive: true, force: true });
  }
}
