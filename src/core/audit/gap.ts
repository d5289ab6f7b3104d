import type { AuditEvent } from "./events.js";

/** A run of events that were dropped, with the times of the first and the last in epoch milliseconds. */
export interface AuditGap {
  readonly events: number;
  readonly from: number;
  readonly to: number;
}

/** The gap that dropping an event would leave. A gap's own event stands for all that it counts. */
export function gapOf(event: AuditEvent): AuditGap {
  const at = event.timestamp.getTime();
  if (event.type !== "audit.gap") return { events: 1, from: at, to: at };
  return { events: event.data.events, from: Date.parse(event.data.from), to: at };
}

export const joinGaps = (a: AuditGap | undefined, b: AuditGap): AuditGap =>
  a ? { events: a.events + b.events, from: Math.min(a.from, b.from), to: Math.max(a.to, b.to) } : b;

export const gapEvent = ({ events, from, to }: AuditGap): AuditEvent<"audit.gap"> => ({
  type: "audit.gap",
  timestamp: new Date(to),
  surface: "direct",
  actor: { id: "orpc-agent", kind: "service" },
  data: { events, from: new Date(from).toISOString(), to: new Date(to).toISOString() },
});

/** An event was not stored, and will not be. */
export class AuditDroppedError extends Error {
  override readonly name = "AuditDroppedError";
}
