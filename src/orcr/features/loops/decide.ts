// What becomes of a fire, a pending run and a finished one. Pure.
import type { RunStatus } from "../../contract/loop.js";
import type { LoopRecord, RunOutcome, RunRecord } from "./record.js";

/** A fire that is noticed later than this fell while the machine slept. */
export const LATEST_FIRE_MS = 60_000;

const isPending = (run: RunRecord) => run.status === "pending";

/** `open` holds the loop's open runs, and `since` is when this server began to keep time. */
export function decideFire(loop: LoopRecord, open: RunRecord[], time: { due: number; now: number; since: number }) {
  if (time.due < time.since || time.now - time.due > LATEST_FIRE_MS) return "missed";
  if (open.length < loop.maxConcurrency) return "run";
  const queued = open.some((run) => isPending(run) && run.trigger === "schedule");
  return loop.overlap === "queue" && !queued ? "run" : "overlap";
}

/** The oldest pending run, if there is room for it. A pause holds back only the scheduled ones. */
export function nextToStart(loop: LoopRecord, open: RunRecord[]): RunRecord | undefined {
  const pending = open.filter(isPending);
  if (open.length - pending.length >= loop.maxConcurrency) return undefined;
  return pending.find((run) => loop.status === "active" || run.trigger === "manual");
}

export const finalStatus = (run: RunRecord, outcome: RunOutcome): RunStatus =>
  run.stop?.as ?? (outcome.code === 0 ? "ok" : "failed");
