import type { Agent, Status, TurnState } from "./agent.js";

/** What a watch can hear. An event with a `path` reaches the watches whose pattern matches it; one without, all. */
export type EventBody =
  | { type: "agent.created"; uuid: string; path: string; agent: Agent }
  | { type: "agent.status"; uuid: string; path: string; agent: Agent; previous: Status }
  /** Something other than its status changed. */
  | { type: "agent.updated"; uuid: string; path: string; agent: Agent }
  | { type: "turn.queued" | "turn.started" | "turn.ended"; uuid: string; path: string; turn: string; state: TurnState }
  | { type: "config.reloaded"; warnings: string[] };

export type OrcrEvent = { seq: number; at: string } & EventBody;
