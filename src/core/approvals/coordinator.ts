import type { Actor } from "../actor.js";
import type { CapabilityErrorOptions } from "../errors.js";
import type {
  ApprovalCountFilter,
  ApprovalDecision,
  ApprovalFilter,
  ApprovalRecord,
  ApprovalStatus,
} from "./record.js";

export interface StoredActor extends Omit<Actor, "attributes"> {
  /** Encoded. */
  readonly attributes?: string;
}

export interface StoredDecision extends Readonly<Omit<ApprovalDecision, "approver">> {
  readonly approver: StoredActor;
  readonly decidedAt: number;
  readonly by?: "requester";
  readonly answerId?: string;
}

export type StoredError = Omit<CapabilityErrorOptions, "message" | "details" | "cause"> & {
  /** Encoded. */
  details?: string | undefined;
};

export type StoredOutcome = {
  readonly endedAt: number;
} /** `output` is encoded, and absent if it could not be kept. */ & (
  | { readonly status: "completed"; readonly output?: string | undefined }
  | { readonly status: "failed"; readonly error: StoredError; readonly ran: boolean }
  | { readonly status: "unknown" }
);

/** The execution that uses an approval. */
export interface ApprovalUse {
  readonly executionId: string;
  /** Whether `approvals.run` began it. */
  readonly automatic: boolean;
}

/** What `approvals.notify` owes for a request. */
export interface Announcement {
  /** When it is next tried. Absent once nothing is owed. */
  readonly dueAt?: number | undefined;
  readonly attempts: number;
  /** The notifiers that have delivered it. */
  readonly told: readonly string[];
}

/** The work that a request sets off. A coordinator keeps it as it is given. */
export interface ApprovalProgress {
  readonly announcement?: Announcement | undefined;
  readonly use?: ApprovalUse | undefined;
  readonly outcome?: StoredOutcome | undefined;
  /** Until then one process is dealing with the request, or it is waiting to be tried again. */
  readonly heldUntil?: number | undefined;
  /** How often `approvals.run` has tried it without getting as far as the handler. */
  readonly failedStarts?: number | undefined;
  /** How often the hook that tells how it ended has thrown. */
  readonly failedTells?: number | undefined;
  /** Whether the application has heard of its expiry or outcome. A rejection is owed only while it is `false`. */
  readonly isTold?: boolean | undefined;
}

type Unconverted = "id" | "capabilityId" | "surface" | "inputHash" | "reasons" | "types" | "risk" | "sideEffect";

/** An approval as a coordinator keeps it: plain JSON, with times in epoch milliseconds. It holds unredacted input. */
export interface StoredApproval
  extends Readonly<Pick<ApprovalRecord, Unconverted | "executionId" | "correlationId" | "minApprovers">> {
  readonly actor: StoredActor;
  /** The validated input, encoded. */
  readonly input: string;
  /** The input as it arrived, encoded. */
  readonly rawInput: string;
  /** Set if the input holds instances of classes: what an approver sees, redacted while those were at hand. */
  readonly shownInput?: string | undefined;
  readonly idempotencyKey: string;
  readonly toolCallId?: string | undefined;
  readonly needsConfirmation?: boolean | undefined;
  /** Equal for two requests that ask the same thing. */
  readonly requestKey: string;
  /** A hash of everything that was asked, checked before it runs. */
  readonly seal: string;
  readonly requestedAt: number;
  readonly expiresAt: number;

  // Only these change.
  readonly status: ApprovalStatus;
  readonly decisions: readonly StoredDecision[];
  readonly endedAt?: number | undefined;
  readonly progress?: ApprovalProgress | undefined;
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

/** A pure function, which may be applied more than once. It gives back the same object if there is nothing to store. */
export type ApprovalTransition = (stored: StoredApproval) => ApprovalChange;

export type DueApproval = Pick<StoredApproval, "id" | "capabilityId" | "status">;

/**
 * Keeps approvals. Each method is atomic, and gives approvals as they stand at `now`; for an unknown id it gives
 * `undefined`. `approvalTransitions` has the rules, and `orpc-agent/testing` the contract suite.
 */
export interface ApprovalCoordinator {
  /**
   * Gives the open (pending or approved) approval with the same `requestKey` if there is one. Else stores this one,
   * unless its actor (by id, kind and tenant) has `maxPending` pending already. The time is `approval.requestedAt`.
   */
  create(approval: StoredApproval, limits: { maxPending: number }): Promise<CreateOutcome>;
  get(id: string, now: number): Promise<StoredApproval | undefined>;
  /**
   * In order of `requestedAt` or `endedAt`, and of creation among equals. An `after` that was lately removed keeps its
   * place, and one that is unknown gives the first page.
   */
  list(filter: ApprovalFilter, now: number): Promise<StoredApproval[]>;
  count(filter: ApprovalCountFilter, now: number): Promise<number>;
  /** The time is `decision.decidedAt`. */
  decide(id: string, decision: StoredDecision): Promise<ApprovalChange | undefined>;
  cancel(id: string, now: number): Promise<ApprovalChange | undefined>;
  consume(id: string, now: number, progress?: ApprovalProgress): Promise<ApprovalChange | undefined>;
  /** Applies any other transition to the approval as it is stored. */
  update(id: string, transition: ApprovalTransition): Promise<ApprovalChange | undefined>;
  /** Those whose `approvalTransitions.dueAt` has come, soonest first. */
  due(now: number): Promise<DueApproval[]>;
}
