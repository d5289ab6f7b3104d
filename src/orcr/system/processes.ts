import { type ProcessId, type ProcessRow, readProcess, readProcesses } from "./process-table.js";
import { sleep } from "./timers.js";

export type { ProcessId } from "./process-table.js";

export interface Tree {
  roots?: readonly ProcessId[];
  /** `NAME=value`, with no spaces. It finds the processes that have left both their parent and their session. */
  marker?: string;
}

const idOf = ({ pid, started }: ProcessId): ProcessId => ({ pid, started });

export function identify(pid: number): ProcessId | undefined {
  const row = readProcess(pid);
  return row && idOf(row);
}

export const isRunning = ({ pid, started }: ProcessId): boolean => readProcess(pid)?.started === started;

/** The process, its parent, and so on. An orphan's line goes on through the leader of its session. */
export function lineage(pid: number): ProcessRow[] {
  const line: ProcessRow[] = [];
  const pids = new Set([pid]);
  for (const next of pids) {
    const row = next > 0 ? readProcess(next) : undefined;
    if (!row) continue;
    line.push(row);
    pids.add(row.parent).add(row.leader);
  }
  return line;
}

/** The roots that still run, every process with the marker, and all that descend from either. Never this process. */
export async function findTree({ roots = [], marker = "" }: Tree): Promise<ProcessId[]> {
  const table = (await readProcesses()).filter((row) => row.pid !== process.pid);
  const [name, value] = marker.split(/=(.*)/);
  const starts = new Map(roots.map((root) => [root.pid, root.started]));
  const tree = new Set(
    table.filter((row) => starts.get(row.pid) === row.started || (name && value && row.variable(name) === value)),
  );
  for (const { pid } of tree) {
    for (const row of table) if (row.parent === pid || row.leader === pid) tree.add(row);
  }
  return [...tree].map(idOf);
}

/** Signals each process whose start time still matches, and gives those that were reached. */
export function signalAll(processes: readonly ProcessId[], signal: NodeJS.Signals): ProcessId[] {
  return processes.filter((target) => {
    try {
      return isRunning(target) && process.kill(target.pid, signal);
    } catch {
      // It has just ended, or now runs as another user.
      return false;
    }
  });
}

/** A process stuck in the kernel cannot be waited for; it dies when it comes back. */
const KILL_PATIENCE_MS = 5000;

export async function killTree(tree: Tree): Promise<void> {
  // Frozen first, so that none can start a child that would be orphaned out of sight.
  const frozen = new Map<number, ProcessId>();
  const deadline = performance.now() + KILL_PATIENCE_MS;
  for (let fresh = true; fresh && performance.now() < deadline; ) {
    const found = await findTree({ ...tree, roots: [...(tree.roots ?? []), ...frozen.values()] });
    const unseen = found.filter(({ pid }) => !frozen.has(pid));
    const stopped = signalAll(unseen, "SIGSTOP");
    for (const target of stopped) frozen.set(target.pid, target);
    fresh = stopped.length > 0;
  }
  const killed = signalAll([...frozen.values()], "SIGKILL");
  while (killed.some(isRunning) && performance.now() < deadline) await sleep(5);
}
