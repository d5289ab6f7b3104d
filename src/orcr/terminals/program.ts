import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { linesFrom } from "../system/lines.js";
import type { Environment } from "../system/markers.js";
import { type ProcessRow, readProcess } from "../system/process-table.js";
import { findTree, isRunning, killTree, signalAll } from "../system/processes.js";
import { sleep } from "../system/timers.js";
import { launchScript, wrapperScript } from "./pane-scripts.js";
import { type Place, TerminalError } from "./terminal.js";

export interface Program {
  title: string;
  argv: readonly string[];
  cwd: string;
  env: Environment;
}

const MARK = "ORCR_PANE";
const markOf = (dir: string) => encodeURIComponent(dir);
/** The variables by which `endProgram` knows a process for the launch's. */
export const marksOf = (dir: string): Environment => ({ [MARK]: markOf(dir) });
const markerOf = (dir: string) => `${MARK}=${markOf(dir)}`;

/**
 * The file in which a launch's events collect, a line each, whether or not anyone listens. The wrapper writes
 * `start <pid>`, and then `exit <code>` or `lost`.
 */
export const journalOf = (dir: string): string => join(dir, "journal");

export function makeLaunchFolder(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  appendFileSync(journalOf(dir), "", { mode: 0o600 });
}

/** Runs a program in a new pane with exactly `env`, the terminal's own variables, `PWD` and `ORCR_PANE`. */
export async function startProgram({ terminal, id, dir }: Place, { title, argv, cwd, env }: Program): Promise<void> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TerminalError("failed", `The folder ${cwd} does not exist.`);
  }
  makeLaunchFolder(dir);
  const wrapper = join(dir, "pane.sh");
  const own = Object.entries(env).filter(([name]) => name !== MARK && !terminal.paneVariables.includes(name));
  writeFileSync(wrapper, wrapperScript(dir, terminal.paneVariables), { mode: 0o600 });
  writeFileSync(join(dir, "launch.sh"), launchScript(argv, cwd, Object.fromEntries(own)), { mode: 0o600 });
  // The marker is an argument too, since macOS hides the environment of its own shell.
  const marker = markerOf(dir);
  await terminal.open({ id, title, cwd, argv: ["/usr/bin/env", marker, "/bin/sh", wrapper, marker] });
}

function wrapperPid(dir: string): number | undefined {
  for (const { text } of linesFrom(journalOf(dir), 0)) if (text.startsWith("start ")) return Number(text.slice(6));
  return undefined;
}

/** Whether the launch still has its pane. A terminal may bring back a pane of the same name with a shell in it. */
export async function hasPane({ terminal, id, dir }: Place): Promise<boolean> {
  const pid = wrapperPid(dir);
  if (pid === undefined) return (await terminal.list()).includes(id);
  return readProcess(pid)?.variable(MARK) === markOf(dir);
}

/** The `dir` of the launch whose mark a process bears. Anyone can set one, so it need not be well formed. */
export const launchFolderIn = (row: ProcessRow | undefined) => percentDecode(row?.variable(MARK) ?? "") || undefined;

export const launchFolderOf = (pid: number) => launchFolderIn(readProcess(pid));

/** Sends TERM to the whole tree, gives the program `graceMs` to exit, kills what is left and closes the pane. */
export async function endProgram({ terminal, id, dir }: Place, graceMs: number): Promise<void> {
  const marker = markerOf(dir);
  // Taken now, while every child can still be traced to its parent.
  const roots = await findTree({ marker });
  if (graceMs > 0 && signalAll(roots, "SIGTERM").length > 0) {
    let offset = 0;
    let ended = false;
    for (const deadline = performance.now() + graceMs; !ended && performance.now() < deadline; await sleep(10)) {
      ended = !roots.some(isRunning);
      for (const { text, end } of linesFrom(journalOf(dir), offset)) {
        ended ||= /^(exit \d+|lost)$/.test(text);
        offset = end;
      }
    }
  }
  rmSync(join(dir, "launch.sh"), { force: true });
  await killTree({ roots, marker });
  await terminal.close(id);
}
