import { OUTCOMES } from "../../shared/chart.js";
import { api, type TrailQuery } from "../api.js";
import { useLoad } from "../load.js";
import { Await, Notice } from "../parts.js";
import { href, Link, navigate, type PageRoute } from "../router.js";
import { Bars, sum } from "./bars.js";
import { EVENT_KINDS } from "./events.js";
import { boundsOf, filtersOf, type Period, periodOf } from "./period.js";

const MAX_REQUESTS = 25;
const REFRESH_MS = 5000;

/** The handler counts a bounded stretch at a time, newest first. */
async function countOutcomes(query: TrailQuery & Period, signal: AbortSignal) {
  let { counts, next } = await api.trail.count(query, { signal });
  for (let asked = 1; next && asked < MAX_REQUESTS; asked++) {
    const more = await api.trail.count({ ...query, after: next }, { signal });
    counts = counts.map((bucket, at) => bucket.map((count, outcome) => count + (more.counts[at]?.[outcome] ?? 0)));
    next = more.next;
  }
  return { counts, next };
}

export function Chart({ query }: Pick<PageRoute, "query">) {
  // The chart shows every outcome, whichever the table below is narrowed to.
  const { type: _type, after: _after, ...kept } = query;
  const outcomes = useLoad(
    kept,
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
              onPick={(picked) => navigate(href("/audit", { ...kept, type: query.type, range: undefined, ...picked }))}
            />
            {next && <Notice tone="warn">Only the latest calls are counted. Narrow the filters to count all.</Notice>}
            {boundsOf(kept).from === undefined && <p class="quiet">The chart covers only the latest 360 days.</p>}
          </>
        )}
      </Await>
    </section>
  );
}
