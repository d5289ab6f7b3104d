import { setImmediate } from "node:timers/promises";
import { AUDIT_EVENT_TYPES, SURFACES } from "../../core/index.js";
import { optionRules as is } from "../../core/internal.js";
import type { Database } from "../sql/database.js";
import type { AuditFilter, AuditPage, AuditQuery, StoredAuditEvent } from "../types.js";
import { decodeRow } from "./rows.js";
import { selectRows } from "./select.js";

const MAX_PAGE = 1000;
const CURSOR = /^-?\d{1,16}_\d{1,9}_\d{1,15}$/;

export const date = is.satisfying((value) => value instanceof Date && !Number.isNaN(value.getTime()), "a valid Date");

const eventType = is.oneOf(AUDIT_EVENT_TYPES);
const filterFields: Record<keyof AuditFilter, is.Rule> = {
  type: (value, at) => (Array.isArray(value) ? is.listOf(eventType) : eventType)(value, at),
  actorId: is.string,
  tenant: is.string,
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

export async function queryAudit(db: Database, query: AuditQuery = {}): Promise<AuditPage> {
  is.assertValid("audit query", query, queryRule);
  const { limit = 100 } = query;
  const rows = await selectRows(db, query, limit + 1);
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
