// The shapes that the API gives out. Times are ISO strings.

import { z } from "zod";
import {
  BLOCKED_KINDS,
  EXIT_REASONS,
  GC_MODES,
  PERMISSION_MODES,
  STATUSES,
  TERMINAL_NAMES,
  TURN_STATES,
} from "../agent.js";
import { loop, loopRun } from "./loop.js";
import { task } from "./task.js";

const maybeText = z.string().nullable();

/** One thing that an agent asks the user. Any answer is taken besides its choices. */
export const question = z.object({
  text: z.string(),
  choices: z.array(z.string()),
  /** Several choices may be picked. */
  multiple: z.boolean().optional(),
  /** The text is a plan. The first choice approves it, and any other answer sends it back. */
  plan: z.boolean().optional(),
});

export const agent = z.object({
  uuid: z.string(),
  path: z.string(),
  status: z.enum(STATUSES),
  /** The provider's name. */
  agent: z.string(),
  model: maybeText,
  effort: maybeText,
  cwd: z.string(),
  data_dir: z.string(),
  /** The folder and the branch of its own git worktree. */
  worktree: maybeText,
  branch: maybeText,
  parent_id: maybeText,
  parent_path: maybeText,
  /** Only a pooled agent has these. `worker` is null until one has taken it. */
  pool: z.string().optional(),
  worker: maybeText.optional(),
  gc: z.enum(GC_MODES),
  permissions: z.enum(PERMISSION_MODES),
  /** Null until it leaves the queue. */
  terminal: z.enum(TERMINAL_NAMES).nullable(),
  /** The provider's id for the conversation. */
  session_id: maybeText,
  pending_prompts: z.number(),
  attached: z.boolean(),
  blocked_kind: z.enum(BLOCKED_KINDS).nullable(),
  /** What it is blocked on, and the command that resolves it. */
  blocked_detail: maybeText,
  /** What it asks, while it is blocked on a question. */
  questions: z.array(question).optional(),
  /** Why its work waits, at a budget or its provider's pause. It goes on by itself. */
  held: z.string().optional(),
  /** When it carries on by itself, after a usage limit or an outage. A wait lasts through that. */
  retry_at: z.string().optional(),
  /** The approval that it waits for. A wait carries on through one. */
  approval_id: maybeText,
  exit_reason: z.enum(EXIT_REASONS).nullable(),
  exit_code: z.number().nullable(),
  /** Why it failed. */
  error: maybeText,
  last_screen: maybeText,
  created_at: z.string(),
  started_at: maybeText,
  /** When its status last changed. */
  status_at: z.string(),
  ended_at: maybeText,
});

export const usage = z.object({
  model: z.string(),
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});

export const turnCall = z.object({
  /** Counts from 1 within its turn. */
  number: z.number(),
  at: z.string(),
  tool: z.string(),
  /** The start of its command, files or address. */
  summary: z.string(),
});

export const turn = z.object({
  id: z.string(),
  state: z.enum(TURN_STATES),
  /** `pane` for what a person typed there. */
  source: z.enum(["orcr", "pane"]),
  prompt: z.string(),
  response: maybeText,
  /** What else the agent said, in order: before a tool call, or before a steering prompt. */
  remarks: z.array(z.string()).optional(),
  /** The latest 500 tool calls that it asked for, whether or not they were allowed. */
  calls: z.array(turnCall).optional(),
  /** The words of the hook that refused the prompt or stopped the work. */
  refusal: z.string().optional(),
  usage: z.array(usage),
  created_at: z.string(),
  started_at: maybeText,
  ended_at: maybeText,
});

export const waitTarget = agent.extend({
  ok: z.boolean(),
  /** `turn_complete`, the state of a last turn that gave no answer, `blocked:<kind>`, an exit reason, or `wait_timeout`. */
  reason: z.string(),
});

export const waitResult = z.object({ targets: z.array(waitTarget), all_ok: z.boolean(), timed_out: z.boolean() });

export const snapshot = z.object({
  agents: z.array(agent),
  loops: z.array(loop),
  /** Those that are pending, running or stopping. */
  runs: z.array(loopRun),
  /** Those that have not landed. */
  tasks: z.array(task),
});

export type Agent = z.output<typeof agent>;
export type Question = z.output<typeof question>;
export type TurnCall = z.output<typeof turnCall>;
export type Turn = z.output<typeof turn>;
export type WaitTarget = z.output<typeof waitTarget>;
export type WaitResult = z.output<typeof waitResult>;
export type Snapshot = z.output<typeof snapshot>;

/** What the subscription of `agent.wait` carries. `wait.done` is its last event. */
export type WaitEvent =
  { type: "wait.progress"; agent: Agent; left: number } | { type: "wait.done"; result: WaitResult };

export const unmanagedAgent = z.object({
  /** `unmanaged/<terminal>/<server or session>/<pane>`. It names the agent in lists, and is no target. */
  path: z.string(),
  status: z.enum(["working", "idle", "blocked", "unknown"]),
  agent: z.string(),
  cwd: z.string().nullable(),
  terminal: z.enum(TERMINAL_NAMES),
  /** The place in the terminal's own words, such as `work:1.0`. */
  location: z.string(),
  managed: z.literal(false),
});

export type UnmanagedAgent = z.output<typeof unmanagedAgent>;
