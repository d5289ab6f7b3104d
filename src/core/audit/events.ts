import type { ActorRef } from "../actor.js";
import type { Risk, SideEffect, Surface } from "../capabilities/traits.js";
import type { ErrorCode, Stage } from "../errors.js";
import type { Stance } from "../policies/decisions.js";
import type { PolicyPhase } from "../policies/policy.js";

export type DenialReason =
  "unknown" | "not-exposed" | "hidden" | "missing-scope" | "policy-denied" | "policy-failed" | "rate-limited";

/** One policy's stance. Messages and reasons are left out, since they often quote the input. */
export interface PolicyDecisionRecord {
  policy: string;
  phase: PolicyPhase;
  decision: Stance["type"];
  /** The code of a denial, or of an allowance that has one. */
  code?: string;
  /** Set if the stance was not enforced. */
  shadow?: true;
}

interface Judged {
  policyDecisions: readonly PolicyDecisionRecord[];
}

interface Vote {
  approvalId: string;
  approver: ActorRef;
  /** Set on the requester's own confirmation or refusal. */
  by?: "requester";
}

export interface AuditData {
  "capabilities.discovered": {
    count: number;
    surface: Surface;
    /** Equal for equal lists. */
    digest: string;
    /** Only with `audit.verbose`. */
    ids?: string[];
    /** How often each shadow policy would have changed the list. */
    shadowed?: Record<string, number>;
  };
  /** `approvalId` is set on a resume. */
  "capability.requested": { approvalId?: string };
  "capability.denied": Judged & { reason: DenialReason; code: ErrorCode };
  "capability.approval_requested": Judged & {
    approvalId: string;
    types: readonly string[];
    minApprovers: number;
    needsConfirmation?: true;
    /** Whether the request was already open. */
    repeated: boolean;
  };
  /** One for each vote. The request is granted when `approvals` reaches `minApprovers`, and any confirmation is in. */
  "capability.approved": Vote & { approvals: number; minApprovers: number };
  "capability.rejected": Vote;
  /** Someone tried to decide a request that was not theirs to decide. */
  "capability.decision_refused": Vote & { code: ErrorCode };
  "capability.approval_cancelled": { approvalId: string; cancelledBy?: ActorRef };
  /** `wasApproved` says that it was granted, and then not used in time. */
  "capability.approval_expired": { approvalId: string; wasApproved: boolean };
  "capability.started": Judged & { sideEffect: SideEffect; risk: Risk; approvalId?: string };
  "capability.retried": { attempt: number; code: ErrorCode; delayMs: number };
  "capability.completed": { durationMs: number; attempts: number; chunks?: number };
  "capability.failed": Ended;
  "capability.cancelled": Ended;
  "capability.settled_late": { outcome: "completed" | "failed"; durationMs: number };
  /** Stands for events that were dropped. `from` and `to` are the ISO times of the first and the last. */
  "audit.gap": { events: number; from: string; to: string };
}

interface Ended {
  code: ErrorCode;
  /** The code of the oRPC error, if the caller was told it. */
  orpcCode?: string;
  stage: Stage;
  /** Whether the handler had started, and so may have had effects. */
  executedBeforeFailure: boolean;
  attempts: number;
  chunks?: number;
}

export type AuditEventType = keyof AuditData;

export const AUDIT_EVENT_TYPES = Object.keys({
  "capabilities.discovered": true,
  "capability.requested": true,
  "capability.denied": true,
  "capability.approval_requested": true,
  "capability.approved": true,
  "capability.rejected": true,
  "capability.decision_refused": true,
  "capability.approval_cancelled": true,
  "capability.approval_expired": true,
  "capability.started": true,
  "capability.retried": true,
  "capability.completed": true,
  "capability.failed": true,
  "capability.cancelled": true,
  "capability.settled_late": true,
  "audit.gap": true,
} satisfies Record<AuditEventType, true>) as readonly AuditEventType[];

/** Whose call an event is about. The last four are absent from `capabilities.discovered`. */
export interface AuditSubject {
  readonly surface: Surface;
  readonly actor: ActorRef;
  readonly correlationId?: string;
  readonly executionId?: string;
  readonly capabilityId?: string;
  /** A keyed hash of the raw input. */
  readonly inputHash?: string;
}

/** In the `data` of each event of a call that was given them. */
export interface CallMarks {
  toolCallId?: string;
  label?: string;
}

export type AuditEvent<TType extends AuditEventType = AuditEventType> = {
  [Type in TType]: AuditSubject & {
    readonly type: Type;
    readonly timestamp: Date;
    readonly data: AuditData[Type] & CallMarks;
  };
}[TType];

/** Receives each event as it happens. If it returns a promise, the event is stored when that resolves. */
export interface AuditSink {
  (event: AuditEvent): unknown;
  /** Writes and decisions wait for their event while the sink is healthy, and go on when it is not. */
  readonly durable?: boolean;
  /** Takes, in the sink's stead, an event that a strict call waits on: it should fail soon, not wait out an outage. */
  urgently?(event: AuditEvent): unknown;
  /** While the sink is far behind it gives a promise, which new calls wait for. That must soon resolve. */
  backlog?(): Promise<void> | undefined;
  /** Takes a function to call once whenever it starts holding events that it cannot write, and so rejects none. */
  onOutage?(report: (cause: unknown) => void): void;
}
