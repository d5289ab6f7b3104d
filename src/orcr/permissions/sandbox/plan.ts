// Works out how to enter a sandbox now, and takes that back when its commands have ended.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { identify, type ProcessId } from "../../system/processes.js";
import { bubblewrap } from "./bubblewrap.js";
import { entriesIn, entryAt, replaceFile, textAt } from "./disk.js";
import { controlsToGuard, inspectGuards, lowerGuards, raiseGuards } from "./guards.js";
import { ensureHolder, hasProcesses } from "./holder.js";
import { localPorts } from "./hosts.js";
import { layOut } from "./layout.js";
import { proxyPortOf } from "./network.js";
import { filesOf, listedHosts, type Policy } from "./policy.js";
import { OPEN_PLAN, planScript } from "./scripts.js";
import { SANDBOX_EXEC, seatbeltProfile } from "./seatbelt.js";
import { variablesFor } from "./variables.js";

export const holderFor = async (policy: Policy): Promise<ProcessId | undefined> =>
  process.platform === "linux" && policy.mode !== "bypass" ? ensureHolder(policy) : undefined;

function makePlan(policy: Policy, holder: ProcessId | undefined): string {
  const { dir, mode } = policy;
  const files = filesOf(dir);
  inspectGuards(policy);
  const found = controlsToGuard(policy);
  const layout = layOut(policy, found);
  if (layout.changes.length === 0) return OPEN_PLAN;
  const exclude = raiseGuards(policy, layout, found);
  const variables = mode === "bypass" ? {} : variablesFor(policy, layout, proxyPortOf(dir));
  if (process.platform === "darwin") {
    const reachable = {
      ports: [proxyPortOf(dir), ...localPorts(listedHosts(policy))],
      sockets: [files.tmp, files.door],
    };
    return planScript([SANDBOX_EXEC, "-p", seatbeltProfile(layout, reachable)], variables);
  }
  const { argv, options } = bubblewrap(policy, layout, holder, exclude);
  replaceFile(`${files.plan}.options`, options.map((option) => `${option}\0`).join(""));
  return planScript(argv, variables, `${files.plan}.options`);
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
  inspectGuards(policy);
  if (countCommands(dir).running > 0) return false;
  rmSync(plan, { force: true });
  // A command may have signed in, and read the plan, in between.
  if (countCommands(dir).running > 0 || hasProcesses(dir)) return false;
  lowerGuards(dir);
  return true;
}
