import type { BlockedKind } from "../contract/agent.js";
import type { Question } from "../contract/schemas/agent.js";
import type { ToolCall } from "../contract/tool-call.js";

/** The tokens that one model used. `input` leaves out what was read from or written to the cache. */
export interface Usage {
  model: string;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/**
 * Who closed a request for permission: orcr, a person in the pane, a hook or plug-in of the user's own, or the program
 * by itself, as when the request's turn was cut short.
 */
export type Decider = "orcr" | "pane" | "hook" | "program";

/** `unanswered` means that the turn ran to its end with nothing said or done, and `refused` that a hook stopped it. */
export type TurnOutcome = "completed" | "interrupted" | "failed" | "unanswered" | "refused";

/** All that an agent tells orcr, in the order in which it happened. */
export type Signal =
  /** It takes prompts: sent after start-up, once any dialogs have been cleared. */
  | { type: "ready" }
  /** The conversation's id, for `LaunchSpec.resume`. It can change while the agent lives. */
  | { type: "session"; sessionId: string; transcript?: string; cannotResume?: boolean }
  /**
   * The program took a prompt. `delivery` is the id given to `deliver`, and is absent for what was typed in the pane.
   * It opens a turn, unless `steered` says that it joined the open one.
   */
  | { type: "prompt"; text: string; delivery?: string; steered: boolean }
  /**
   * The program closed the open turn, and no subagent still works on it. After `failed` comes a `blocked` that gives
   * the kind; the agent still takes prompts then, and the next one clears it. `text` is the answer, or for `refused`
   * the hook's words, if the program tells them.
   */
  | { type: "turn_closed"; outcome: TurnOutcome; text: string }
  /** Something said in the open turn that is not its answer: the words before a tool call, or before a steering prompt. */
  | { type: "remark"; text: string }
  /** The model asked for a tool. `summary` is the start of its command, files or address. */
  | { type: "tool_call"; tool: string; summary: string }
  /** Tokens to add, as each model request finishes. A subagent's may come when no turn is open. */
  | { type: "usage"; usage: Usage }
  /** How many subagents are working, whenever that changes. */
  | { type: "subagents"; count: number }
  /** It needs a person. `detail` says what for. `takesPrompts` is false while a dialog is open. */
  | { type: "blocked"; kind: BlockedKind; detail: string; takesPrompts: boolean; questions?: Question[] }
  /** The dialog has gone. */
  | { type: "unblocked" }
  /** A call waits for `AgentSession.answer`, or for an answer in the pane. It comes with a `blocked` of its own. */
  | { type: "permission"; request: string; call: ToolCall }
  /** The request waits no longer, but the program has yet to say who answered it. `permission_closed` follows. */
  | { type: "permission_answered"; request: string }
  /** The request is over. `allowed` is true only on evidence of a yes. */
  | { type: "permission_closed"; request: string; by: Decider; allowed: boolean }
  /** The program ended, for `reason` if one is known. Its pane stays until `stop`. Always the last signal. */
  | { type: "exited"; code: number; screen: string; reason?: string }
  /** The pane vanished. Always the last signal. */
  | { type: "lost" };
