// What a task does next, from how its agents stand. Pure.

import type { BlockedKind } from "../../contract/agent.js";
import { statusOf } from "../agents/lifecycle.js";
import { type AgentRecord, type Landed, landingsOf } from "../agents/record.js";
import type { Setback, TaskRecord } from "./record.js";

export type TaskStep =
  | { type: "verify" | "land" | "send-back" | "read-review" | "carry-on" }
  | { type: "landed"; landed: Landed }
  | { type: "fail"; reason: string };

export interface Standing {
  record: AgentRecord;
  /** Why its latest prompt got no answer, if it got none. */
  unanswered?: string;
}

/** Nobody attends a task, so it fails at a block that only a person could clear. */
const NEEDS_A_PERSON: readonly BlockedKind[] = ["trust", "login", "question", "unknown"];

/** `done` once the agent has answered and its processes are gone. */
function outcomeOf(who: string, standing: Standing | undefined): TaskStep | "done" | undefined {
  const fail = (reason: string) => ({ type: "fail", reason: `Its ${who} ${reason}` }) as const;
  if (!standing) return fail("has been pruned.");
  const {
    record: { life, released, failure },
    unanswered,
  } = standing;
  if (life.block && NEEDS_A_PERSON.includes(life.block.kind)) {
    const advice = life.block.kind === "trust" ? " Retry it with --trust." : "";
    return fail(`needs a person (${life.block.kind}).${advice} ${life.block.detail}`);
  }
  if (life.block?.takesPrompts && life.block.retryAt === undefined)
    return fail(`was stopped by its model service, and will not try again. ${life.block.detail}`);
  if (unanswered && statusOf(life) === "idle") return fail(`stopped short. ${unanswered}`);
  if (!life.exit || !released) return undefined;
  if (life.exit === "completed" && !failure) return "done";
  return fail(`ended (${life.exit})${failure ? `: ${failure.message}` : "."}`);
}

/** Resumed in any other way, the agent of a failed task is the owner's to talk to, and nothing of it lands by itself. */
const hasHigherCap = ({ life, maxTokens = 0 }: AgentRecord, cap = Infinity) => !life.exit && maxTokens > cap;

export function nextStep(
  { phase, run }: TaskRecord,
  agent: Standing | undefined,
  reviewer: Standing | undefined,
): TaskStep | undefined {
  if (phase === "waiting" || phase === "landed") return undefined;
  // The owner may land or discard the work by hand at any point.
  const worktree = agent?.record.worktree;
  const [landed] = landingsOf(worktree);
  if (landed) return { type: "landed", landed };
  if (phase === "failed") return agent && hasHigherCap(agent.record, run.maxTokens) ? { type: "carry-on" } : undefined;
  if (worktree?.discarded) return { type: "fail", reason: "Its worktree was discarded." };
  if (phase === "ready") return undefined;
  const outcome = phase === "reviewing" ? outcomeOf("reviewer", reviewer) : outcomeOf("agent", agent);
  if (outcome !== "done") return outcome;
  return {
    type: ({ working: "verify", returning: "send-back", reviewing: "read-review", approved: "land" } as const)[phase],
  };
}

export function afterSetback({ attempts, maxAttempts }: TaskRecord, setback: Setback): Partial<TaskRecord> {
  if (attempts < maxAttempts) return { phase: "returning", setback };
  return { phase: "failed", setback, obstacle: `It has had ${attempts} of ${maxAttempts} attempts. ${setback.text}` };
}
