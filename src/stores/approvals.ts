import {
  type ApprovalCoordinator,
  type ApprovalFilter,
  type ApprovalStatus,
  type ApprovalTransition,
  type DueApproval,
  type StoredApproval,
  approvalTransitions as transitions,
} from "../core/index.js";
import { APPROVAL_COLUMNS, countQuery, type ListPlace, listQuery, SELECT_PLACE, statusAt } from "./approval-queries.js";
import { approvalRoutines, CHUNK, selectLapsed } from "./approval-routines.js";
import { type Database, StoreError } from "./sql/database.js";
import { keyOf, optionalKey } from "./sql/keys.js";

/** How long a pruned approval keeps its place, for a reader who is part of the way through a list. */
const PLACE_KEPT_MS = 7 * 86_400_000;

/** `request` is the JSON of everything that never changes. */
interface ApprovalRow {
  status: ApprovalStatus;
  decisions: string;
  request: string;
  ended_at: number | null;
  progress: string | null;
  revision: number;
}

function fromRow({ status, decisions, request, ended_at, progress }: ApprovalRow): StoredApproval {
  try {
    return {
      ...JSON.parse(request),
      status,
      decisions: JSON.parse(decisions),
      ...(ended_at !== null && { endedAt: Number(ended_at) }),
      ...(progress !== null && { progress: JSON.parse(progress) }),
    };
  } catch {
    // The parser's own message would quote the row, which holds unredacted input.
    const id = /"id":"([\w-]+)"/.exec(request)?.[1] ?? "unreadable";
    throw new StoreError(`A row of orpc_agent_approvals is damaged (its id is ${id}). Restore it, or delete it.`);
  }
}

/** The columns that change, in the order that the routines take them. */
const stateOf = (approval: StoredApproval) => [
  approval.status,
  JSON.stringify(approval.decisions),
  approval.endedAt ?? null,
  approval.progress ? JSON.stringify(approval.progress) : null,
  transitions.dueAt(approval) ?? null,
];

export class SqlApprovals {
  private readonly routines: ReturnType<typeof approvalRoutines>;
  private created = 0;

  readonly coordinator: ApprovalCoordinator = {
    create: (approval, { maxPending }) => this.create(approval, maxPending),
    get: async (id, now) =>
      (await this.update(id, (stored) => ({ changed: false, approval: transitions.at(stored, now) })))?.approval,
    list: (filter, now) => this.list(filter, now),
    count: (filter, now) => this.count(filter, now),
    decide: (id, decision) => this.update(id, (stored) => transitions.decide(stored, decision)),
    cancel: (id, now) => this.update(id, (stored) => transitions.cancel(stored, now)),
    consume: (id, now, progress) => this.update(id, (stored) => transitions.consume(stored, now, progress)),
    update: (id, transition) => this.update(id, transition),
    due: (now) => this.due(now),
  };

  constructor(
    private readonly db: Database,
    private readonly readOnly: boolean,
  ) {
    this.routines = approvalRoutines(db.dialect);
  }

  /** Removes the finished approvals that were requested before a time, and says how many. */
  async prune(before: number, now: number): Promise<number> {
    await this.expire(now);
    const prunedAt = Date.now();
    await this.inChunks(() => this.db.write(this.routines.forgetPlaces, [prunedAt - PLACE_KEPT_MS]));
    return this.inChunks(() => this.db.write(this.routines.prune, [before, prunedAt]));
  }

  private async inChunks(remove: () => Promise<unknown[]>): Promise<number> {
    for (let total = 0; ; ) {
      const { length } = await remove();
      total += length;
      if (length < CHUNK) return total;
    }
  }

  private async create(approval: StoredApproval, maxPending: number): ReturnType<ApprovalCoordinator["create"]> {
    const { status, decisions, endedAt, progress, ...request } = approval;
    const { id, requestKey, actor, capabilityId, correlationId, toolCallId, requestedAt, expiresAt } = request;
    // So that requests which nobody looks at do not pile up for the next listing.
    if (++this.created % 100 === 0) await this.db.write(this.routines.expire, [requestedAt]);
    const [found] = await this.db.write<ApprovalRow & { next_expiry_at: number | null }>(this.routines.create, [
      ...[id, requestKey, actor.id, actor.kind, actor.tenant, capabilityId, correlationId, toolCallId].map(optionalKey),
      requestedAt,
      expiresAt,
      JSON.stringify(request),
      ...stateOf(approval),
      maxPending,
    ]);
    if (!found) return { outcome: "created", approval };
    if (found.next_expiry_at === null) return { outcome: "existing", approval: fromRow(found) };
    return { outcome: "too-many", nextExpiryAt: Number(found.next_expiry_at) };
  }

  /** Applies a transition to the approval as it stands, and again if another process got in between. */
  private async update(id: string, transition: ApprovalTransition) {
    const key = keyOf(id);
    for (;;) {
      const sql = `SELECT ${APPROVAL_COLUMNS} FROM orpc_agent_approvals WHERE id = $1`;
      const [row] = await this.db.read<ApprovalRow>(sql, [key]);
      if (!row) return undefined;
      const stored = fromRow(row);
      const change = transition(stored);
      // An expiry is stored like any change, so that a process with a slow clock cannot undo it.
      if (change.approval === stored || (this.readOnly && !change.changed)) return change;
      const from = [key, row.revision, row.status];
      if ((await this.db.write(this.routines.swap, [...from, ...stateOf(change.approval)])).length > 0) return change;
    }
  }

  private async expire(now: number): Promise<void> {
    const anyLapsed = `${selectLapsed(this.db.dialect)} LIMIT 1`;
    while ((await this.db.read(anyLapsed, [now])).length > 0) await this.db.write(this.routines.expire, [now]);
  }

  /** With expiries stored, the index on `status` leads straight to an answer. Gives the time if they cannot be. */
  private async unstoredExpiriesAt(now: number): Promise<number | undefined> {
    if (this.readOnly) return now;
    await this.expire(now);
    return undefined;
  }

  private async list(filter: ApprovalFilter, now: number): Promise<StoredApproval[]> {
    const unstored = await this.unstoredExpiriesAt(now);
    const [last] = filter.after === undefined ? [] : await this.db.read<ListPlace>(SELECT_PLACE, [keyOf(filter.after)]);
    const { sql, values } = listQuery(this.db.dialect, filter, last, unstored);
    return (await this.db.read<ApprovalRow>(sql, values)).map((row) => transitions.at(fromRow(row), now));
  }

  private async count(filter: ApprovalFilter, now: number): Promise<number> {
    const { sql, values } = countQuery(this.db.dialect, filter, await this.unstoredExpiriesAt(now));
    return Number((await this.db.read<{ count: number | string }>(sql, values))[0]?.count);
  }

  private due(now: number): Promise<DueApproval[]> {
    return this.db.read<DueApproval>(
      `SELECT id, capability_id AS "capabilityId", ${statusAt("$1")} AS status
      FROM orpc_agent_approvals ${this.db.dialect.using("orpc_agent_approvals_due")}
      WHERE due_at <= $1 ORDER BY due_at`,
      [now],
    );
  }
}
