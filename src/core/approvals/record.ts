import type { Actor } from "../actor.js";
import type { Risk, SideEffect, Surface } from "../capabilities/traits.js";
import type { CapabilityError } from "../errors.js";

export const APPROVAL_STATUSES = ["pending", "approved", "rejected", "expired", "cancelled", "consumed"] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

/** One person's vote. */
export interface ApprovalDecision {
  status: "approved" | "rejected";
  approver: Actor;
  comment?: string | undefined;
}

/** How an approved call ended. It is `unknown` if its process died, or if it was cut off and may still take effect. */
export type ApprovalOutcome = {
  endedAt: Date;
  /** The execution that used the approval. */
  executionId: string | undefined;
  /** Whether `approvals.run` made the call, so that no caller was given its result. */
  automatic: boolean;
} /** `output` has been through `redact.output`. One that is over 1 MiB, or is not data, is omitted. */ & (
  | { status: "completed"; output: unknown; outputOmitted?: true }
  /** `ran` says whether the handler had started. The error has no `cause`. */
  | { status: "failed"; error: CapabilityError; ran: boolean }
  | { status: "unknown" }
);

/** A request for approval, as it leaves the runtime. */
export interface ApprovalRecord {
  id: string;
  capabilityId: string;
  surface: Surface;
  actor: Actor;
  /** The validated input after `redact.approvalInput`; `undefined` where that cannot be applied. */
  input: unknown;
  /** The `inputHash` of the request's audit events. */
  inputHash: string;
  reasons: string[];
  types: string[];
  risk: Risk;
  sideEffect: SideEffect;
  /** The execution that asked. */
  executionId: string;
  correlationId: string | undefined;
  /** The id of the model's tool call that asked. */
  toolCallId: string | undefined;
  requestedAt: Date;
  expiresAt: Date;
  /** When it stopped being pending. */
  endedAt: Date | undefined;
  /** Whether the requester must confirm it. */
  needsConfirmation: boolean;
  /** How many other people must approve it. */
  minApprovers: number;
  status: ApprovalStatus;
  /** Who should be asked next, while it is pending. */
  waitingFor: "requester" | "approver" | undefined;
  /** `by` marks the requester's own answer, and `answerId` is what `confirm` was given with it. */
  decisions: (ApprovalDecision & { decidedAt: Date; by?: "requester"; answerId?: string })[];
  /** Set once its call has ended. A request that is `consumed` and has none is running. */
  outcome: ApprovalOutcome | undefined;
}

export interface ApprovalFilter {
  status?: ApprovalStatus | undefined;
  capabilityId?: string | undefined;
  actorId?: string | undefined;
  tenant?: string | undefined;
  correlationId?: string | undefined;
  toolCallId?: string | undefined;
  /**
   * `oldest` and `newest` are by time of request. `ended` leaves out what is pending, and has the latest `endedAt` first.
   * @default "oldest"
   */
  order?: "oldest" | "newest" | "ended" | undefined;
  /** The id of the last record of the page before. */
  after?: string | undefined;
  /** @default no limit */
  limit?: number | undefined;
}

export type ApprovalCountFilter = Omit<ApprovalFilter, "order" | "after" | "limit">;
