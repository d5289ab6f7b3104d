// The processes that take a program into the sandbox share its output, so the host meets no end of it when the program
// closes it. Linux shows who still holds it.
import { readdirSync, readlinkSync } from "node:fs";
import { attempt } from "../../../permissions/sandbox/disk.js";
import { readProcess } from "../../../system/process-table.js";
import { findTree, identify, isRunning, type ProcessId } from "../../../system/processes.js";

const LOOK_MS = 1000;
/** On the command line of each of those processes, and not on the program's. */
const WAY_IN = "orcr-way-in";

export const marked = (argv: string[]): string[] => ["/bin/sh", "-c", 'exec "$@"', WAY_IN, ...argv];

const fileAt = (pid: number, fd: string) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`));

/** A process that does not show its files may hold any. */
const mayHold = (pid: number, file: string) =>
  attempt(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) => fileAt(pid, fd) === file) ?? true;

/** Gives a way to wait for a reply, which calls `onClosed` if none can come. `pid` is the outermost process. */
export function watchOutput(pid: number, onClosed: () => void) {
  /** While the same process holds the output, no other is looked at. */
  let holder: ProcessId | undefined;

  async function isClosed(): Promise<boolean> {
    const output = fileAt(pid, "1");
    const root = output && identify(pid);
    if (!root || (holder && isRunning(holder) && mayHold(holder.pid, output))) return false;
    const tree = await findTree({ roots: [root] });
    const inside = tree.filter(({ pid }) => readProcess(pid)?.argv().includes(WAY_IN) === false);
    holder = inside.find(({ pid }) => mayHold(pid, output));
    return inside.length > 0 && !holder;
  }

  return <Reply>(reply: Promise<Reply>): Promise<Reply> => {
    const timer = setInterval(async () => (await isClosed()) && onClosed(), LOOK_MS);
    return reply.finally(() => clearInterval(timer));
  };
}
