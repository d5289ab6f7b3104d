import type { BlockedKind } from "../../contract/agent.js";
import type { Question } from "../../contract/schemas/agent.js";
import type { ToolCall } from "../../contract/tool-call.js";
import type { Decider, Usage } from "../signal.js";

/** The last model request counted from a transcript. Its records may repeat, with growing figures. */
export interface Counted {
  counted?: { message: string; usage: Usage };
}

export interface OpenTurn extends Counted {
  /** The program's own turns that make up this one. Steering and subagents add to them. */
  ids: string[];
  /** The one whose records are being read. */
  reading?: string;
  /** The earliest that its prompt can have been submitted, by the wall clock. */
  openedAt?: number;
  /** The program has closed that one, but more work is due, or the screen has yet to say why a prompt was dropped. */
  lingering?: "follow_up" | "subagents" | "refusal";
  /** Prompts typed mid-turn that the program has not yet acted on. */
  queued: number;
  /** Prompts that were submitted, less those that the transcript shows to have reached the model. */
  unheard?: number;
  /** The answer's earlier messages. */
  parts?: string[];
  /** The latest message, which is part of the answer unless a tool call follows. */
  message?: string;
  text: string;
  lastRemark?: string;
  /** A turn that did its work with tools is complete even if it says nothing. */
  usedTools?: boolean;
  /** What the stop hook gave as the answer. */
  stopText?: string;
  /** What the agent has asked the user without waiting for a reply. */
  question?: string;
  questions?: Question[];
  plan?: Question;
  /** The words of a hook that refused a steering prompt, or stopped the work. */
  refusal?: string;
  /** orcr has pressed the key that interrupts, so a dialog that closes now was not answered by a person. */
  interrupting?: boolean;
  /** Only in a cursor stored by version 0.1, which signalled tokens at a turn's end. */
  usage?: Usage[];
}

export interface OpenRequest {
  /** The payload's file, and the request's id. */
  file: string;
  /** The program's id for the call, by which its result is known. */
  call?: string;
  question: boolean;
  /** Its dialog has been seen on screen. */
  shown?: boolean;
}

/** What a transcript says of a call's permission. Without `by`, it does not say who decided. */
export interface CallOutcome {
  allowed: boolean;
  by?: Decider;
}

export interface SubagentTranscript extends Counted {
  agent: string;
  /** The transcript that its first hook named, from which the driver finds its own. */
  near: string;
  path?: string;
  offset: number;
  /** Older records were copied from its parent, or are from an earlier run. */
  since: number;
}

/** All that is known of a launch. As JSON it is the cursor. */
export interface SessionState {
  version: 1;
  journalOffset: number;
  transcriptOffset: number;
  transcript?: string;
  sessionId?: string;
  cwd?: string;
  /** The program's `SessionStart` hook has fired. */
  announced?: boolean;
  ready?: boolean;
  ended?: boolean;
  dialog?: BlockedKind;
  /** The plan that the last turn ended with. */
  plan?: Question;
  turn?: OpenTurn;
  lastTurnId?: string;
  /** Whether the last turn was cut short. */
  wasInterrupted?: boolean;
  /** A delivery that was typed and is not yet confirmed. */
  typed?: { id: string; at: number };
  delivered?: string;
  subagents: string[];
  subagentTranscripts?: SubagentTranscript[];
  requests: OpenRequest[];
  /** Requests that wait no longer, and of which the transcript has yet to say who answered, or how. */
  answered?: OpenRequest[];
  /** The latest calls, by `callKey`. A user's hook can settle one before orcr has heard of its request. */
  calls: [key: string, id: string, outcome?: CallOutcome][];
}

export const initialState = (): SessionState => ({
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
  | { type: "interrupting" }
  | { type: "interrupted" }
  | { type: "abandoned" }
  | { type: "refusal_read"; words?: string }
  | { type: "request"; file: string; key: string; call: ToolCall; question: boolean }
  | { type: "request_shown" | "request_started" | "request_answered"; file: string }
  | { type: "request_closed"; file: string; by: Decider; allowed: boolean };
