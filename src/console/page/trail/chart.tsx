import { BUCKETS, OUTCOMES } from "../../shared/chart.js";
import { api, type TrailQuery } from "../api.js";
import { Bars, sum } from "../bars.js";
import { HOUR, minuteOf } from "../clock.js";
import { gather, useLoad } from "../load.js";
import { Await, Notice } from "../parts.js";
import { href, Link, navigate, type PageRoute } from "../router.js";
import { EVENT_KINDS } from "./events.js";
import { filtersOf, nextMinute, type Period } from "./period.js";

const MAX_REQUESTS = 25;
const REFRESH_MS = 5000;

/** A chart has two ends. An open start is that of the oldest event that matches. */
async function periodOf(query: TrailQuery & Partial<Period>, signal: AbortSignal): Promise<Period> {
  const { from, to = nextMinute() } = query;
  if (from !== undefined) return { from, to: to > from ? to : from + HOUR };
  const { items } = await gather((after) => api.trail.list({ ...query, order: "oldest", after }, { signal }));
  return { from: Math.min(items[0]?.timestamp ?? to, to - HOUR), to };
}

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

function Outcomes({ counts, period, onPick }: { counts: number[][]; period: Period; onPick(period: Period): void }) {
  const timeAt = (bucket: number) => period.from + ((period.to - period.from) * bucket) / BUCKETS;
  const labelOf = (at: number) =>
    [
      minuteOf(timeAt(at)),
      ...OUTCOMES.flatMap((type, index) =>
        counts[at]?.[index] ? `${EVENT_KINDS[type].label}: ${counts[at][index]}` : [],
      ),
    ].join(" · ");
  // Whole seconds, which the fields can show, and never less than the bar.
  const zoom = (at: number) =>
    onPick({ from: Math.floor(timeAt(at) / 1000) * 1000, to: Math.ceil(timeAt(at + 1) / 1000) * 1000 });
  return (
    <Bars
      name="Outcomes over time"
      counts={counts}
      tones={OUTCOMES.map((type) => EVENT_KINDS[type].tone)}
      axis={[0, BUCKETS / 2, BUCKETS].map((at) => minuteOf(timeAt(at)))}
      labelOf={labelOf}
      onPick={zoom}
    />
  );
}

export function Chart({ query }: Pick<PageRoute, "query">) {
  // The chart shows every outcome, whichever the table below is narrowed to.
  const { type: _type, after: _after, ...kept } = query;
  const outcomes = useLoad(
    kept,
    async (signal) => {
      const period = await periodOf(filtersOf(kept), signal);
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
            <Outcomes
              counts={counts}
              period={period}
              onPick={(picked) => navigate(href("/audit", { ...kept, type: query.type, range: undefined, ...picked }))}
            />
            {next && <Notice tone="warn">Only the latest calls are counted. Narrow the filters to count all.</Notice>}
          </>
        )}
      </Await>
    </section>
  );
}
