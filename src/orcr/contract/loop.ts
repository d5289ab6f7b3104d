// The words that describe a loop and its runs. This module is light enough for every client to load.

export const LOOP_STATUSES = ["active", "paused", "ended"] as const;
/** `fired` and `missed` are how a one-off ends. */
export const LOOP_END_REASONS = ["removed", "fired", "missed"] as const;
export const OVERLAP_MODES = ["queue", "skip"] as const;
export const RUN_STATUSES = [
  "pending",
  "running",
  "stopping",
  "ok",
  "failed",
  "timeout",
  "stopped",
  "canceled",
] as const;

export type LoopStatus = (typeof LOOP_STATUSES)[number];
export type LoopEndReason = (typeof LOOP_END_REASONS)[number];
export type OverlapMode = (typeof OVERLAP_MODES)[number];
export type RunStatus = (typeof RUN_STATUSES)[number];
