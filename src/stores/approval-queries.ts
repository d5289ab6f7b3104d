// The statements that list and count approvals, each on the index that leads straight to its answer.
import type { ApprovalFilter } from "../core/index.js";
import { type Dialect, parameters } from "./sql/database.js";
import { keyOf } from "./sql/keys.js";

export const APPROVAL_COLUMNS = "status, decisions, request, ended_at, progress, revision";

/** Where an approval stands in each order. Postgres gives `serial` as text. */
export interface ListPlace {
  requested_at: number;
  ended_at: number | null;
  serial: number | string;
}

export const SELECT_PLACE = ["orpc_agent_approvals", "orpc_agent_pruned_approvals"]
  .map((table) => `SELECT requested_at, ended_at, serial FROM ${table} WHERE id = $1`)
  .join(" UNION ALL ");

/** The status at `now`, whether or not an expiry has been stored. */
export const statusAt = (now: string) =>
  `CASE WHEN status IN ('pending', 'approved') AND expires_at <= ${now} THEN 'expired' ELSE status END`;

/** Open approvals are few, however long the history, and so are those of one call or one conversation. */
function indexFor({ status, order, tenant, toolCallId, correlationId, actorId, capabilityId }: ApprovalFilter): string {
  const ofTenant = tenant === undefined ? "" : "tenant_";
  if (status === "pending" || status === "approved") return `${ofTenant}status`;
  if (correlationId !== undefined) return "correlation_id";
  if (toolCallId !== undefined) return "tool_call_id";
  if (actorId !== undefined) return "actor_id";
  if (order === "ended") return `${ofTenant}ended`;
  if (tenant !== undefined) return status === undefined ? "tenant" : "tenant_status";
  if (capabilityId !== undefined) return "capability_id";
  return status === undefined ? "time" : "status";
}

function matching({ using }: Dialect, filter: ApprovalFilter, unstoredExpiriesAt: number | undefined) {
  const { values, add } = parameters();
  const conditions = Object.entries({
    correlation_id: filter.correlationId,
    tool_call_id: filter.toolCallId,
    actor_id: filter.actorId,
    tenant: filter.tenant,
    capability_id: filter.capabilityId,
    status: filter.status === "expired" && unstoredExpiriesAt !== undefined ? undefined : filter.status,
  }).flatMap(([column, value]) => (value === undefined ? [] : [`${column} = ${add(keyOf(value))}`]));
  if (filter.status !== undefined && unstoredExpiriesAt !== undefined) {
    conditions.push(`${statusAt(add(unstoredExpiriesAt))} = ${add(filter.status)}`);
  }
  if (filter.order === "ended") conditions.push("ended_at IS NOT NULL");
  const table = `orpc_agent_approvals ${using(`orpc_agent_approvals_${indexFor(filter)}`)}`;
  return { values, add, conditions, from: () => `FROM ${table} WHERE ${conditions.join(" AND ") || "true"}` };
}

/** A store that is read-only cannot store expiries first, and passes the time as `unstoredExpiriesAt`. */
export function countQuery(dialect: Dialect, filter: ApprovalFilter, unstoredExpiriesAt?: number) {
  const { from, values } = matching(dialect, filter, unstoredExpiriesAt);
  return { sql: `SELECT count(*) AS count ${from()}`, values };
}

export function listQuery(dialect: Dialect, filter: ApprovalFilter, last?: ListPlace, unstoredExpiriesAt?: number) {
  const { order = "oldest", limit } = filter;
  const { from, conditions, values, add } = matching(dialect, filter, unstoredExpiriesAt);
  const time = order === "ended" ? "ended_at" : "requested_at";
  const [beyond, direction] = order === "oldest" ? [">", "ASC"] : ["<", "DESC"];
  if (last && last[time] !== null) {
    conditions.push(`(${time}, serial) ${beyond} (${add(Number(last[time]))}, ${add(Number(last.serial))})`);
  }
  const sql = `SELECT ${APPROVAL_COLUMNS} ${from()}
    ORDER BY ${time} ${direction}, serial ${direction} ${limit === undefined ? "" : `LIMIT ${add(limit)}`}`;
  return { sql, values };
}
