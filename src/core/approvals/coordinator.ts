import type { Actor } from "../actor.js";
import type { ApprovalDecision, ApprovalFilter, ApprovalRecord } from "./record.js";

export interface StoredActor extends Omit<Actor, "attributes"> {
  /** Encoded. */
  readonly attributes?: string;
}

export interface StoredDecision extends Readonly<Omit<ApprovalDecision, "approver">> {
  readonly approver: StoredActor;
  readonly decidedAt: number;
}

type Converted = "actor" | "input" | "requestedAt" | "expiresAt" | "decisions";

/** An approval as a coordinator keeps it: plain JSON, with times in epoch milliseconds. It holds unredacted input. */
export interface StoredApproval extends Readonly<Omit<ApprovalRecord, Converted>> {
  readonly actor: StoredActor;
  /** The validated input, encoded. */
  readonly input: string;
  /** The input as it arrived, encoded. */
  readonly rawInput: string;
  readonly idempotencyKey: string;
  /** Equal for two requests that ask the same thing. */
  readonly requestKey: string;
  /** A hash of everything that was asked, checked before it runs. */
  readonly seal: string;
  readonly requestedAt: number;
  readonly expiresAt: number;
  readonly decisions: readonly StoredDecision[];
}

export type CreateOutcome =
  | { outcome: "created" | "existing"; approval: StoredApproval }
  /** `nextExpiryAt` is when the first of the actor's pending requests expires. */
  | { outcome: "too-many"; nextExpiryAt: number };

/** The approval after an operation, and whether this very operation changed it. */
export interface ApprovalChange {
  changed: boolean;
  approval: StoredApproval;
}

/**
 * Keeps approvals. Each method is atomic, and gives approvals as they stand at `now`; for an unknown id it gives
 * `undefined`. `approvalTransitions` has the rules, and `orpc-agent/testing` the contract suite.
 */
export interface ApprovalCoordinator {
  /**
   * Gives the open (pending or approved) approval with the same `requestKey` if there is one. Else stores this one,
   * unless its actor has `maxPending` pending already. The time is `approval.requestedAt`.
   */
  create(approval: StoredApproval, limits: { maxPending: number }): Promise<CreateOutcome>;
  get(id: string, now: number): Promise<StoredApproval | undefined>;
  /** In order of `requestedAt`, and of creation among equals. An `after` that is unknown gives the first page. */
  list(filter: ApprovalFilter, now: number): Promise<StoredApproval[]>;
  /** The time is `decision.decidedAt`. */
  decide(id: string, decision: StoredDecision): Promise<ApprovalChange | undefined>;
  cancel(id: string, now: number): Promise<ApprovalChange | undefined>;
  consume(id: string, now: number): Promise<ApprovalChange | undefined>;
}
