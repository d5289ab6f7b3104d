// Finds a page of audit rows by walking one index from the cursor, so that the size of the trail does not matter.
import { type Database, parameters } from "../sql/database.js";
import { keyOf } from "../sql/keys.js";
import type { AuditQuery } from "../types.js";
import { type AuditRow, COLUMN_LIST } from "./rows.js";

/** How many entries of an index are looked at to judge how sparse it is. */
const SAMPLE = 200;

/** Each of these columns has an index, in order of time within each value. */
interface Equality {
  column: string;
  anyOf: string[];
}

function equalitiesOf(query: AuditQuery): Equality[] {
  const columns = {
    execution_id: query.executionId,
    approval_id: query.approvalId,
    correlation_id: query.correlationId,
    actor_id: query.actorId,
    tenant: query.tenant,
    capability_id: query.capabilityId,
    type: query.type,
    surface: query.surface,
  };
  return Object.entries(columns).flatMap(([column, value]) =>
    value === undefined ? [] : [{ column, anyOf: [...new Set([value].flat())].map(keyOf) }],
  );
}

/** Builds one statement's scans, all over the query's stretch of time and in its order. */
function scanner(db: Database, { order = "newest", after, ...query }: AuditQuery) {
  const { values, add } = parameters();
  const [beyond, direction] = order === "newest" ? ["<", "DESC"] : [">", "ASC"];
  const range: string[] = [];
  let from = query.from?.getTime();
  let to = query.to?.getTime();
  if (after !== undefined) {
    const position = after.split("_").map(Number) as [at: number, writer: number, seq: number];
    range.push(`(at, writer, seq) ${beyond} (${position.map(add).join(", ")})`);
    // A bound that the cursor has passed is left out, or the scan might start from it on every page.
    if (order === "oldest" && from !== undefined && from <= position[0]) from = undefined;
    if (order === "newest" && to !== undefined && to > position[0]) to = undefined;
  }
  if (from !== undefined) range.push(`at >= ${add(from)}`);
  if (to !== undefined) range.push(`at < ${add(to)}`);
  const inOrder = `ORDER BY at ${direction}, writer ${direction}, seq ${direction}`;

  /** The first rows of an index. Each value is read by itself, and the results are merged. */
  function scan(columns: string, index: Equality | undefined, conditions: readonly string[], limit: number): string {
    const table = `orpc_agent_audit ${db.dialect.using(`orpc_agent_audit_${index?.column ?? "at"}`)}`;
    const page = `${inOrder} LIMIT ${add(limit)}`;
    const scans = (index?.anyOf.map((value) => `${index.column} = ${add(value)}`) ?? ["true"]).map(
      (first) => `SELECT ${columns} FROM ${table} WHERE ${[first, ...range, ...conditions].join(" AND ")} ${page}`,
    );
    if (scans.length === 1) return scans.join();
    return `${scans.map((one) => `SELECT * FROM (${one}) AS scan`).join(" UNION ALL ")} ${page}`;
  }
  return { values, add, scan };
}

/** The index that goes furthest in `SAMPLE` entries. A planner cannot know that a value is rare just here. */
async function sparsest(db: Database, query: AuditQuery, equalities: Equality[]): Promise<Equality | undefined> {
  if (equalities.length < 2) return equalities[0];
  const { values, scan } = scanner(db, query);
  const samples = equalities.map(
    (equality, index) => `SELECT ${index} AS which, count(*) AS entries, max(at) - min(at) AS reach
      FROM (${scan("at, writer, seq", equality, [], SAMPLE)}) AS sample`,
  );
  const [best] = await db.read<{ which: number }>(
    `${samples.join(" UNION ALL ")} ORDER BY entries, reach DESC, which LIMIT 1`,
    values,
  );
  return equalities[Number(best?.which)];
}

export async function selectRows(db: Database, query: AuditQuery, limit: number): Promise<AuditRow[]> {
  const equalities = equalitiesOf(query);
  if (equalities.some(({ anyOf }) => anyOf.length === 0)) return [];
  const index = await sparsest(db, query, equalities);
  const { values, add, scan } = scanner(db, query);
  // The CASE hides the other conditions from the planner, which would be tempted by their indexes.
  const conditions = equalities
    .filter((equality) => equality !== index)
    .map(({ column, anyOf }) => `CASE WHEN ${column} IN (${anyOf.map(add).join(", ")}) THEN true ELSE false END`);
  return db.read<AuditRow>(scan(COLUMN_LIST, index, conditions, limit), values);
}
