// The words that describe an agent. This module is light enough for every client to load.

export const STATUSES = ["queued", "starting", "working", "idle", "blocked", "parked", "lost", "ended"] as const;
export const BLOCKED_KINDS = ["permission", "question", "trust", "login", "limit", "error", "unknown"] as const;
export const EXIT_REASONS = ["completed", "reaped", "killed", "canceled", "timeout", "failed", "lost"] as const;
export const TERMINAL_NAMES = ["tmux", "herdr"] as const;
/** The reasons for which a wait ends well. */
export const GOOD_REASONS = ["turn_complete", "completed", "reaped"];
/** The endings that nobody chose. Whoever kills an agent knows of it. */
const MISHAPS: readonly ExitReason[] = ["failed", "lost", "timeout"];
/** An agent that ends with no answer has an `error`, whatever the reason. */
export const endedBadly = ({ exit_reason, error }: { exit_reason: ExitReason | null; error: string | null }) =>
  exit_reason !== null && (MISHAPS.includes(exit_reason) || error !== null);
export const GC_MODES = ["auto", "immediate", "never"] as const;
/** From the narrowest to the widest. */
export const PERMISSION_MODES = ["read-only", "ask", "bypass"] as const;

export const TURN_STATES = [
  "pending",
  "delivering",
  "working",
  "completed",
  "interrupted",
  "failed",
  /** The agent went idle, but no answer could be read. */
  "unanswered",
  /** A hook of the user's own stopped the prompt. */
  "refused",
  /** The prompt joined the turn that was open. */
  "steered",
  /** The agent ended before it took the prompt. */
  "dropped",
] as const;

export type Status = (typeof STATUSES)[number];
export type BlockedKind = (typeof BLOCKED_KINDS)[number];
export type ExitReason = (typeof EXIT_REASONS)[number];
export type GcMode = (typeof GC_MODES)[number];
export type PermissionMode = (typeof PERMISSION_MODES)[number];
export type TurnState = (typeof TURN_STATES)[number];
