import { optionRules as is } from "../core/internal.js";
import { approvalRoutines } from "./approval-routines.js";
import { SqlApprovals } from "./approvals.js";
import { ChainWriter } from "./audit/chain-writer.js";
import type { GapNotes } from "./audit/gap-note.js";
import { pruneAudit } from "./audit/prune.js";
import { date, exportAudit, queryAudit } from "./audit/query.js";
import { AuditQueue } from "./audit/queue.js";
import { auditRoutines } from "./audit/routines.js";
import { verifyAudit } from "./audit/verify.js";
import { limitRoutines, SqlLimits } from "./limits.js";
import { type Database, type Dialect, type Routine, StoreError } from "./sql/database.js";
import type { AgentStore, StoreOptions } from "./types.js";

export const storeOptionRules: Record<keyof StoreOptions, is.Rule> = {
  readOnly: is.boolean,
  maxQueuedEvents: is.integer(1),
  drainMs: is.timeout,
};

const pruneRule = is.shape({ before: date, force: is.boolean }, ["before"]);

export const allRoutines = (dialect: Dialect): Routine[] =>
  [approvalRoutines, limitRoutines, auditRoutines].flatMap((routines) => Object.values(routines(dialect)));

export async function createStore(database: Database, options: StoreOptions, notes?: GapNotes): Promise<AgentStore> {
  const { readOnly = false, maxQueuedEvents = 100_000, drainMs = 10_000 } = options;
  let closing: Promise<void> | undefined;
  let isClosed = false;
  const refuse = (state: string) => Promise.reject(new StoreError(`The store is ${state}.`));
  const db: Database = {
    dialect: database.dialect,
    read: (sql, params) => (isClosed ? refuse("closed") : database.read(sql, params)),
    write: (routine, params) =>
      isClosed || readOnly ? refuse(isClosed ? "closed" : "read-only") : database.write(routine, params),
    async close() {
      notes?.stop();
      await queue.close();
      isClosed = true;
      await database.close();
    },
  };
  const approvals = new SqlApprovals(db, readOnly);
  const limits = new SqlLimits(db);
  const queue = new AuditQueue(new ChainWriter(db), { maxQueuedEvents, drainMs }, notes);
  if (!readOnly) await notes?.collect(db);

  return {
    approvals: approvals.coordinator,
    audit: readOnly ? () => refuse("read-only") : queue.sink,
    limits: limits.store,
    queryAudit: (query) => queryAudit(db, query),
    exportAudit: (filter) => exportAudit(db, filter),
    verifyAudit: (verifying) => verifyAudit(db, notes, verifying),
    async prune(pruning) {
      is.assertValid("prune options", pruning, pruneRule);
      const before = pruning.before.getTime();
      // A time in the future must not end an approval or a limit that still holds.
      const endedBy = Math.min(before, Date.now());
      return {
        ...(await pruneAudit(db, before, pruning.force === true)),
        approvals: await approvals.prune(before, endedBy),
        counters: await limits.prune(endedBy),
      };
    },
    close() {
      closing ??= db.close();
      return closing;
    },
  };
}
