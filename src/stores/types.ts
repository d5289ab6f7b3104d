import type { ApprovalCoordinator, AuditEvent, AuditEventType, AuditSink, LimitStore, Surface } from "../core/index.js";

/** An event must meet every field given. */
export interface AuditFilter {
  /** One type, or any of several. */
  type?: AuditEventType | readonly AuditEventType[] | undefined;
  actorId?: string | undefined;
  /** Matches `actor.tenant`. */
  tenant?: string | undefined;
  capabilityId?: string | undefined;
  surface?: Surface | undefined;
  executionId?: string | undefined;
  correlationId?: string | undefined;
  /** Matches `data.approvalId`: the request, the votes and the execution that resumed it. */
  approvalId?: string | undefined;
  /** Inclusive. */
  from?: Date | undefined;
  /** Exclusive. */
  to?: Date | undefined;
}

export interface AuditQuery extends AuditFilter {
  /** @default "newest" */
  order?: "oldest" | "newest" | undefined;
  /** The `next` of the page before, or the `cursor` of any event. */
  after?: string | undefined;
  /** At most 1,000. @default 100 */
  limit?: number | undefined;
}

/** A place in the audit trail. Each open store writes a chain of its own, whose rows count from 1. */
export interface ChainLink {
  writer: number;
  seq: number;
  hash: string;
}

export type StoredAuditEvent = AuditEvent & Readonly<ChainLink> & { readonly cursor: string };

export interface AuditPage {
  events: StoredAuditEvent[];
  /** Absent on the last page. */
  next?: string;
}

export interface AuditProblem {
  /** A `gap` is events that were never stored. The other kinds are changes to what was. */
  kind: "altered" | "missing" | "reordered" | "gap";
  /** Both are 0 for a gap that has no row yet. */
  writer: number;
  seq: number;
  /** The last of a run of missing rows. */
  throughSeq?: number;
  /** The size of a gap. */
  events?: number;
  message: string;
}

export interface VerifyOptions {
  /** The `heads` of an earlier verification, kept elsewhere. They catch a cut-off tail and a rewritten chain. */
  heads?: readonly ChainLink[];
  onProgress?(checked: number, total: number): void;
}

export interface AuditVerification {
  ok: boolean;
  /** The first 1,000. */
  problems: AuditProblem[];
  problemCount: number;
  /** How many of the problems are gaps, and how many events those stand for. */
  gaps: number;
  dropped: number;
  /** The last row of each writer. */
  heads: ChainLink[];
  /** How many rows were checked, and how many had been pruned. */
  rows: number;
  pruned: number;
}

export interface PruneOptions {
  before: Date;
  /** Also removes audit rows that fail verification, and with them the evidence. @default false */
  force?: boolean;
}

export interface PruneResult {
  auditRows: number;
  /** Chains that had no rows left. */
  writers: number;
  approvals: number;
  counters: number;
  /** Where pruning of a chain stopped short. */
  problems: AuditProblem[];
}

export interface StoreOptions {
  /** Opens a store that exists, and never writes to it. @default false */
  readOnly?: boolean;
  /** How many events may wait for the database. Those beyond are dropped, and leave a gap. @default 100_000 */
  maxQueuedEvents?: number;
  /** How long `close`, or a process that is ending, waits for a database that is down. @default 10_000 */
  drainMs?: number;
}

/** Approvals, audit and limits that outlive the process. */
export interface AgentStore {
  readonly approvals: ApprovalCoordinator;
  readonly audit: AuditSink;
  readonly limits: LimitStore;
  /** One page of events, in order of time. */
  queryAudit(query?: AuditQuery): Promise<AuditPage>;
  /** Every event that matches, oldest first, in flat memory. */
  exportAudit(filter?: AuditFilter): AsyncGenerator<StoredAuditEvent, void, undefined>;
  verifyAudit(options?: VerifyOptions): Promise<AuditVerification>;
  /** Removes audit rows, finished approvals and spent counters from before a time. What is left still verifies. */
  prune(options: PruneOptions): Promise<PruneResult>;
  /** Writes the events that are waiting, and then closes. */
  close(): Promise<void>;
}
