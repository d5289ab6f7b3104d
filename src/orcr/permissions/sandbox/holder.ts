// An agent's commands share a network and a list of processes, so that one can reach or end a server that another
// started. A sleeping shell holds those namespaces open, from the agent's first command to its end. Linux only.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { identify, isRunning, type ProcessId, signalAll } from "../../system/processes.js";
import { entriesIn, jsonAt, publishFile, textAt } from "./disk.js";
import { filesOf, type Policy } from "./policy.js";

/** As process 1 it cannot be signalled from inside, and its `wait` collects orphans. */
const HOLD = "echo; exec >&- 2>&-; while :; do sleep 2147483647 & wait; done";
const NAMESPACES = ["--unshare-user", "--unshare-net", "--unshare-pid", "--unshare-ipc"];

export function holderOf(dir: string): ProcessId | undefined {
  const holder = jsonAt<ProcessId>(filesOf(dir).holder);
  return holder && isRunning(holder) ? holder : undefined;
}

/** The start of a command line that runs a program among the holder's namespaces. `kinds` are `nsenter`'s flags. */
export const joining = ({ programs }: Pick<Policy, "programs">, pid: number | string, ...kinds: string[]): string[] => [
  programs.nsenter ?? "nsenter",
  ...["--target", String(pid), "--preserve-credentials", "--user", ...kinds],
];

export const holding = ({ programs }: Pick<Policy, "programs">): string[] => [
  programs.bwrap ?? "bwrap",
  ...["--dev-bind", "/", "/", "--proc", "/proc", ...NAMESPACES, "--as-pid-1"],
];

export async function ensureHolder(policy: Policy): Promise<ProcessId> {
  const running = holderOf(policy.dir);
  if (running) return running;
  const file = filesOf(policy.dir).holder;
  rmSync(file, { force: true });
  const [program = "", ...args] = [...holding(policy), "--info-fd", "3", "/bin/sh", "-c", HOLD];
  const env = { ...policy.marks, PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const child = spawn(program, args, { cwd: "/", env, detached: true, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  child.unref();
  const [, output, errors, info] = child.stdio as Readable[];
  let complaint = "";
  errors?.on("data", (chunk) => (complaint += chunk));
  const ready = new Promise<void>((resolve, reject) => {
    child.once("error", reject);
    output?.once("data", () => resolve());
    child.once("close", () => reject(new Error(complaint.trim() || "The sandbox could not be started.")));
  });
  const [report] = await Promise.all([text(info as Readable), ready]);
  // Bubblewrap's own process has done its work, and would only take memory.
  child.kill("SIGKILL");
  for (const stream of [output, errors]) stream?.destroy();
  const holder = identify(JSON.parse(report)["child-pid"]);
  if (!holder) throw new Error("The sandbox ended as it started.");
  if (publishFile(file, JSON.stringify(holder))) return holder;
  // Another process started one at the same moment.
  signalAll([holder], "SIGKILL");
  return ensureHolder(policy);
}

/** Whether a command has left anything running. */
export function hasProcesses(dir: string): boolean {
  const holder = holderOf(dir);
  const proc = `/proc/${holder?.pid}/root/proc`;
  const living = (holder ? entriesIn(proc) : []).filter(
    ({ name }) => /^\d/.test(name) && !/\) Z [^)]*$/.test(textAt(`${proc}/${name}/stat`) ?? ") Z "),
  );
  // The holder and its sleep are always there.
  return living.length > 2;
}

/** The kernel then ends every process in the sandbox. */
export function endHolder(dir: string): ProcessId[] {
  const holder = holderOf(dir);
  return signalAll(holder ? [holder] : [], "SIGKILL");
}
