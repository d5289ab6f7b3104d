import type { TurnState } from "../../contract/agent.js";
import type { TurnRecord } from "./turn-table.js";

const WHY_NO_ANSWER: Partial<Record<TurnState, string>> = {
  pending: "its latest prompt is still waiting; wait for the agent first",
  delivering: "its latest prompt is still being delivered; wait for the agent first",
  working: "it is still working; wait for the agent first",
  interrupted: "its latest turn was cut short",
  failed: "its latest turn failed",
  unanswered: "it went idle, but no new answer appeared in its transcript",
  refused: "the model or a hook refused its latest prompt, or stopped the work on it",
  dropped: "it ended before it took its latest prompt",
};

/** Says why a turn gave no answer. */
export const noAnswer = (path: string, { state, refusal }: TurnRecord) =>
  `${path} has no answer: ${WHY_NO_ANSWER[state]}${refusal ? `: ${refusal}` : "."}`;
