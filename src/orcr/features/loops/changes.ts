// Each change that a loop or run can go through, as one transaction. Nothing here reads a clock or touches a process.

import { isoTime } from "../../contract/duration.js";
import { stateConflict } from "../../contract/errors.js";
import type { LoopEndReason } from "../../contract/loop.js";
import { randomName } from "../../contract/paths.js";
import { decideFire, finalStatus, LATEST_FIRE_MS } from "./decide.js";
import type { LoopRecord, Outcome, RunRecord } from "./record.js";
import type { Book } from "./repository.js";
import { nextFire } from "./schedule.js";

const MAX_PENDING_RUNS = 100;
/** As in cron, a clock that goes back further than this was wrong before. */
const CORRECTION_MS = 3 * 3_600_000;

export function newRunId(book: Book, wanted = `r${randomName()}`): string {
  return book.run(wanted) ? newRunId(book) : wanted;
}

function addRun(book: Book, loop: LoopRecord, trigger: RunRecord["trigger"], dueAt: number, id?: string): RunRecord {
  return book.saveRun({ id: newRunId(book, id), loop: loop.uuid, name: loop.name, status: "pending", trigger, dueAt });
}

export function requestRun(book: Book, loop: LoopRecord, now: number): RunRecord {
  if (book.openRuns(loop.uuid).filter(({ status }) => status === "pending").length >= MAX_PENDING_RUNS) {
    throw stateConflict("too_many_runs", `${loop.name} already has ${MAX_PENDING_RUNS} pending runs.`);
  }
  return addRun(book, loop, "manual", now);
}

function end(book: Book, loop: LoopRecord, endReason: LoopEndReason, now: number): LoopRecord {
  return book.saveLoop(
    { ...loop, status: "ended", nextFireAt: undefined, endReason, endedAt: now },
    `ended: ${endReason}`,
  );
}

/** Saves a loop, and ends a one-off that has nothing left to fire or to finish. */
function save(book: Book, loop: LoopRecord, now: number, note?: string): LoopRecord {
  const spent = loop.nextFireAt === undefined && book.openRuns(loop.uuid).length === 0;
  return spent ? end(book, loop, loop.endReason ?? "fired", now) : book.saveLoop(loop, note);
}

function skip(book: Book, loop: LoopRecord, due: number, reason: "overlap" | "missed", note: string): void {
  book.events.add({ type: "loop.skipped", path: loop.name, due_at: isoTime(due), reason });
  book.note(loop.uuid, null, note);
}

/** Handles the fire that is due, and any since, and moves the loop on to its next one. */
export function fire(book: Book, loop: LoopRecord, now: number, since: number, runId?: string): void {
  const due = loop.nextFireAt;
  if (loop.status !== "active" || due === undefined || due > now) return;
  const decision = decideFire(loop, book.openRuns(loop.uuid), { due, now, since });
  // After a gap, a later fire may still be in time.
  const handledUntil = decision === "missed" ? Math.max(since - 1, now - LATEST_FIRE_MS - 1) : now;
  const nextFireAt = nextFire(loop.schedule, handledUntil);
  const endReason = nextFireAt === undefined && decision !== "run" ? "missed" : undefined;
  book.store.transaction(() => {
    if (decision === "run") addRun(book, loop, "schedule", due, runId);
    else if (decision === "overlap")
      skip(book, loop, due, decision, `skipped the fire at ${isoTime(due)}: a run is still open`);
    else {
      const later = loop.schedule.cron ? `, and any others until ${isoTime(handledUntil)}` : "";
      skip(book, loop, due, decision, `missed the fire at ${isoTime(due)}${later}: the server was not running`);
    }
    save(book, { ...loop, nextFireAt, endReason }, now);
  });
}

/** After the clock is set back a little, no fire comes twice. After a correction, the schedule follows the new time. */
export function rewind(book: Book, loop: LoopRecord, now: number): void {
  if (!loop.schedule.cron || loop.nextFireAt === undefined || loop.nextFireAt - now < CORRECTION_MS) return;
  const afterCorrection = nextFire(loop.schedule, now + CORRECTION_MS) ?? loop.nextFireAt;
  if (afterCorrection >= loop.nextFireAt) return;
  book.saveLoop({ ...loop, nextFireAt: nextFire(loop.schedule, now) }, "rescheduled: the clock was set back");
}

export function pause(book: Book, loop: LoopRecord): LoopRecord {
  return loop.status === "active" ? book.saveLoop({ ...loop, status: "paused" }, "paused") : loop;
}

export function resume(book: Book, loop: LoopRecord, now: number): LoopRecord {
  if (loop.status !== "paused") return loop;
  const passed = loop.nextFireAt !== undefined && loop.nextFireAt <= now;
  const nextFireAt = passed ? nextFire(loop.schedule, now) : loop.nextFireAt;
  const endReason = passed && nextFireAt === undefined ? "missed" : loop.endReason;
  return save(book, { ...loop, status: "active", nextFireAt, endReason }, now, "resumed");
}

/** Ends the loop and cancels its pending runs. Those that have started carry on. */
export function remove(book: Book, loop: LoopRecord, now: number): LoopRecord {
  return book.store.transaction(() => {
    const ended = end(book, loop, "removed", now);
    for (const run of book.openRuns(loop.uuid)) if (run.status === "pending") cancel(book, run, now);
    return ended;
  });
}

export function begin(book: Book, run: RunRecord, held: Pick<RunRecord, "keeper" | "tokenHash">, now: number) {
  const cause = run.trigger === "manual" ? "on request" : `for ${isoTime(run.dueAt)}`;
  return book.saveRun({ ...run, ...held, status: "running", startedAt: now }, `started ${cause}`);
}

function close(book: Book, run: RunRecord, now: number, note: string): RunRecord {
  return book.store.transaction(() => {
    const ended = book.saveRun({ ...run, tokenHash: undefined, endedAt: now }, note);
    const loop = book.liveNamed(run.name);
    if (loop?.uuid !== run.loop) return ended;
    const lastRun =
      run.status === "canceled" ? loop.lastRun : { id: run.id, status: run.status, ended_at: isoTime(now) };
    save(book, { ...loop, lastRun }, now);
    return ended;
  });
}

const cancel = (book: Book, run: RunRecord, now: number) =>
  close(book, { ...run, status: "canceled" }, now, "canceled");

/** Cancels a pending run, and marks a running one as stopping, which bars new agents under it. */
export function requestStop(book: Book, run: RunRecord, stop: NonNullable<RunRecord["stop"]>, now: number): RunRecord {
  if (run.status === "pending") return cancel(book, run, now);
  if (run.status !== "running") return run;
  return book.saveRun({ ...run, status: "stopping", stop }, stop.as === "timeout" ? "timed out" : "asked to stop");
}

export function finish(book: Book, run: RunRecord, outcome: Outcome): RunRecord {
  const status = finalStatus(run, outcome);
  const how = outcome.error ?? (outcome.signal ? `signal ${outcome.signal}` : `exit code ${outcome.code}`);
  return close(book, { ...run, status, outcome }, outcome.at, `ended: ${status} (${how})`);
}
