import type { Actor } from "../actor.js";
import type { Risk, SideEffect, Surface } from "../capabilities/meta.js";

export const APPROVAL_STATUSES = ["pending", "approved", "rejected", "expired", "cancelled", "consumed"] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

/** One person's vote. */
export interface ApprovalDecision {
  status: "approved" | "rejected";
  approver: Actor;
  comment?: string | undefined;
}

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
  requestedAt: Date;
  expiresAt: Date;
  minApprovers: number;
  status: ApprovalStatus;
  decisions: (ApprovalDecision & { decidedAt: Date })[];
}

export interface ApprovalFilter {
  status?: ApprovalStatus;
  capabilityId?: string;
  actorId?: string;
  correlationId?: string;
  /** `oldest` and `newest` are by time of request. @default "oldest" */
  order?: "oldest" | "newest";
  /** The id of the last record of the page before. */
  after?: string;
  /** @default no limit */
  limit?: number;
}
