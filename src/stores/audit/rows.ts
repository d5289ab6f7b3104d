// An audit event as a row, and the hash that chains it to the row before.
import { hash } from "node:crypto";
import type { AuditEvent } from "../../core/index.js";
import { keyOf, optionalKey } from "../sql/keys.js";
import type { ChainLink, StoredAuditEvent } from "../types.js";

/**
 * In the order that they are hashed. `seq` is left out, and `previous` says where a row belongs.
 * A null `tenant` is left out too, so that rows from before that column keep their hashes.
 */
const HASHED_COLUMNS = {
  tenant: "text",
  at: "bigint",
  type: "text",
  surface: "text",
  actor_id: "text",
  actor_kind: "text",
  capability_id: "text",
  execution_id: "text",
  correlation_id: "text",
  input_hash: "text",
  approval_id: "text",
  data: "text",
  verbatim: "text",
  writer: "integer",
  previous: "text",
} as const;

export const ALL_COLUMNS = { ...HASHED_COLUMNS, seq: "bigint", hash: "text" } as const;
export const COLUMN_LIST = Object.keys(ALL_COLUMNS).join(", ");

export interface AuditRow extends Record<"type" | "surface" | "actor_id" | "actor_kind" | "data" | "hash", string> {
  at: number | string;
  seq: number | string;
  writer: number;
  tenant: string | null;
  capability_id: string | null;
  execution_id: string | null;
  correlation_id: string | null;
  input_hash: string | null;
  /** Repeats `data.approvalId`, for its index. */
  approval_id: string | null;
  /** The JSON of the event's identifiers, if a column had to hold the hash of one. */
  verbatim: string | null;
  /** The `seq` and `hash` of the row before. */
  previous: string;
}

export const linkTo = ({ seq, hash }: Omit<ChainLink, "writer">): string => `${seq}:${hash}`;
export const seqOfLink = (link: string): number => Number.parseInt(link, 10);

const NO_TENANT = "[null,";
const digest = (json: string) =>
  hash("sha256", json.startsWith(NO_TENANT) ? `[${json.slice(NO_TENANT.length)}` : json, "base64url");

/** An event's own columns, as a JSON array without its closing bracket. It is fixed now, whatever other sinks do. */
export function encodeEvent(event: AuditEvent): string {
  const { type, surface, actor, capabilityId, executionId, correlationId, inputHash } = event;
  const at = event.timestamp.getTime();
  if (Number.isNaN(at)) throw new TypeError("An audit event needs a valid timestamp");
  const required = [type, surface, actor.id, actor.kind];
  const optional = [capabilityId, executionId, correlationId, inputHash];
  const keys = [...required.map(keyOf), ...optional.map(optionalKey)];
  const tenant = optionalKey(actor.tenant);
  const isPlain =
    tenant === (actor.tenant ?? null) &&
    [...required, ...optional].every((text, index) => text === undefined || text === keys[index]);
  const verbatim = isPlain
    ? null
    : JSON.stringify({ type, surface, actor, capabilityId, executionId, correlationId, inputHash });
  const data: object = event.data ?? {};
  const approvalId = "approvalId" in data && typeof data.approvalId === "string" ? keyOf(data.approvalId) : null;
  return JSON.stringify([tenant, at, ...keys, approvalId, JSON.stringify(data), verbatim]).slice(0, -1);
}

/** Chains encoded events on after `head`. Gives the rows as JSON, in the order of `ALL_COLUMNS`, and the new head. */
export function chain(events: readonly string[], head: ChainLink): { rows: string; head: ChainLink } {
  const last = { ...head };
  const rows = events.map((event) => {
    const hashed = `${event},${last.writer},"${linkTo(last)}"`;
    last.hash = digest(`${hashed}]`);
    return `${hashed},${++last.seq},"${last.hash}"]`;
  });
  return { rows: `[${rows.join(",")}]`, head: last };
}

const hashedNames = Object.keys(HASHED_COLUMNS) as (keyof typeof HASHED_COLUMNS)[];

export const hashOfRow = (row: AuditRow): string =>
  digest(JSON.stringify(hashedNames.map((name) => (name === "at" ? Number(row.at) : row[name]))));

/** A row that was tampered with must still list, or it would hide all the rows around it. */
function parseOr(json: string, fallback: object): object {
  try {
    return JSON.parse(json);
  } catch {
    return fallback;
  }
}

export function decodeRow(row: AuditRow): StoredAuditEvent {
  const { writer, hash } = row;
  const seq = Number(row.seq);
  const event = {
    type: row.type,
    timestamp: new Date(Number(row.at)),
    surface: row.surface,
    actor: { id: row.actor_id, kind: row.actor_kind, ...(row.tenant !== null && { tenant: row.tenant }) },
    executionId: row.execution_id ?? undefined,
    capabilityId: row.capability_id ?? undefined,
    correlationId: row.correlation_id ?? undefined,
    inputHash: row.input_hash ?? undefined,
    data: parseOr(row.data, { unreadable: row.data }),
    writer,
    seq,
    hash,
    cursor: `${row.at}_${writer}_${seq}`,
  };
  return (row.verbatim === null ? event : { ...event, ...parseOr(row.verbatim, {}) }) as StoredAuditEvent;
}
