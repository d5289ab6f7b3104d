import type { BlockedKind } from "../contract/agent.js";
import type { ToolCall } from "../contract/tool-call.js";

/** The tokens that one model used. `input` leaves out what was read from or written to the cache. */
export interface Usage {
  model: string;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** All that an agent tells orcr, in the order in which it happened. */
export type Signal =
  /** It takes prompts: sent after start-up, once any dialogs have been cleared. */
  | { type: "ready" }
  /** The conversation's id, for `LaunchSpec.resume`. It can change while the agent lives. */
  | { type: "session"; sessionId: string; transcript?: string }
  /**
   * The program took a prompt. `delivery` is the id given to `deliver`, and is absent for what was typed in the pane.
   * It opens a turn, unless `steered` says that it joined the open one.
   */
  | { type: "prompt"; text: string; delivery?: string; steered: boolean }
  /**
   * The program closed the open turn, and no subagent still works on it. After `failed` comes a `blocked` that gives
   * the kind; the agent still takes prompts then, and the next one clears it.
   */
  | { type: "turn_closed"; outcome: "completed" | "interrupted" | "failed"; text: string; usage: Usage[] }
  /** How many subagents are working, whenever that changes. */
  | { type: "subagents"; count: number }
  /** It needs a person. `detail` says what for. `takesPrompts` is false while a dialog is open. */
  | { type: "blocked"; kind: BlockedKind; detail: string; takesPrompts: boolean }
  /** The dialog has gone. */
  | { type: "unblocked" }
  /** A call waits for `AgentSession.answer`, or for an answer in the pane. It comes with a `blocked` of its own. */
  | { type: "permission"; request: string; call: ToolCall }
  /** The request waits no longer. `pane` means that it was answered there, or that its turn was cut short. */
  | { type: "permission_closed"; request: string; by: "orcr" | "pane"; allowed: boolean }
  /** The program ended. Its pane stays until `stop`. Always the last signal. */
  | { type: "exited"; code: number; screen: string }
  /** The pane vanished. Always the last signal. */
  | { type: "lost" };
