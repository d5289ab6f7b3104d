import { setImmediate } from "node:timers/promises";
import { AUDIT_EVENT_TYPES, optionRules as is, SURFACES } from "../../core/index.js";
import { type Database, parameters } from "../sql/database.js";
import { keyOf } from "../sql/keys.js";
import type { AuditFilter, AuditPage, AuditQuery, StoredAuditEvent } from "../types.js";
import { type AuditRow, COLUMN_LIST, decodeRow } from "./rows.js";

const MAX_PAGE = 1000;
const CURSOR = /^-?\d{1,16}_\d{1,9}_\d{1,15}$/;

export const date = is.satisfying((value) => value instanceof Date && !Number.isNaN(value.getTime()), "a valid Date");

const eventType = is.oneOf(AUDIT_EVENT_TYPES);
const filterFields: Record<keyof AuditFilter, is.Rule> = {
  type: (value, at) => (Array.isArray(value) ? is.listOf(eventType) : eventType)(value, at),
  actorId: is.string,
  capabilityId: is.string,
  surface: is.oneOf(SURFACES),
  executionId: is.string,
  correlationId: is.string,
  approvalId: is.string,
  from: date,
  to: date,
};
const filterRule = is.shape(filterFields);
const queryRule = is.shape({
  ...filterFields,
  order: is.oneOf(["oldest", "newest"]),
  after: is.satisfying((value) => typeof value === "string" && CURSOR.test(value), "a cursor from an earlier page"),
  limit: is.integer(1, MAX_PAGE),
});

/** One condition for each index, starting with the one that is likely to match the fewest rows. */
function equalities(filter: AuditFilter) {
  const columns = {
    execution_id: filter.executionId,
    approval_id: filter.approvalId,
    correlation_id: filter.correlationId,
    actor_id: filter.actorId,
    capability_id: filter.capabilityId,
    type: filter.type,
    surface: filter.surface,
  };
  return Object.entries(columns).flatMap(([column, value]) =>
    value === undefined ? [] : [{ column, anyOf: [...new Set([value].flat())].map(keyOf) }],
  );
}

export async function queryAudit(db: Database, query: AuditQuery = {}): Promise<AuditPage> {
  is.assertValid("audit query", query, queryRule);
  const { order = "newest", after, limit = 100 } = query;
  const equal = equalities(query);
  if (equal.some(({ anyOf }) => anyOf.length === 0)) return { events: [] };

  const { values, add } = parameters();
  const [leading, ...others] = equal;
  const conditions = others.map(({ column, anyOf }) => `${column} IN (${anyOf.map(add).join(", ")})`);
  const [beyond, direction] = order === "newest" ? ["<", "DESC"] : [">", "ASC"];
  let from = query.from?.getTime();
  let to = query.to?.getTime();
  if (after !== undefined) {
    const position = after.split("_").map(Number) as [at: number, writer: number, seq: number];
    conditions.push(`(at, writer, seq) ${beyond} (${position.map(add).join(", ")})`);
    // A bound that the cursor has passed is left out, or the scan might start from it on every page.
    if (order === "oldest" && from !== undefined && from <= position[0]) from = undefined;
    if (order === "newest" && to !== undefined && to > position[0]) to = undefined;
  }
  if (from !== undefined) conditions.push(`at >= ${add(from)}`);
  if (to !== undefined) conditions.push(`at < ${add(to)}`);

  const page = `ORDER BY at ${direction}, writer ${direction}, seq ${direction} LIMIT ${add(limit + 1)}`;
  const table = `orpc_agent_audit ${db.dialect.using(`orpc_agent_audit_${leading?.column ?? "at"}`)}`;
  // An index is in order of time only within one value, so each value is read by itself.
  const scans = (leading?.anyOf.map((value) => `${leading.column} = ${add(value)}`) ?? ["true"]).map(
    (first) => `SELECT ${COLUMN_LIST} FROM ${table} WHERE ${[first, ...conditions].join(" AND ")} ${page}`,
  );
  const merged = `${scans.map((scan) => `SELECT * FROM (${scan}) AS scan`).join(" UNION ALL ")} ${page}`;
  const rows = await db.read<AuditRow>(scans.length === 1 ? scans.join() : merged, values);
  const events = rows.slice(0, limit).map(decodeRow);
  return rows.length > limit ? { events, next: events.at(-1)?.cursor } : { events };
}

export async function* exportAudit(db: Database, filter: AuditFilter = {}): AsyncGenerator<StoredAuditEvent, void> {
  is.assertValid("audit filter", filter, filterRule);
  let after: string | undefined;
  do {
    const { events, next } = await queryAudit(db, { ...filter, order: "oldest", after, limit: MAX_PAGE });
    yield* events;
    after = next;
    // SQLite answers without leaving the event loop a turn.
    await setImmediate();
  } while (after !== undefined);
}
