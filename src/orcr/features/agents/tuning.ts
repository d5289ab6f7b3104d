// Decides from looks at an agent, and the five tuning values, whether its turn has ended. Pure.

import type { Observation } from "../../providers/provider.js";
import type { Tuning } from "../../system/config/schema.js";

export interface Evidence {
  openedAt: number;
  workSeen: boolean;
  idleSince?: number;
  transcript?: { version: string; since: number };
}

export function gather(evidence: Evidence, { activity, transcriptVersion }: Observation, now: number): Evidence {
  const { openedAt, workSeen, idleSince, transcript } = evidence;
  return {
    openedAt,
    workSeen: workSeen || activity === "working",
    idleSince: activity === "idle" ? (idleSince ?? now) : undefined,
    transcript: transcript?.version === transcriptVersion ? transcript : { version: transcriptVersion, since: now },
  };
}

/** When the turn will count as over if nothing more happens: never, while the agent is not idle. */
export function endsAt(evidence: Evidence, hasAnswer: boolean, tuning: Partial<Tuning>): number {
  const { openedAt, workSeen, idleSince, transcript } = evidence;
  if (idleSince === undefined || !transcript) return Number.POSITIVE_INFINITY;
  return Math.max(
    workSeen ? 0 : openedAt + (tuning.fast_turn_grace_ms ?? 0),
    idleSince + (tuning.idle_stable_ms ?? 0),
    transcript.since + (tuning.transcript_settle_ms ?? 0),
    hasAnswer ? 0 : idleSince + (tuning.transcript_freshness_timeout_ms ?? 0),
  );
}

/** Whether values that the user has set can put off an end that the provider has signalled. */
export const delaysEnd = ({ fast_turn_grace_ms, idle_stable_ms, transcript_settle_ms }: Partial<Tuning>) =>
  Boolean(fast_turn_grace_ms || idle_stable_ms || transcript_settle_ms);
