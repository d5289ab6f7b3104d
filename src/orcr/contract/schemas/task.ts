import { z } from "zod";

const maybeText = z.string().nullable();

export const TASK_STATUSES = ["waiting", "running", "ready", "landed", "failed"] as const;

export const task = z.object({
  id: z.string(),
  path: z.string(),
  status: z.enum(TASK_STATUSES),
  /** One line: what it waits for, what is being done, why it failed, or that it changed nothing. */
  reason: maybeText,
  /** The paths of the tasks that must land first. */
  after: z.array(z.string()),
  /** The provider's name. */
  agent: z.string(),
  /** Its agent's UUID, once it has one. */
  agent_id: maybeText,
  land: z.boolean(),
  /** How many prompts its agent has been given, of `max_attempts`. */
  attempts: z.number(),
  max_attempts: z.number(),
  /** The branch that it lands on. */
  branch: z.string(),
  /** Once it has landed: the branch's tip then, and whether the task changed anything. */
  commit: maybeText,
  changed: z.boolean().nullable(),
  created_at: z.string(),
  status_at: z.string(),
});

export const taskDetails = task.extend({
  prompt: z.string(),
  cwd: z.string(),
  check: maybeText,
  review: maybeText,
  /** The whole of what last went wrong: a check's output, the files in conflict, or a reviewer's objections. */
  problem: maybeText,
  /** While it is `ready` or being reviewed: the last of what its check printed. */
  check_output: maybeText,
});

export const taskWaitResult = z.object({ tasks: z.array(task), all_ok: z.boolean(), timed_out: z.boolean() });

export type Task = z.output<typeof task>;
export type TaskDetails = z.output<typeof taskDetails>;
export type TaskWaitResult = z.output<typeof taskWaitResult>;

/** What the subscription of `task.wait` carries. `wait.done` is its last event. */
export type TaskWaitEvent = { type: "wait.progress"; task: Task } | { type: "wait.done"; result: TaskWaitResult };
