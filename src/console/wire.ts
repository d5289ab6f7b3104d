// What the handler sends and the page reads. Times are epoch milliseconds.
import type { Actor, ApprovalRecord, AuditData, AuditEvent, AuditEventType } from "../core/index.js";
import type { Gate } from "../inventory/gates.js";

/** Carries the runtime's clock on every answer, since the time left must not depend on the browser's. */
export const CLOCK_HEADER = "x-console-now";

export type Person = Omit<Actor, "attributes">;

export interface Session {
  viewer: Person;
  hasTrail: boolean;
}

export interface Page<TItem> {
  items: TItem[];
  /** Pass it as `after` to go on. A page may be short, or empty, and still have one. */
  next?: string;
}

/** A value made ready to read. JSON's own scalars and arrays stand for themselves. */
export type Shown =
  | string
  | number
  | boolean
  | null
  | Shown[]
  | { fields: [name: string, value: Shown][] }
  | { type: string; value: Shown };

type Copied = "id" | "capabilityId" | "surface" | "risk" | "sideEffect" | "status" | "minApprovers";

export interface ApprovalSummary extends Pick<ApprovalRecord, Copied> {
  actor: Person;
  /** The start of the input, on one line. */
  preview: string;
  requestedAt: number;
  expiresAt: number;
  decisions: { status: "approved" | "rejected"; approver: Person; comment?: string; decidedAt: number }[];
}

/** Why the viewer cannot decide a pending request. */
export type Obstacle = "own-request" | "already-voted" | "not-allowed";

export interface ApprovalDetail
  extends ApprovalSummary,
    Pick<ApprovalRecord, "reasons" | "types" | "executionId" | "correlationId"> {
  description?: string;
  obstacle?: Obstacle;
}

/** Without a `value` the capability takes no input, unless `mayBeWithheld`. */
export interface ApprovalInput {
  value?: Shown;
  mayBeWithheld?: boolean;
}

export type TrailEvent = {
  [Type in AuditEventType]: Omit<AuditEvent, "type" | "timestamp" | "data"> & {
    key: string;
    type: Type;
    timestamp: number;
    data: AuditData[Type];
  };
}[AuditEventType];

/** The events that end a call, in the order that the chart stacks them. */
export const OUTCOMES = [
  "capability.completed",
  "capability.approval_requested",
  "capability.denied",
  "capability.failed",
  "capability.cancelled",
] as const satisfies AuditEventType[];

export const BUCKETS = 60;

export interface OutcomeCounts {
  /** For each of `BUCKETS` equal spans of time, one count for each of `OUTCOMES`. */
  counts: number[][];
  next?: string;
}

export interface CatalogueEntry extends Pick<ApprovalRecord, "id" | "risk" | "sideEffect"> {
  description: string;
  surfaces: ApprovalRecord["surface"][];
  tags: readonly string[];
  gates: Gate[];
}

export interface Refusal {
  error: { code: string; message: string };
}
