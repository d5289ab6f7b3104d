// What an agent's status is, and how each change moves it. Pure.

import type { BlockedKind, ExitReason, Status } from "../../contract/agent.js";
import type { Question } from "../../contract/schemas/agent.js";

export interface Block {
  kind: BlockedKind;
  detail: string;
  /** False while a dialog is open. */
  takesPrompts: boolean;
  questions?: Question[];
  /** When the agent is prompted to carry on. */
  retryAt?: number;
}

export interface Life {
  phase: "queued" | "live" | "lost" | "ended";
  ready: boolean;
  /** Prompts that the program has not taken yet. */
  pending: number;
  /** The id of the open turn. */
  turn: string | null;
  /** Whether any turn has given an answer. */
  answered: boolean;
  block: Block | null;
  subagents: number;
  parked: boolean;
  exit: ExitReason | null;
}

export type LifeChange =
  | { type: "promoted" | "ready" | "unblocked" | "parked" | "lost" }
  | { type: "prompt_queued" | "prompt_settled" }
  | { type: "turn_opened"; turn: string }
  | { type: "turn_closed"; answered: boolean }
  | { type: "blocked"; block: Block }
  | { type: "subagents"; count: number }
  | { type: "ended"; reason: ExitReason };

export const NEW_LIFE: Life = {
  phase: "queued",
  ready: false,
  pending: 0,
  turn: null,
  answered: false,
  block: null,
  subagents: 0,
  parked: false,
  exit: null,
};

export function statusOf(life: Life): Status {
  if (life.phase !== "live") return life.phase;
  if (life.block) return "blocked";
  if (!life.ready) return "starting";
  if (life.turn !== null || life.pending > 0) return "working";
  return life.parked ? "parked" : "idle";
}

/** A block that is no dialog, such as a rate limit, lasts until someone tries again with a new prompt. */
const afterNewPrompt = ({ block }: Life) => ({ parked: false, block: block?.takesPrompts ? null : block });

export function step(life: Life, change: LifeChange): Life {
  if (life.phase === "ended") return life;
  switch (change.type) {
    case "promoted":
      return life.phase === "queued" ? { ...life, phase: "live" } : life;
    case "ready":
      return { ...life, ready: true, block: null };
    case "prompt_queued":
      return { ...life, ...afterNewPrompt(life), pending: life.pending + 1 };
    case "prompt_settled":
      return { ...life, pending: Math.max(0, life.pending - 1) };
    case "turn_opened":
      return { ...life, ...afterNewPrompt(life), turn: change.turn };
    case "turn_closed":
      return { ...life, turn: null, answered: life.answered || change.answered };
    case "blocked":
      return { ...life, parked: false, block: change.block };
    case "unblocked":
      return { ...life, block: null };
    case "subagents":
      return { ...life, subagents: change.count };
    case "parked":
      return statusOf(life) === "idle" ? { ...life, parked: true } : life;
    case "lost":
      return { ...life, phase: "lost" };
    case "ended": {
      const exit = life.phase === "queued" && change.reason === "killed" ? "canceled" : change.reason;
      return { ...NEW_LIFE, phase: "ended", answered: life.answered, exit };
    }
  }
}

/** Which waiting prompts may be typed now. */
export function deliverable(life: Life): "any" | "steering" | "none" {
  if (life.phase !== "live" || !life.ready || life.block || life.pending === 0) return "none";
  return life.turn === null ? "any" : "steering";
}
