import { BUCKETS, OUTCOMES, type OutcomeCounts } from "../../wire.js";
import { apiHref, get, useLoad } from "../api.js";
import { minuteOf } from "../clock.js";
import { Await, Notice } from "../parts.js";
import { href, Link, navigate, type Query, type Route } from "../router.js";
import { EVENT_KINDS } from "./events.js";
import { filtersOf, type Period, periodOf } from "./filters.js";

const MAX_REQUESTS = 25;
const REFRESH_MS = 5000;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

/** The handler counts a bounded stretch at a time, newest first. */
async function countOutcomes(query: Query, signal: AbortSignal): Promise<OutcomeCounts> {
  let { counts, next } = await get<OutcomeCounts>(apiHref("/outcomes", query), signal);
  for (let asked = 1; next && asked < MAX_REQUESTS; asked++) {
    const more = await get<OutcomeCounts>(apiHref("/outcomes", { ...query, after: next }), signal);
    counts = counts.map((bucket, at) => bucket.map((count, outcome) => count + (more.counts[at]?.[outcome] ?? 0)));
    next = more.next;
  }
  return { counts, next };
}

function Bars({ counts, period, onPick }: { counts: number[][]; period: Period; onPick(period: Period): void }) {
  const tallest = Math.max(1, ...counts.map(sum));
  const timeAt = (bucket: number) => Math.round(period.from + ((period.to - period.from) * bucket) / BUCKETS);
  const labelOf = (bucket: number[], at: number) =>
    [
      minuteOf(timeAt(at)),
      ...OUTCOMES.flatMap((type, index) => (bucket[index] ? `${EVENT_KINDS[type].label}: ${bucket[index]}` : [])),
    ].join("\n");
  return (
    <figure class="chart" aria-label="Outcomes over time">
      <span class="quiet scale">{tallest.toLocaleString()}</span>
      <div class="bars">
        {counts.map((bucket, at) => (
          <button
            key={at}
            type="button"
            tabIndex={-1}
            title={labelOf(bucket, at)}
            disabled={sum(bucket) === 0}
            onClick={() => onPick({ from: timeAt(at), to: timeAt(at + 1) })}
          >
            {OUTCOMES.map((type, index) => (
              <span
                key={type}
                class={EVENT_KINDS[type].tone}
                style={{ height: `${((bucket[index] ?? 0) / tallest) * 100}%` }}
              />
            ))}
          </button>
        ))}
      </div>
      <figcaption class="quiet">
        {[0, BUCKETS / 2, BUCKETS].map((at) => (
          <span key={at}>{minuteOf(timeAt(at))}</span>
        ))}
      </figcaption>
    </figure>
  );
}

export function Chart({ query }: Pick<Route, "query">) {
  // The chart shows every outcome, whichever the table below is narrowed to.
  const { type: _type, after: _after, ...kept } = query;
  const outcomes = useLoad(
    JSON.stringify(kept),
    async (signal) => {
      const period = periodOf(kept);
      return { period, ...(await countOutcomes({ ...filtersOf(kept), ...period }, signal)) };
    },
    REFRESH_MS,
  );
  return (
    <section class="card outcomes" aria-label="Outcomes">
      <Await of={outcomes}>
        {({ counts, period, next }) => (
          <>
            <div class="totals">
              {OUTCOMES.map((type, index) => (
                <Link
                  key={type}
                  class={`total ${EVENT_KINDS[type].tone}`}
                  current={query.type === type}
                  to={href("/audit", { ...kept, type: query.type === type ? undefined : type })}
                >
                  <span>{EVENT_KINDS[type].label}</span>
                  <strong>{sum(counts.map((bucket) => bucket[index] ?? 0)).toLocaleString()}</strong>
                </Link>
              ))}
            </div>
            <Bars
              counts={counts}
              period={period}
              onPick={(picked) => navigate(href("/audit", { ...kept, range: undefined, ...picked }))}
            />
            {next && <Notice tone="warn">Only the latest calls are counted. Narrow the filters to count all.</Notice>}
            {query.range === "all" && <p class="quiet">The chart covers the last 360 days.</p>}
          </>
        )}
      </Await>
    </section>
  );
}
