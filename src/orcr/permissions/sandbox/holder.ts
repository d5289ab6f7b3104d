// An agent's commands share a network and a list of processes, so that one can reach or end a server that another
// started. A sleeping shell holds those namespaces open, from the agent's first command to its end. Linux only.
import { spawn } from "node:child_process";
import { readlinkSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { identify, isRunning, type ProcessId, signalAll } from "../../system/processes.js";
import { attempt, entriesIn, jsonAt, publishFile, textAt } from "./disk.js";
import { filesOf, type Policy } from "./policy.js";

// As process 1 it cannot be signalled from inside, and its `wait` collects orphans. It must not outlive a killed server:
// it ends with the process that started it, or, if it is an agent's, within a minute of its folder's removal.
const READY = "echo; exec >&- 2>&-";
const HOLD_FOR_STARTER = `${READY}; read -r _ <&4 & wait`;
const HOLD_FOR_AGENT = `${READY} 4<&-; while [ -e "$0" ]; do sleep 60 & wait; done`;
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
  const hold = policy.lifetime ? HOLD_FOR_AGENT : HOLD_FOR_STARTER;
  const [program = "", ...args] = [...holding(policy), "--info-fd", "3", "/bin/sh", "-c", hold, policy.dir];
  const env = { ...policy.marks, PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const child = spawn(program, args, {
    cwd: "/",
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
  });
  const [, output, errors, info, tie] = child.stdio as unknown as Socket[];
  tie?.on("error", () => {});
  let complaint = "";
  errors?.on("data", (chunk) => (complaint += chunk));
  const ready = new Promise<void>((resolve, reject) => {
    child.once("error", reject);
    output?.once("data", () => resolve());
    child.once("close", () => reject(new Error(complaint.trim() || "The sandbox could not be started.")));
  });
  const [report] = await Promise.all([text(info as Socket), ready]);
  // Bubblewrap's own process has done its work, and would only take memory.
  child.kill("SIGKILL");
  tie?.unref();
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
  const mountsOf = (pid: string) => attempt(() => readlinkSync(`${proc}/${pid}/ns/mnt`));
  const isLiving = (pid: string) => !/\) Z [^)]*$/.test(textAt(`${proc}/${pid}/stat`) ?? ") Z ");
  // Each command has mounts of its own, which tells its processes from the holder's.
  return (holder ? entriesIn(proc) : []).some(
    ({ name }) => /^\d/.test(name) && mountsOf(name) !== mountsOf("1") && isLiving(name),
  );
}

/** The kernel then ends every process in the sandbox. */
export function endHolder(dir: string): ProcessId[] {
  const holder = holderOf(dir);
  return signalAll(holder ? [holder] : [], "SIGKILL");
}
