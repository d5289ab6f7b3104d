import { APPROVAL_COLUMNS } from "./approval-queries.js";
import type { Dialect, Routine } from "./sql/database.js";
import { IS_OPEN } from "./sql/schema.js";

/** The most rows that one step of housekeeping touches. */
export const CHUNK = 1000;

const NUMBER = "double precision";
const HOUSEKEEPING = "SELECT 'approvals'";

export const selectLapsed = ({ using }: Dialect) =>
  `SELECT serial FROM orpc_agent_approvals ${using("orpc_agent_approvals_expiry")}
  WHERE ${IS_OPEN} AND expires_at <= $1 ORDER BY expires_at`;

export function approvalRoutines(dialect: Dialect) {
  const { using } = dialect;
  const state = ["text", "text", NUMBER, "text", NUMBER];
  const noApproval = ["text", "text", "text", NUMBER, "text", "integer"].map((type) => `CAST(NULL AS ${type})`);
  const create: Routine = {
    name: "create_approval",
    // The columns in the order of the INSERT, and then `maxPending`.
    params: [...Array<string>(8).fill("text"), NUMBER, NUMBER, "text", ...state, NUMBER],
    lock: "VALUES ('request ' || $2), ('actor ' || $3)",
    returns: `status text, decisions text, request text, ended_at ${NUMBER}, progress text, revision integer,
      next_expiry_at ${NUMBER}`,
    steps: [
      `SELECT ${APPROVAL_COLUMNS}, CAST(NULL AS ${NUMBER}) AS next_expiry_at
      FROM orpc_agent_approvals ${using("orpc_agent_approvals_request")}
      WHERE request_key = $2 AND ${IS_OPEN} AND expires_at + 0 > $9 LIMIT 1`,
      `SELECT ${noApproval.join(", ")}, min(expires_at) AS next_expiry_at
      FROM orpc_agent_approvals ${using("orpc_agent_approvals_pending")}
      WHERE actor_id = $3 AND actor_kind = $4 AND coalesce(tenant, '') = coalesce($5, '')
        AND status = 'pending' AND expires_at > $9 HAVING count(*) >= $17`,
      `INSERT INTO orpc_agent_approvals (id, request_key, actor_id, actor_kind, tenant, capability_id, correlation_id,
        tool_call_id, requested_at, expires_at, request, status, decisions, ended_at, progress, due_at)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`,
    ],
  };
  /** Gives an approval a new state, unless something has moved it from revision `$2` and status `$3`. */
  const swap: Routine = {
    name: "swap_approval",
    params: ["text", "integer", "text", ...state],
    returns: "id text",
    // The `||` keeps the planner to the index on `id`.
    steps: [
      `UPDATE orpc_agent_approvals
      SET revision = $2 + 1, status = $4, decisions = $5, ended_at = $6, progress = $7, due_at = $8
      WHERE id = $1 AND revision = $2 AND status || '' = $3 RETURNING id`,
    ],
  };
  const expire: Routine = {
    name: "expire_approvals",
    params: [NUMBER],
    lock: HOUSEKEEPING,
    steps: [
      `UPDATE orpc_agent_approvals SET status = 'expired', ended_at = coalesce(ended_at, expires_at)
      WHERE serial IN (${selectLapsed(dialect)} LIMIT ${CHUNK}) AND status || '' IN ('pending', 'approved')`,
    ],
  };
  /** `$2` is the time. A request that is still held, by its run or by a hook, is not finished. */
  const prunable = `FROM orpc_agent_approvals ${using("orpc_agent_approvals_time")}
    WHERE requested_at < $1 AND NOT ${IS_OPEN} AND NOT (status = 'consumed' AND coalesce(due_at, 0) > $2)
    ORDER BY requested_at, serial LIMIT ${CHUNK}`;
  const prune: Routine = {
    name: "prune_approvals",
    params: [NUMBER, NUMBER],
    lock: HOUSEKEEPING,
    returns: "id text",
    steps: [
      `INSERT INTO orpc_agent_pruned_approvals SELECT id, serial, requested_at, ended_at, $2 ${prunable}
      ON CONFLICT DO NOTHING`,
      `DELETE FROM orpc_agent_approvals WHERE serial IN (SELECT serial ${prunable}) RETURNING id`,
    ],
  };
  const forgetPlaces: Routine = {
    name: "forget_pruned_approvals",
    params: [NUMBER],
    lock: HOUSEKEEPING,
    returns: "id text",
    steps: [
      `DELETE FROM orpc_agent_pruned_approvals
      WHERE id IN (SELECT id FROM orpc_agent_pruned_approvals WHERE pruned_at < $1 LIMIT ${CHUNK}) RETURNING id`,
    ],
  };
  return { create, swap, expire, prune, forgetPlaces };
}
