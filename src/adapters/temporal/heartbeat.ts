import type { Context } from "@temporalio/activity";
import { currentActivity } from "./sdk.js";

const BEAT_MS = 1000;

/** Heartbeats are how Temporal tells a slow activity from a dead worker, and how a cancellation reaches it. */
export async function beating<Result>(work: (context: Context) => Promise<Result>): Promise<Result> {
  const context = currentActivity();
  const timer = setInterval(() => context.heartbeat(), BEAT_MS);
  try {
    return await work(context);
  } finally {
    clearInterval(timer);
  }
}
