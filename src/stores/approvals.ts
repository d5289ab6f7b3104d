import {
  type ApprovalChange,
  type ApprovalCoordinator,
  type ApprovalFilter,
  type ApprovalStatus,
  type StoredApproval,
  approvalTransitions as transitions,
} from "../core/index.js";
import { approvalRoutines, CHUNK, selectLapsed } from "./approval-routines.js";
import { type Database, parameters, StoreError } from "./sql/database.js";
import { keyOf, optionalKey } from "./sql/keys.js";

/** `request` is the JSON of everything that never changes. */
interface Row {
  status: ApprovalStatus;
  decisions: string;
  request: string;
}

function fromRow({ status, decisions, request }: Row): StoredApproval {
  try {
    return { ...JSON.parse(request), status, decisions: JSON.parse(decisions) };
  } catch {
    // The parser's own message would quote the row, which holds unredacted input.
    const id = /"id":"([\w-]+)"/.exec(request)?.[1] ?? "unreadable";
    throw new StoreError(`A row of orpc_agent_approvals is damaged (its id is ${id}). Restore it, or delete it.`);
  }
}

export class SqlApprovals {
  private readonly routines: ReturnType<typeof approvalRoutines>;
  private created = 0;

  readonly coordinator: ApprovalCoordinator = {
    create: (approval, { maxPending }) => this.create(approval, maxPending),
    list: (filter, now) => this.list(filter, now),
    get: async (id, now) =>
      (await this.change(id, (stored) => ({ changed: false, approval: transitions.at(stored, now) })))?.approval,
    decide: (id, decision) => this.change(id, (stored) => transitions.decide(stored, decision)),
    cancel: (id, now) => this.change(id, (stored) => transitions.cancel(stored, now)),
    consume: (id, now) => this.change(id, (stored) => transitions.consume(stored, now)),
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
    for (let total = 0; ; ) {
      const removed = await this.db.write(this.routines.prune, [before]);
      total += removed.length;
      if (removed.length < CHUNK) return total;
    }
  }

  private async create(approval: StoredApproval, maxPending: number): ReturnType<ApprovalCoordinator["create"]> {
    const { status, decisions, ...request } = approval;
    const { id, requestKey, actor, capabilityId, correlationId, requestedAt, expiresAt } = request;
    // So that requests which nobody looks at do not pile up for the next listing.
    if (++this.created % 100 === 0) await this.db.write(this.routines.expire, [requestedAt]);
    const [found] = await this.db.write<Row & { next_expiry_at: number | null }>(this.routines.create, [
      ...[id, requestKey, actor.id, actor.kind, capabilityId, correlationId].map(optionalKey),
      requestedAt,
      expiresAt,
      status,
      JSON.stringify(decisions),
      JSON.stringify(request),
      maxPending,
    ]);
    if (!found) return { outcome: "created", approval };
    if (found.next_expiry_at === null) return { outcome: "existing", approval: fromRow(found) };
    return { outcome: "too-many", nextExpiryAt: Number(found.next_expiry_at) };
  }

  /** Applies a transition to the approval as it stands, and again if another process got in between. */
  private async change(id: string, transition: (stored: StoredApproval) => ApprovalChange) {
    const key = keyOf(id);
    for (;;) {
      const sql = "SELECT status, decisions, request FROM orpc_agent_approvals WHERE id = $1";
      const [row] = await this.db.read<Row>(sql, [key]);
      if (!row) return undefined;
      const stored = fromRow(row);
      const change = transition(stored);
      // An expiry is stored like any change, so that a process with a slow clock cannot undo it.
      if (change.approval === stored || (this.readOnly && !change.changed)) return change;
      const { status, decisions } = change.approval;
      const states = [row.status, row.decisions, status, JSON.stringify(decisions)];
      if ((await this.db.write(this.routines.swap, [key, ...states])).length > 0) return change;
    }
  }

  private async expire(now: number): Promise<void> {
    const anyLapsed = `${selectLapsed(this.db.dialect)} LIMIT 1`;
    while ((await this.db.read(anyLapsed, [now])).length > 0) await this.db.write(this.routines.expire, [now]);
  }

  private async list(filter: ApprovalFilter, now: number): Promise<StoredApproval[]> {
    // With expiries stored, the index on `status` leads straight to the answer.
    if (!this.readOnly) await this.expire(now);
    const { status, order, after, limit } = filter;
    const { values, add } = parameters();
    const equal = Object.entries({
      correlation_id: filter.correlationId,
      actor_id: filter.actorId,
      capability_id: filter.capabilityId,
      status,
    }).flatMap(([column, value]) => (value === undefined ? [] : [{ column, value }]));
    const conditions = equal.map(({ column, value }) => `${column} = ${add(keyOf(value))}`);

    const sql = "SELECT requested_at, serial FROM orpc_agent_approvals WHERE id = $1";
    const [last] = after === undefined ? [] : await this.db.read<Record<string, number>>(sql, [keyOf(after)]);
    const [beyond, direction] = order === "newest" ? ["<", "DESC"] : [">", "ASC"];
    if (last) {
      conditions.push(
        `(requested_at, serial) ${beyond} (${add(Number(last.requested_at))}, ${add(Number(last.serial))})`,
      );
    }
    // Open approvals are few, however long the history.
    const index = status === "pending" || status === "approved" ? "status" : (equal[0]?.column ?? "time");
    const rows = await this.db.read<Row>(
      `SELECT status, decisions, request
      FROM orpc_agent_approvals ${this.db.dialect.using(`orpc_agent_approvals_${index}`)}
      WHERE ${conditions.join(" AND ") || "true"}
      ORDER BY requested_at ${direction}, serial ${direction} ${limit === undefined ? "" : `LIMIT ${add(limit)}`}`,
      values,
    );
    return rows.map((row) => transitions.at(fromRow(row), now));
  }
}
