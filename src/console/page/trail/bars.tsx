import { useState } from "preact/hooks";
import { BUCKETS, OUTCOMES } from "../../shared/chart.js";
import { minuteOf } from "../clock.js";
import { EVENT_KINDS } from "./events.js";
import type { Period } from "./period.js";

export const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

const STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowRight: 1, Home: -BUCKETS, End: BUCKETS };

/** The chart is one stop for Tab. The arrows, Home and End move among the bars that have calls. */
function moveFocus(event: KeyboardEvent) {
  const step = STEPS[event.key];
  const bar = event.currentTarget as HTMLElement;
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const bars = [...(bar.parentElement?.querySelectorAll<HTMLElement>("button:enabled") ?? [])];
  bars[Math.min(Math.max(bars.indexOf(bar) + step, 0), bars.length - 1)]?.focus();
}

export function Bars({ counts, period, onPick }: { counts: number[][]; period: Period; onPick(period: Period): void }) {
  const [focused, setFocused] = useState<number>();
  const tallest = Math.max(1, ...counts.map(sum));
  const timeAt = (bucket: number) => period.from + ((period.to - period.from) * bucket) / BUCKETS;
  const labelOf = (at: number) =>
    [
      minuteOf(timeAt(at)),
      ...OUTCOMES.flatMap((type, index) =>
        counts[at]?.[index] ? `${EVENT_KINDS[type].label}: ${counts[at][index]}` : [],
      ),
    ].join(" · ");
  const tabStop = focused ?? counts.findLastIndex((bucket) => sum(bucket) > 0);
  // Whole seconds, which the fields can show, and never less than the bar.
  const zoom = (at: number) =>
    onPick({ from: Math.floor(timeAt(at) / 1000) * 1000, to: Math.ceil(timeAt(at + 1) / 1000) * 1000 });
  return (
    <figure class="chart" aria-label="Outcomes over time">
      <div class="quiet scale">
        <span>{tallest.toLocaleString()}</span>
        <span>{focused !== undefined && labelOf(focused)}</span>
      </div>
      <div class="bars">
        {counts.map((bucket, at) => (
          <button
            key={at}
            type="button"
            tabIndex={at === tabStop ? 0 : -1}
            title={labelOf(at)}
            disabled={sum(bucket) === 0}
            onClick={() => zoom(at)}
            onKeyDown={moveFocus}
            onFocus={() => setFocused(at)}
            onBlur={() => setFocused(undefined)}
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
