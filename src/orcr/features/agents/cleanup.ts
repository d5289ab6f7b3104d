// What is due for an agent with the passing of time. Pure.
import { type LifeChange, statusOf } from "./lifecycle.js";
import { type AgentRecord, isAttached } from "./record.js";

export interface CleanupTimes {
  idleAfterMs: number;
  killAfterMs: number;
}

export const quietSince = ({ statusAt, detachedAt = 0 }: AgentRecord) => Math.max(statusAt, detachedAt);

export function dueCleanup(
  record: AgentRecord,
  activeChildren: number,
  { idleAfterMs, killAfterMs }: CleanupTimes,
  now: number,
): LifeChange | undefined {
  const { gc, life } = record;
  const status = statusOf(life);
  const { takesPrompts, kind, retryAt } = life.block ?? {};
  // A block with no dialog, such as a usage limit or a program's silence, has nothing that a person could answer.
  const isStalled = status === "blocked" && (takesPrompts || kind === "error") && retryAt === undefined;
  if (gc === "never" || (status !== "idle" && status !== "parked" && !isStalled)) return undefined;
  if (isAttached(record) || life.subagents > 0 || activeChildren > 0) return undefined;
  // An `immediate` agent that never answers is cleaned up as `auto` would, so that it cannot keep its slot for ever.
  if (gc === "immediate" && life.answered && !isStalled) return { type: "ended", reason: "completed" };

  const quietMs = now - quietSince(record);
  if (status === "idle") return quietMs >= idleAfterMs ? { type: "parked" } : undefined;
  return quietMs >= killAfterMs + (isStalled ? idleAfterMs : 0) ? { type: "ended", reason: "reaped" } : undefined;
}

/** When the agent is next cut short, if nothing changes. Neither a worktree's set-up nor time at a dialog counts as starting. */
export function nextDeadline(record: AgentRecord, maxStartingMs: number) {
  const { startedAt, timeoutMs, life } = record;
  if (life.phase !== "live") return undefined;
  const timeout = (startedAt ?? Number.POSITIVE_INFINITY) + (timeoutMs ?? Number.POSITIVE_INFINITY);
  const start =
    statusOf(life) === "starting" && record.pane?.launched ? record.statusAt + maxStartingMs : Number.POSITIVE_INFINITY;
  if (start < timeout) return { at: start, cause: "max_starting" } as const;
  return Number.isFinite(timeout) ? ({ at: timeout, cause: "timeout" } as const) : undefined;
}
