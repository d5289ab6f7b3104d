import type { Status, TurnState } from "./agent.js";
import type { RunStatus } from "./loop.js";
import type { Agent } from "./schemas/agent.js";
import type { Budget } from "./schemas/budget.js";
import type { Loop, LoopRun } from "./schemas/loop.js";
import type { Task } from "./schemas/task.js";

/** What a watch can hear. An event with a `path` reaches the watches whose pattern matches it; one without, all. */
export type EventBody =
  | { type: "agent.created"; uuid: string; path: string; agent: Agent }
  | { type: "agent.status"; uuid: string; path: string; agent: Agent; previous: Status }
  /** Something other than its status changed. */
  | { type: "agent.updated"; uuid: string; path: string; agent: Agent }
  | { type: "turn.queued" | "turn.started" | "turn.ended"; uuid: string; path: string; turn: string; state: TurnState }
  /** The agent asked for a tool. `agent.logs` says which. */
  | { type: "turn.tool_call"; uuid: string; path: string; turn: string }
  /** A loop's path is its name. */
  | { type: "loop.created" | "loop.updated" | "loop.ended"; path: string; loop: Loop }
  /** A fire that started no run. */
  | { type: "loop.skipped"; path: string; due_at: string; reason: "overlap" | "missed" }
  | { type: "run.created"; path: string; run: LoopRun }
  | { type: "run.status"; path: string; run: LoopRun; previous: RunStatus }
  /** `uuid` and `path` are of the agent or loop run that asks. */
  | { type: "approval.requested" | "approval.closed"; id: string; uuid: string; path: string }
  | { type: "worktree.landed"; uuid: string; path: string; branch: string; commit: string }
  | { type: "worktree.discarded"; uuid: string; path: string }
  | { type: "task.created" | "task.updated" | "task.removed"; path: string; task: Task }
  | { type: "task.status"; path: string; task: Task; previous: Task["status"] }
  | { type: "budget.reached"; budget: Budget }
  | { type: "config.reloaded"; warnings: string[] };

export type OrcrEvent = { seq: number; at: string } & EventBody;
