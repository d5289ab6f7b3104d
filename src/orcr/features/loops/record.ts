import { join } from "node:path";
import type { Caller } from "../../contract/caller.js";
import { isoTime } from "../../contract/duration.js";
import type { LoopEndReason, LoopStatus, OverlapMode, RunStatus } from "../../contract/loop.js";
import type { Loop, LoopRun } from "../../contract/schemas/loop.js";
import type { Home } from "../../system/home.js";
import type { ProcessId } from "../../system/processes.js";
import type { Schedule } from "./schedule.js";

/** All that is stored about a loop, as JSON. Times are epoch ms. */
export interface LoopRecord {
  uuid: string;
  name: string;
  schedule: Schedule;
  argv: string[];
  cwd: string;
  maxConcurrency: number;
  overlap: OverlapMode;
  timeout?: string;
  /** The agent or run that made it, whose bounds its runs keep. */
  creator?: Caller;
  status: LoopStatus;
  /** Kept while it is paused, so that a resume can tell a one-off that has fired from one that was missed. */
  nextFireAt?: number;
  lastRun?: Loop["last_run"];
  endReason?: LoopEndReason;
  createdAt: number;
  endedAt?: number;
}

/** How a run's program ended. */
export interface RunOutcome {
  code?: number;
  signal?: string;
  error?: string;
  at: number;
}

export interface RunRecord {
  id: string;
  /** The loop's UUID. */
  loop: string;
  name: string;
  status: RunStatus;
  trigger: LoopRun["trigger"];
  /** Its supervisor: the process that holds its output and exit status. The run's program is its child. */
  keeper?: ProcessId;
  tokenHash?: string;
  /** Set once it is asked to stop: how it will end, and when its grace is over. */
  stop?: { as: "stopped" | "timeout"; killAt: number };
  outcome?: RunOutcome;
  dueAt: number;
  startedAt?: number;
  endedAt?: number;
}

/** Pending, running or stopping. */
export const isOpen = (run: RunRecord) => run.endedAt === undefined;
export const pathOf = ({ name, id }: RunRecord) => `${name}/${id}`;

// These are outside `data`, where agents may write.
export const loopFolder = (home: Home, uuid: string) => join(home.root, "loops", uuid);
export const loopEnvFile = (home: Home, uuid: string) => join(loopFolder(home, uuid), "env");
export const runFolder = (home: Home, { loop, id }: Pick<RunRecord, "loop" | "id">) => join(loopFolder(home, loop), id);
export const loopDataDir = (home: Home, name: string) => join(home.data, name);

const maybeTime = (time: number | undefined) => (time === undefined ? null : isoTime(time));

export const loopView = (home: Home, loop: LoopRecord): Loop => ({
  uuid: loop.uuid,
  name: loop.name,
  status: loop.status,
  cron: loop.schedule.cron ?? null,
  once_at: maybeTime(loop.schedule.onceAt),
  tz: loop.schedule.tz,
  next_fire_at: loop.status === "active" ? maybeTime(loop.nextFireAt) : null,
  argv: loop.argv,
  cwd: loop.cwd,
  data_dir: loopDataDir(home, loop.name),
  max_concurrency: loop.maxConcurrency,
  overlap: loop.overlap,
  timeout: loop.timeout ?? null,
  created_by: loop.creator?.path ?? null,
  last_run: loop.lastRun ?? null,
  end_reason: loop.endReason ?? null,
  created_at: isoTime(loop.createdAt),
  ended_at: maybeTime(loop.endedAt),
});

export const runView = (home: Home, run: RunRecord): LoopRun => ({
  id: run.id,
  path: pathOf(run),
  loop: run.name,
  status: run.status,
  trigger: run.trigger,
  exit_code: run.outcome?.code ?? null,
  signal: run.outcome?.signal ?? null,
  error: run.outcome?.error ?? null,
  log_dir: runFolder(home, run),
  due_at: isoTime(run.dueAt),
  started_at: maybeTime(run.startedAt),
  ended_at: maybeTime(run.endedAt),
});
