import { type Dialect, type Routine, tuples } from "../sql/database.js";
import { ALL_COLUMNS, COLUMN_LIST } from "./rows.js";

export function auditRoutines(dialect: Dialect) {
  /** Starts a chain from the hash `$1`. Writers count up, and pruned ones are on record, so a missing one shows. */
  const begin: Routine = {
    name: "begin_chain",
    params: ["text"],
    lock: "SELECT 'writers'",
    returns: "writer integer",
    steps: [
      `INSERT INTO orpc_agent_writers (writer, seq, hash, pruned_seq, pruned_hash)
      SELECT max(last) + 1, 0, $1, 0, $1 FROM (
        SELECT 0 AS last UNION ALL SELECT max(writer) FROM orpc_agent_writers
        UNION ALL SELECT max(writer) FROM orpc_agent_audit
        UNION ALL SELECT max(last_writer) FROM orpc_agent_pruned_writers
      ) AS known RETURNING writer`,
    ],
  };
  /** Takes writer `$1` from the head `$2, $3` to `$4, $5`. If its head is elsewhere, it gives that one's hash. */
  const append: Routine = {
    name: "append_audit",
    params: ["integer", "bigint", "text", "bigint", "text", "text"],
    lock: "SELECT 'writer ' || $1",
    returns: "hash text",
    steps: [
      `SELECT hash FROM (SELECT coalesce((SELECT hash FROM orpc_agent_writers WHERE writer = $1), '') AS hash) AS head
      WHERE hash <> $3 OR EXISTS (SELECT 1 FROM orpc_agent_audit WHERE writer = $1 AND seq > $2)`,
      `INSERT INTO orpc_agent_audit (${COLUMN_LIST}) ${tuples(dialect, "$6", ALL_COLUMNS)}`,
      "UPDATE orpc_agent_writers SET seq = $4, hash = $5 WHERE writer = $1",
    ],
  };
  /** Removes the rows of writer `$1` through `$2`, keeping that row's hash for the next to be checked against. */
  const prune: Routine = {
    name: "prune_audit",
    params: ["integer", "bigint", "text"],
    lock: "SELECT 'writer ' || $1",
    returns: "seq bigint",
    steps: [
      "UPDATE orpc_agent_writers SET pruned_seq = $2, pruned_hash = $3 WHERE writer = $1 AND pruned_seq < $2",
      "DELETE FROM orpc_agent_audit WHERE writer = $1 AND seq <= $2 RETURNING seq",
    ],
  };
  const adjoins = "last_writer = $1 - 1 OR first_writer = $1 + 1";
  /** Removes writer `$1` if it has no rows left, and joins its number to the runs of pruned writers beside it. */
  const pruneWriter: Routine = {
    name: "prune_writer",
    params: ["integer"],
    lock: "VALUES ('writer ' || $1), ('writers')",
    returns: "removed integer",
    steps: [
      `SELECT 0 AS removed WHERE EXISTS (SELECT 1 FROM orpc_agent_audit WHERE writer = $1)
      OR NOT EXISTS (SELECT 1 FROM orpc_agent_writers WHERE writer = $1 AND seq = pruned_seq)`,
      `INSERT INTO orpc_agent_pruned_writers SELECT min(first_writer), max(last_writer), sum(pruned_rows) FROM (
        SELECT first_writer, last_writer, pruned_rows FROM orpc_agent_pruned_writers WHERE ${adjoins}
        UNION ALL SELECT writer, writer, seq FROM orpc_agent_writers WHERE writer = $1
      ) AS runs`,
      `DELETE FROM orpc_agent_pruned_writers WHERE ${adjoins}`,
      "DELETE FROM orpc_agent_writers WHERE writer = $1 RETURNING 1 AS removed",
    ],
  };
  return { begin, append, prune, pruneWriter };
}
