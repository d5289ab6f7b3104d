import type { AuditEventType } from "../../core/index.js";

/** The events that end a call, in the order that the chart stacks them. */
export const OUTCOMES = [
  "capability.completed",
  "capability.approval_requested",
  "capability.denied",
  "capability.failed",
  "capability.cancelled",
] as const satisfies AuditEventType[];

export const BUCKETS = 60;
