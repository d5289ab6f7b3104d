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
  const create: Routine = {
    name: "create_approval",
    // The columns in the order of the INSERT, and then `maxPending`.
    params: ["text", "text", "text", "text", "text", "text", NUMBER, NUMBER, "text", "text", "text", NUMBER],
    lock: "VALUES ('request ' || $2), ('actor ' || $3)",
    returns: `status text, decisions text, request text, next_expiry_at ${NUMBER}`,
    steps: [
      `SELECT status, decisions, request, CAST(NULL AS ${NUMBER}) AS next_expiry_at
      FROM orpc_agent_approvals ${using("orpc_agent_approvals_request")}
      WHERE request_key = $2 AND ${IS_OPEN} AND expires_at + 0 > $7 LIMIT 1`,
      `SELECT CAST(NULL AS text), CAST(NULL AS text), CAST(NULL AS text), min(expires_at) AS next_expiry_at
      FROM orpc_agent_approvals ${using("orpc_agent_approvals_pending")}
      WHERE actor_id = $3 AND actor_kind = $4 AND status = 'pending' AND expires_at > $7 HAVING count(*) >= $12`,
      `INSERT INTO orpc_agent_approvals (id, request_key, actor_id, actor_kind, capability_id, correlation_id,
        requested_at, expires_at, status, decisions, request)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
    ],
  };
  /** Moves an approval from the state `$2, $3` to `$4, $5`, unless something else has moved it. */
  const swap: Routine = {
    name: "swap_approval",
    params: ["text", "text", "text", "text", "text"],
    returns: "id text",
    // The `||` keeps the planner to the index on `id`.
    steps: [
      `UPDATE orpc_agent_approvals SET status = $4, decisions = $5
      WHERE id = $1 AND status || '' = $2 AND decisions = $3 RETURNING id`,
    ],
  };
  const expire: Routine = {
    name: "expire_approvals",
    params: [NUMBER],
    lock: HOUSEKEEPING,
    steps: [
      `UPDATE orpc_agent_approvals SET status = 'expired'
      WHERE serial IN (${selectLapsed(dialect)} LIMIT ${CHUNK}) AND status || '' IN ('pending', 'approved')`,
    ],
  };
  const prune: Routine = {
    name: "prune_approvals",
    params: [NUMBER],
    lock: HOUSEKEEPING,
    returns: "id text",
    steps: [
      `DELETE FROM orpc_agent_approvals WHERE serial IN (
        SELECT serial FROM orpc_agent_approvals ${using("orpc_agent_approvals_time")}
        WHERE requested_at < $1 AND NOT ${IS_OPEN} ORDER BY requested_at LIMIT ${CHUNK}
      ) RETURNING id`,
    ],
  };
  return { create, swap, expire, prune };
}
