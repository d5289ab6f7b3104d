// What one attempt of an activity knows of those before it.
import type { Context, Info } from "@temporalio/activity";
import { ApplicationFailure, CancelledFailure } from "./sdk.js";

/** Whether some earlier attempt ended without a word of what it had done. */
export const followsDoubt = ({ attempt, heartbeatDetails }: Info) =>
  attempt > 1 && heartbeatDetails?.harmless !== attempt - 1;

/** Tells the next attempt that none so far is in doubt. If the word is lost, that attempt assumes the worst. */
export function markHarmless(activity: Context): void {
  if (!followsDoubt(activity.info)) activity.heartbeat({ harmless: activity.info.attempt });
}

/** The same failure, saying that the call may have taken effect. */
export function withUnknownOutcome(error: unknown): unknown {
  if (!(error instanceof ApplicationFailure || error instanceof CancelledFailure)) return error;
  return Object.assign(error, { details: [{ outcome: "unknown", ...(error.details?.[0] as object | undefined) }] });
}
