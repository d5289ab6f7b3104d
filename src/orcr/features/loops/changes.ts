// Each change that a loop or run can go through, as one transaction. Nothing here reads a clock or touches a process.

import { isoTime } from "../../contract/duration.js";
import { stateConflict } from "../../contract/errors.js";
import type { LoopEndReason } from "../../contract/loop.js";
import { randomName } from "../../contract/paths.js";
import { decideFire, finalStatus, LATEST_FIRE_MS } from "./decide.js";
import type { LoopRecord, RunOutcome, RunRecord } from "./record.js";
import type { LoopRepository } from "./repository.js";
import { nextFire } from "./schedule.js";

const MAX_PENDING_RUNS = 100;
/** As in cron, a clock that goes back further than this was wrong before. */
const CORRECTION_MS = 3 * 3_600_000;

export function newRunId(repository: LoopRepository, wanted = `r${randomName()}`): string {
  return repository.run(wanted) ? newRunId(repository) : wanted;
}

function addRun(
  repository: LoopRepository,
  loop: LoopRecord,
  trigger: RunRecord["trigger"],
  dueAt: number,
  id?: string,
): RunRecord {
  return repository.saveRun({
    id: newRunId(repository, id),
    loop: loop.uuid,
    name: loop.name,
    status: "pending",
    trigger,
    dueAt,
  });
}

export function requestRun(repository: LoopRepository, loop: LoopRecord, now: number): RunRecord {
  if (repository.openRuns(loop.uuid).filter(({ status }) => status === "pending").length >= MAX_PENDING_RUNS) {
    throw stateConflict("too_many_runs", `${loop.name} already has ${MAX_PENDING_RUNS} pending runs.`);
  }
  return addRun(repository, loop, "manual", now);
}

function end(repository: LoopRepository, loop: LoopRecord, endReason: LoopEndReason, now: number): LoopRecord {
  return repository.saveLoop(
    { ...loop, status: "ended", nextFireAt: undefined, endReason, endedAt: now },
    `ended: ${endReason}`,
  );
}

/** Saves a loop, and ends a one-off that has nothing left to fire or to finish. */
function save(repository: LoopRepository, loop: LoopRecord, now: number, note?: string): LoopRecord {
  const spent = loop.nextFireAt === undefined && repository.openRuns(loop.uuid).length === 0;
  return spent ? end(repository, loop, loop.endReason ?? "fired", now) : repository.saveLoop(loop, note);
}

function skip(
  repository: LoopRepository,
  loop: LoopRecord,
  due: number,
  reason: "overlap" | "missed",
  note: string,
): void {
  repository.events.add({ type: "loop.skipped", path: loop.name, due_at: isoTime(due), reason });
  repository.note(loop.uuid, null, note);
}

/** Handles the fire that is due, and any since, and moves the loop on to its next one. */
export function fire(repository: LoopRepository, loop: LoopRecord, now: number, since: number, runId?: string): void {
  const due = loop.nextFireAt;
  if (loop.status !== "active" || due === undefined || due > now) return;
  const decision = decideFire(loop, repository.openRuns(loop.uuid), { due, now, since });
  // After a gap, a later fire may still be in time.
  const handledUntil = decision === "missed" ? Math.max(since - 1, now - LATEST_FIRE_MS - 1) : now;
  const nextFireAt = nextFire(loop.schedule, handledUntil);
  const endReason = nextFireAt === undefined && decision !== "run" ? "missed" : undefined;
  repository.store.transaction(() => {
    if (decision === "run") addRun(repository, loop, "schedule", due, runId);
    else if (decision === "overlap")
      skip(repository, loop, due, decision, `skipped the fire at ${isoTime(due)}: a run is still open`);
    else {
      const later = loop.schedule.cron ? `, and any others until ${isoTime(handledUntil)}` : "";
      skip(repository, loop, due, decision, `missed the fire at ${isoTime(due)}${later}: the server was not running`);
    }
    save(repository, { ...loop, nextFireAt, endReason }, now);
  });
}

/** After the clock is set back a little, no fire comes twice. After a correction, the schedule follows the new time. */
export function rewind(repository: LoopRepository, loop: LoopRecord, now: number): void {
  if (!loop.schedule.cron || loop.nextFireAt === undefined || loop.nextFireAt - now < CORRECTION_MS) return;
  const afterCorrection = nextFire(loop.schedule, now + CORRECTION_MS) ?? loop.nextFireAt;
  if (afterCorrection >= loop.nextFireAt) return;
  repository.saveLoop({ ...loop, nextFireAt: nextFire(loop.schedule, now) }, "rescheduled: the clock was set back");
}

export function pause(repository: LoopRepository, loop: LoopRecord): LoopRecord {
  return loop.status === "active" ? repository.saveLoop({ ...loop, status: "paused" }, "paused") : loop;
}

export function resume(repository: LoopRepository, loop: LoopRecord, now: number): LoopRecord {
  if (loop.status !== "paused") return loop;
  const passed = loop.nextFireAt !== undefined && loop.nextFireAt <= now;
  const nextFireAt = passed ? nextFire(loop.schedule, now) : loop.nextFireAt;
  const endReason = passed && nextFireAt === undefined ? "missed" : loop.endReason;
  return save(repository, { ...loop, status: "active", nextFireAt, endReason }, now, "resumed");
}

/** Ends the loop and cancels its pending runs. Those that have started carry on. */
export function remove(repository: LoopRepository, loop: LoopRecord, now: number): LoopRecord {
  return repository.store.transaction(() => {
    const ended = end(repository, loop, "removed", now);
    for (const run of repository.openRuns(loop.uuid)) if (run.status === "pending") cancel(repository, run, now);
    return ended;
  });
}

export function begin(
  repository: LoopRepository,
  run: RunRecord,
  held: Pick<RunRecord, "keeper" | "tokenHash">,
  now: number,
) {
  const cause = run.trigger === "manual" ? "on request" : `for ${isoTime(run.dueAt)}`;
  return repository.saveRun({ ...run, ...held, status: "running", startedAt: now }, `started ${cause}`);
}

function close(repository: LoopRepository, run: RunRecord, now: number, note: string): RunRecord {
  return repository.store.transaction(() => {
    const ended = repository.saveRun({ ...run, tokenHash: undefined, endedAt: now }, note);
    const loop = repository.liveNamed(run.name);
    if (loop?.uuid !== run.loop) return ended;
    const lastRun =
      run.status === "canceled" ? loop.lastRun : { id: run.id, status: run.status, ended_at: isoTime(now) };
    save(repository, { ...loop, lastRun }, now);
    return ended;
  });
}

const cancel = (repository: LoopRepository, run: RunRecord, now: number) =>
  close(repository, { ...run, status: "canceled" }, now, "canceled");

/** Cancels a pending run, and marks a running one as stopping, which bars new agents under it. */
export function requestStop(
  repository: LoopRepository,
  run: RunRecord,
  stop: NonNullable<RunRecord["stop"]>,
  now: number,
): RunRecord {
  if (run.status === "pending") return cancel(repository, run, now);
  if (run.status !== "running") return run;
  return repository.saveRun(
    { ...run, status: "stopping", stop },
    stop.as === "timeout" ? "timed out" : "asked to stop",
  );
}

export function finish(repository: LoopRepository, run: RunRecord, outcome: RunOutcome): RunRecord {
  const status = finalStatus(run, outcome);
  const how = outcome.error ?? (outcome.signal ? `signal ${outcome.signal}` : `exit code ${outcome.code}`);
  return close(repository, { ...run, status, outcome }, outcome.at, `ended: ${status} (${how})`);
}
