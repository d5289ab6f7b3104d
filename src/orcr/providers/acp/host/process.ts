import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { HostPlan } from "../plan.js";

/** How long a process's last words may take to arrive. Something that it started may hold its output open for good. */
const DRAIN_MS = 200;

/** The pane's mark makes a process one of the agent's, so that it ends with it. */
export const environmentOf = ({ env, cwd }: HostPlan) => ({ ...env, PWD: cwd, ORCR_PANE: process.env.ORCR_PANE });

/** The exit code, as a shell would give it. */
export async function exitOf(child: ChildProcess): Promise<number> {
  const closed = once(child, "close");
  const [code, signal] = await once(child, "exit");
  await Promise.race([closed, sleep(DRAIN_MS)]);
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}

/** Runs the program with no input and no project, so that it sets itself up and exits. */
export async function rehearse([program = "", ...args]: string[], plan: HostPlan): Promise<void> {
  const env = { ...environmentOf(plan), PWD: "/" };
  // Whatever goes wrong here, the real start will say it better.
  await new Promise((resolve) => execFile(program, args, { cwd: "/", env }, resolve).stdin?.end());
}

export async function startProcess([program = "", ...args]: string[], plan: HostPlan) {
  // In a session of its own it has no terminal, and so cannot type an answer to its own request.
  const child = spawn(program, args, { cwd: plan.cwd, env: environmentOf(plan), detached: true });
  await once(child, "spawn");
  return child;
}
