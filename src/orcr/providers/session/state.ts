import type { BlockedKind } from "../../contract/agent.js";
import type { ToolCall } from "../../contract/tool-call.js";
import type { Usage } from "../signal.js";

export interface Turn {
  /** The program's own turns that make up this one. Steering and subagents add to them. */
  ids: string[];
  /** The one whose records are being read. */
  reading?: string;
  /** The program has closed that one, but more work is due. */
  lingering?: "follow_up" | "subagents";
  /** Prompts typed mid-turn that the program has not yet acted on. */
  queued: number;
  message?: string;
  text: string;
  /** What the stop hook gave as the answer. */
  stopText?: string;
  usage: Usage[];
  counted?: { message: string; usage: Usage };
}

export interface Request {
  /** The payload's file, and the request's id. */
  file: string;
  /** The program's id for the call, by which its result is known. */
  call?: string;
  question: boolean;
}

/** All that is known of a launch. As JSON it is the cursor. */
export interface State {
  version: 1;
  journalOffset: number;
  transcriptOffset: number;
  transcript?: string;
  sessionId?: string;
  ready?: boolean;
  ended?: boolean;
  dialog?: BlockedKind;
  turn?: Turn;
  lastTurnId?: string;
  /** A delivery that was typed and is not yet confirmed. */
  typed?: { id: string; at: number };
  delivered?: string;
  subagents: string[];
  requests: Request[];
  /** The ids of the latest calls, by `callKey`. */
  calls: [key: string, id: string][];
}

export const initialState = (): State => ({
  version: 1,
  journalOffset: 0,
  transcriptOffset: 0,
  subagents: [],
  requests: [],
  calls: [],
});

/** What orcr itself saw or did. It goes through the journal like the rest, so that a replay gives the same signals. */
export type Note =
  | { type: "ready" }
  | { type: "dialog"; kind: BlockedKind; detail: string }
  | { type: "dialog_gone" }
  | { type: "typed"; id: string; at: number }
  | { type: "not_delivered" }
  | { type: "command_ran"; text: string }
  | { type: "interrupted" }
  | { type: "abandoned" }
  | { type: "request"; file: string; key: string; call: ToolCall; question: boolean }
  | { type: "request_closed"; file: string; by: "orcr" | "pane"; allowed: boolean };

/** Adds a message's tokens to its model's total, in place of any earlier count of the same message. */
export function countUsage(turn: Turn, message: string, usage: Usage): void {
  const before = turn.counted?.message === message ? turn.counted.usage : undefined;
  turn.counted = { message, usage };
  const total = turn.usage.find(({ model }) => model === usage.model);
  if (!total) turn.usage.push({ ...usage });
  else
    for (const key of ["input", "output", "cacheRead", "cacheWrite"] as const)
      total[key] += usage[key] - (before?.[key] ?? 0);
}
