import { basename, dirname } from "node:path";
import { realPath } from "../system/files.js";
import type { Home } from "../system/home.js";
import { lineage } from "../system/processes.js";
import { isForAnotherHome } from "../system/tokens.js";
import { launchFolderIn } from "../terminals/program.js";

const UUID_LENGTH = 36;

/** What a process's ancestry says about who runs it. */
export type Origin =
  { from: "outside" } | { from: "nowhere" } | { from: "pane"; uuid: string } | { from: "token"; token: string };

/** Looks for the marks that this home gave a pane or a run. The outermost counts, since a child can set its own. */
export function originOf(home: Home, pid: number | undefined): Origin {
  const line = pid === undefined || pid <= 0 ? [] : lineage(pid);
  if (line.length === 0) return { from: "nowhere" };
  // The server may have been started by an agent, which does not make its children that agent's.
  const server = line.findIndex((row) => row.pid === process.pid);
  for (const row of line.slice(0, server < 0 ? undefined : server).reverse()) {
    const pane = launchFolderIn(row);
    if (pane && realPath(dirname(pane)) === realPath(home.run)) {
      return { from: "pane", uuid: basename(pane).slice(0, UUID_LENGTH) };
    }
    const token = row.variable("ORCR_TOKEN");
    if (token && !isForAnotherHome(home, token)) return { from: "token", token };
  }
  return { from: "outside" };
}
