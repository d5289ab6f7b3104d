// Outcomes are counted by minute and by hour as events are written, so a chart never reads the trail.
import { optionRules as is } from "../../core/index.js";
import type { Database } from "../sql/database.js";
import { OUTCOMES, type Outcome, type OutcomeBucket, type OutcomeQuery } from "../types.js";
import { date } from "./query.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
export const SPANS = [MINUTE, HOUR];
const MAX_BUCKETS = 10_000;

const outcomeOfType = new Map<string, Outcome>(OUTCOMES.map((outcome) => [`capability.${outcome}`, outcome]));
const floorTo = (span: number, at: number) => Math.floor(at / span) * span;

/** What a group of events adds to the counts, as JSON rows. */
export function tally(events: readonly { type: string; at: number }[]): string {
  const counts = new Map<string, [span: number, at: number, outcome: Outcome, calls: number]>();
  for (const { type, at } of events) {
    const outcome = outcomeOfType.get(type);
    if (!outcome) continue;
    for (const span of SPANS) {
      const start = floorTo(span, at);
      const key = `${span} ${start} ${outcome}`;
      const row = counts.get(key);
      if (row) row[3]++;
      else counts.set(key, [span, start, outcome, 1]);
    }
  }
  return JSON.stringify([...counts.values()]);
}

const wholeMinutes = is.satisfying(
  (ms) => Number.isSafeInteger(ms) && Number(ms) > 0 && Number(ms) % MINUTE === 0,
  "a whole number of minutes, in milliseconds",
);
const queryRule = is.shape({ from: date, to: date, bucketMs: wholeMinutes }, ["from", "to", "bucketMs"]);

export async function countOutcomes(db: Database, query: OutcomeQuery): Promise<OutcomeBucket[]> {
  is.assertValid("outcome query", query, queryRule);
  const { bucketMs } = query;
  const from = floorTo(MINUTE, query.from.getTime());
  const length = Math.max(0, Math.ceil((query.to.getTime() - from) / bucketMs));
  if (length > MAX_BUCKETS) {
    throw new is.ConfigurationError("outcome query", [`it makes ${length} buckets, and the most is ${MAX_BUCKETS}`]);
  }
  const buckets = Array.from({ length }, (_, index) => ({
    start: new Date(from + index * bucketMs),
    counts: Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as OutcomeBucket["counts"],
  }));
  const rows = await db.read<{ bucket: number; outcome: Outcome; calls: number }>(
    `SELECT (at - CAST($2 AS bigint)) / CAST($4 AS bigint) AS bucket, outcome, sum(calls) AS calls
    FROM orpc_agent_outcomes WHERE span = $1 AND at >= $2 AND at < $3 GROUP BY 1, 2`,
    [from % HOUR === 0 && bucketMs % HOUR === 0 ? HOUR : MINUTE, from, from + length * bucketMs, bucketMs],
  );
  for (const { bucket, outcome, calls } of rows)
    (buckets[Number(bucket)] as OutcomeBucket).counts[outcome] = Number(calls);
  return buckets;
}
