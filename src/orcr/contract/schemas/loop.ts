// The shapes of loops that the API gives out. Times are ISO strings.
import { z } from "zod";
import { LOOP_END_REASONS, LOOP_STATUSES, OVERLAP_MODES, RUN_STATUSES } from "../loop.js";

const maybeText = z.string().nullable();

export const loop = z.object({
  uuid: z.string(),
  name: z.string(),
  status: z.enum(LOOP_STATUSES),
  cron: maybeText,
  once_at: maybeText,
  tz: z.string(),
  /** Null while it is paused, and once a one-off has fired. */
  next_fire_at: maybeText,
  argv: z.array(z.string()),
  cwd: z.string(),
  /** Shared by all its runs. */
  data_dir: z.string(),
  max_concurrency: z.number(),
  overlap: z.enum(OVERLAP_MODES),
  timeout: maybeText,
  /** The path of the agent or run that made it. Null for the owner. */
  created_by: maybeText,
  /** The run that ended last. */
  last_run: z.object({ id: z.string(), status: z.enum(RUN_STATUSES), ended_at: z.string() }).nullable(),
  end_reason: z.enum(LOOP_END_REASONS).nullable(),
  created_at: z.string(),
  ended_at: maybeText,
});

export const loopRun = z.object({
  /** Also the `parent_id` of the agents that it starts. */
  id: z.string(),
  /** `<loop>/<id>` */
  path: z.string(),
  /** The loop's name. */
  loop: z.string(),
  status: z.enum(RUN_STATUSES),
  trigger: z.enum(["schedule", "manual"]),
  exit_code: z.number().nullable(),
  signal: maybeText,
  /** Why it failed, where there is no exit code or signal to say. */
  error: maybeText,
  log_dir: z.string(),
  due_at: z.string(),
  started_at: maybeText,
  ended_at: maybeText,
});

export const logLine = z.object({
  at: z.string(),
  /** Null for a note on the loop itself, such as a missed fire. */
  run: maybeText,
  source: z.enum(["stdout", "stderr", "orcr"]),
  text: z.string(),
});

/** How far a loop's log has been read: its latest note, and a file and offset for each run that may write more. */
export const logCursor = z.object({ note: z.int(), runs: z.record(z.string(), z.tuple([z.int(), z.int().min(0)])) });

export type Loop = z.output<typeof loop>;
export type LoopRun = z.output<typeof loopRun>;
export type LogLine = z.output<typeof logLine>;
export type LogCursor = z.output<typeof logCursor>;

/** What the subscription of `loop.follow` carries. */
export interface LogBatch {
  lines: LogLine[];
  cursor: LogCursor;
  /** The run or loop has ended, and this is the last batch. */
  done: boolean;
}
