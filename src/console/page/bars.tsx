import { useState } from "preact/hooks";

export const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

const STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** The chart is one stop for Tab. The arrows, Home and End move among the bars that are not empty. */
function moveFocus(event: KeyboardEvent) {
  const step = STEPS[event.key];
  const bar = event.currentTarget as HTMLElement;
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const bars = [...(bar.parentElement?.querySelectorAll<HTMLElement>("button:enabled") ?? [])];
  bars[Math.min(Math.max(bars.indexOf(bar) + step, 0), bars.length - 1)]?.focus();
}

interface BarsProps {
  name: string;
  /** For each bar, one count for each of `tones`. */
  counts: number[][];
  tones: string[];
  /** What is written under the chart, evenly spread. */
  axis: string[];
  /** For a chart in which one bar stays picked. */
  picked?: number;
  labelOf(at: number): string;
  onPick(at: number): void;
}

export function Bars({ name, counts, tones, axis, picked, labelOf, onPick }: BarsProps) {
  const [focused, setFocused] = useState<number>();
  const tallest = Math.max(1, ...counts.map(sum));
  const tabStop = focused ?? counts.findLastIndex((bar) => sum(bar) > 0);
  return (
    <figure class="chart" aria-label={name}>
      <div class="quiet scale">
        <span>{tallest.toLocaleString()}</span>
        <span class="clip">{focused !== undefined && labelOf(focused)}</span>
      </div>
      <div class="bars">
        {counts.map((bar, at) => (
          <button
            key={at}
            type="button"
            tabIndex={at === tabStop ? 0 : -1}
            title={labelOf(at)}
            aria-pressed={picked === undefined ? undefined : at === picked}
            disabled={sum(bar) === 0}
            onClick={() => onPick(at)}
            onKeyDown={moveFocus}
            onFocus={() => setFocused(at)}
            onBlur={() => setFocused(undefined)}
          >
            {bar.map((count, index) => (
              <span key={index} class={tones[index]} style={{ height: `${(count / tallest) * 100}%` }} />
            ))}
          </button>
        ))}
      </div>
      <figcaption class="quiet">
        {axis.map((label, index) => (
          <span key={index}>{label}</span>
        ))}
      </figcaption>
    </figure>
  );
}
