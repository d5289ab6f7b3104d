// A counter's row holds the sum of its charges, so that a call costs the same however many came before it.
import type { ChargeOutcome, LimitCharge, LimitStore } from "../core/index.js";
import { ceilingOf } from "../core/internal.js";
import { type Database, type Dialect, type Routine, tuples } from "./sql/database.js";
import { keyOf } from "./sql/keys.js";

const NUMBER = "double precision";
/** Each counter takes a lock, and Postgres has room for only so many. */
const FORGET_AT_ONCE = 50;
/** A charge from further in the future than this is no neighbour's in a race: a clock has been set back. */
const MAX_SKEW_MS = 60_000;

export function limitRoutines(dialect: Dialect) {
  const wanted = `(${tuples(dialect, "$1", { key: "text", ends_at: NUMBER, cost: NUMBER, ceiling: NUMBER })})`;
  const keys = `SELECT value->>0 FROM ${dialect.items("$1")}`;
  const lock = `SELECT 'counter ' || (value->>0) FROM ${dialect.items("$1")}`;
  const ended = "FROM orpc_agent_charges AS charge WHERE charge.key = counter.key AND charge.ends_at <= $2";

  /**
   * `$2` is the time, and `$3` is 1 for a dry run. It gives when each charge that does not fit would,
   * and how far its counter's latest charge lies in the future.
   */
  const charge: Routine = {
    name: "charge",
    params: ["text", NUMBER, "integer"],
    lock,
    returns: `fits_at ${NUMBER}, ahead ${NUMBER}`,
    steps: [
      `UPDATE orpc_agent_counters AS counter
      SET used = CASE WHEN ends_at <= $2 THEN 0 ELSE used - (SELECT sum(cost) ${ended}) END
      WHERE key IN (${keys}) AND EXISTS (SELECT 1 ${ended})`,
      `DELETE FROM orpc_agent_charges WHERE key IN (${keys}) AND ends_at <= $2`,
      `SELECT coalesce((
        SELECT ends_at FROM (
          SELECT ends_at, sum(cost) OVER (ORDER BY ends_at ROWS UNBOUNDED PRECEDING) AS freed
          FROM orpc_agent_charges AS charge WHERE charge.key = counter.key
        ) AS ending WHERE counter.used + wanted.cost - freed <= wanted.ceiling LIMIT 1
      ), counter.ends_at) AS fits_at, counter.ends_at - wanted.ends_at AS ahead
      FROM ${wanted} AS wanted CROSS JOIN orpc_agent_counters AS counter
      WHERE counter.key = wanted.key AND counter.used + wanted.cost > wanted.ceiling`,
      `INSERT INTO orpc_agent_charges AS charge SELECT key, ends_at, cost FROM ${wanted} AS wanted WHERE $3 = 0
      ON CONFLICT (key, ends_at) DO UPDATE SET cost = charge.cost + excluded.cost`,
      `INSERT INTO orpc_agent_counters AS counter SELECT key, cost, ends_at FROM ${wanted} AS wanted WHERE $3 = 0
      ON CONFLICT (key) DO UPDATE SET used = counter.used + excluded.used,
        ends_at = CASE WHEN excluded.ends_at > counter.ends_at THEN excluded.ends_at ELSE counter.ends_at END`,
    ],
  };
  /** A charge that has ended meanwhile is gone, and gives nothing back. */
  const refund: Routine = {
    name: "refund",
    params: ["text"],
    lock,
    steps: [
      `UPDATE orpc_agent_counters AS counter SET used = used - wanted.cost FROM ${wanted} AS wanted
      WHERE counter.key = wanted.key AND EXISTS (
        SELECT 1 FROM orpc_agent_charges AS charge WHERE charge.key = wanted.key AND charge.ends_at = wanted.ends_at)`,
      `UPDATE orpc_agent_charges AS charge SET cost = charge.cost - wanted.cost FROM ${wanted} AS wanted
      WHERE charge.key = wanted.key AND charge.ends_at = wanted.ends_at`,
    ],
  };
  /** Counts the charges that lie in the future as made now. */
  const rewind: Routine = {
    name: "rewind_counters",
    params: ["text"],
    lock,
    steps: [
      `INSERT INTO orpc_agent_charges AS charge SELECT wanted.key, wanted.ends_at, sum(later.cost)
      FROM ${wanted} AS wanted CROSS JOIN orpc_agent_charges AS later
      WHERE later.key = wanted.key AND later.ends_at > wanted.ends_at GROUP BY 1, 2
      ON CONFLICT (key, ends_at) DO UPDATE SET cost = charge.cost + excluded.cost`,
      `DELETE FROM orpc_agent_charges AS charge WHERE key IN (${keys})
      AND ends_at > (SELECT wanted.ends_at FROM ${wanted} AS wanted WHERE wanted.key = charge.key)`,
      `UPDATE orpc_agent_counters AS counter SET ends_at = wanted.ends_at FROM ${wanted} AS wanted
      WHERE counter.key = wanted.key AND counter.ends_at > wanted.ends_at`,
    ],
  };
  const spent = `key IN (${keys}) AND ends_at + 0 <= $2`;
  const forget: Routine = {
    name: "forget_counters",
    params: ["text", NUMBER],
    lock,
    returns: "key text",
    steps: [
      `DELETE FROM orpc_agent_charges WHERE key IN (SELECT key FROM orpc_agent_counters WHERE ${spent})`,
      `DELETE FROM orpc_agent_counters WHERE ${spent} RETURNING key`,
    ],
  };
  return { charge, refund, rewind, forget };
}

export class SqlLimits {
  private readonly routines: ReturnType<typeof limitRoutines>;
  private chargedSinceForgetting = 0;

  readonly store: LimitStore = { charge: (charges, { now, dryRun }) => this.charge(charges, now, dryRun) };

  constructor(private readonly db: Database) {
    this.routines = limitRoutines(db.dialect);
  }

  /** Removes the counters whose every charge had ended by a time, and says how many. */
  async prune(endedBy: number): Promise<number> {
    for (let total = 0; ; ) {
      const removed = await this.forgetSome(endedBy);
      if (removed === 0) return total;
      total += removed;
    }
  }

  private async forgetSome(endedBy: number): Promise<number> {
    const sql = `SELECT key FROM orpc_agent_counters WHERE ends_at <= $1 ORDER BY ends_at LIMIT ${FORGET_AT_ONCE}`;
    const spent = await this.db.read<{ key: string }>(sql, [endedBy]);
    if (spent.length === 0) return 0;
    return (await this.db.write(this.routines.forget, [JSON.stringify(spent.map(({ key }) => [key])), endedBy])).length;
  }

  private async charge(charges: readonly LimitCharge[], now: number, dryRun: boolean): Promise<ChargeOutcome> {
    // Counters are forgotten faster than they can be made, so the table follows the keys that are in use.
    this.chargedSinceForgetting += charges.length;
    if (this.chargedSinceForgetting >= FORGET_AT_ONCE * 0.8) {
      this.chargedSinceForgetting = 0;
      await this.forgetSome(now);
    }
    const wanted = JSON.stringify(
      charges.map(({ key, windowMs, cost, max }) => [keyOf(key), now + windowMs, cost, ceilingOf(max)]),
    );
    const attempt = () =>
      this.db.write<{ fits_at: number; ahead: number }>(this.routines.charge, [wanted, now, Number(dryRun)]);
    let refusals = await attempt();
    if (refusals.some(({ ahead }) => Number(ahead) > MAX_SKEW_MS)) {
      await this.db.write(this.routines.rewind, [wanted]);
      refusals = await attempt();
    }
    if (refusals.length > 0) {
      return { granted: false, retryAfterMs: Math.max(...refusals.map(({ fits_at }) => Number(fits_at))) - now };
    }
    let isOwed = !dryRun;
    const refund = async () => {
      if (!isOwed) return;
      // Never repeated, even after a failure: the first attempt may have been committed.
      isOwed = false;
      await this.db.write(this.routines.refund, [wanted]);
    };
    return { granted: true, refund };
  }
}
