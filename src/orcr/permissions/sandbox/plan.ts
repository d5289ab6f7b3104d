// Works out how to enter a sandbox now, and takes that back when its commands have ended.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { identify, type ProcessId } from "../../system/processes.js";
import { bubblewrap } from "./bubblewrap.js";
import { withheldNames } from "./credentials.js";
import { entriesIn, entryAt, replaceFile, textAt } from "./disk.js";
import { controlsToGuard, inspectGuards, lowerGuards, raiseGuards, watchSettings } from "./guards.js";
import { HISTORY_VARIABLES, hideHistory, historyMounts, restoreCheckouts } from "./history.js";
import { ensureHolder, hasProcesses } from "./holder.js";
import { layOut } from "./layout.js";
import { proxyPortOf } from "./network.js";
import { stopWatching } from "./new-settings.js";
import { filesOf, type Policy } from "./policy.js";
import { openLocalPorts } from "./reach.js";
import { findRepository } from "./repository.js";
import { OPEN_PLAN, planScript } from "./scripts.js";
import { SANDBOX_EXEC, seatbeltProfile } from "./seatbelt.js";
import { syncStash } from "./stash.js";
import { variablesFor } from "./variables.js";
import { hasWorktreeView, worktreeView } from "./worktree-view.js";

/** The slow part of a plan, which can be waited for. Gives the holder of the namespaces, if there is to be one. */
export async function groundworkFor(policy: Policy): Promise<ProcessId | undefined> {
  await hideHistory(policy);
  return process.platform === "linux" && policy.mode !== "bypass" ? ensureHolder(policy) : undefined;
}

/** Brings the real repository into line with what commands did in their view of it. */
export function settleRepository(policy: Policy): void {
  const repository = findRepository(policy.folders[0] ?? "/");
  if (!repository) return;
  restoreCheckouts(policy, repository);
  if (hasWorktreeView(policy, repository)) syncStash(policy.dir, repository);
}

function makePlan(policy: Policy, holder: ProcessId | undefined): string {
  const { dir, mode } = policy;
  const files = filesOf(dir);
  const unguarded = inspectGuards(policy);
  const found = controlsToGuard(policy);
  const layout = layOut(policy, found);
  const hidesHistory = historyMounts(policy, layout.repository).length > 0;
  if (layout.changes.length === 0 && !hidesHistory) return OPEN_PLAN;
  const { repository } = layout;
  if (repository && hasWorktreeView(policy, repository) && !entryAt(files.plan)) syncStash(dir, repository);
  const covers = [...raiseGuards(policy, layout, found), ...worktreeView(policy, layout)];
  watchSettings(policy, unguarded);
  const variables = {
    ...(mode !== "bypass" && variablesFor(policy, layout, proxyPortOf(dir))),
    ...(hidesHistory && HISTORY_VARIABLES),
  };
  const withheld = withheldNames(policy).flatMap((name) => ["-u", name]);
  const start = withheld.length > 0 ? ["/usr/bin/env", ...withheld] : [];
  if (process.platform === "darwin") {
    const reachable = {
      ports: [proxyPortOf(dir), ...openLocalPorts(policy)],
      sockets: [files.tmp, files.door],
    };
    return planScript([...start, SANDBOX_EXEC, "-p", seatbeltProfile(layout, reachable)], variables);
  }
  const { argv, options, sockets, root } = bubblewrap(policy, layout, holder, covers);
  replaceFile(`${files.plan}.options`, options.map((option) => `${option}\0`).join(""));
  return planScript([...start, ...argv], variables, { options: `${files.plan}.options`, sockets, root });
}

export const writePlan = (policy: Policy, holder: ProcessId | undefined): void =>
  replaceFile(filesOf(policy.dir).plan, makePlan(policy, holder));

/** Forgets the commands that have ended, and says how many those were and how many remain. */
export function countCommands(dir: string): { ended: number; running: number } {
  const { running } = filesOf(dir);
  const all = entriesIn(running).filter(({ name }) => /^\d+$/.test(name));
  const ended = all.filter(({ name }) => textAt(join(running, name))?.includes("ended") || !identify(Number(name)));
  for (const { name } of ended)
    for (const file of [name, `${name}.errors`]) rmSync(join(running, file), { force: true });
  return { ended: ended.length, running: all.length - ended.length };
}

/** Lowers the guards if nothing runs in the sandbox, and says whether that is so. */
export function withdrawPlan(policy: Policy): boolean {
  const { dir } = policy;
  const { plan, held } = filesOf(dir);
  if (!entryAt(plan) && !entryAt(held)) return true;
  // Asked first, so that no process can write after the inspection and end before the question.
  const isRunning = countCommands(dir).running > 0;
  const isLingering = hasProcesses(dir);
  inspectGuards(policy);
  if (isRunning) return false;
  rmSync(plan, { force: true });
  // A command may have signed in, and read the plan, in between.
  if (countCommands(dir).running > 0) return false;
  settleRepository(policy);
  if (isLingering) return false;
  stopWatching(dir);
  lowerGuards(dir);
  return true;
}
