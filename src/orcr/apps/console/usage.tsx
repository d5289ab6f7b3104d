// Tokens by day and by agent.
import { useState } from "preact/hooks";
import type { Output } from "../../contract/index.js";
import { useRead } from "./api.js";
import { Budgets } from "./budgets.js";
import { at, FleetHeader, PoolWarnings, Segments } from "./frame.js";
import { Await, Bars, Empty, now, sum, Text } from "./kit.js";
import { compact, Meter } from "./meter.js";

type Sums = Output<"usage.sum">;
type SumRow = Sums["rows"][number];

const EVERY_MS = 30_000;
const PERIODS = ["7 days", "30 days"];
const SERIES = ["info", "good", "severe", "warn", "bad", "plain"];
const TOP_PATHS = 10;

const dayName = (day: string) =>
  new Date(`${day}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });
const sumOf = (rows: SumRow[], count = (row: SumRow) => row.input + row.output) => sum(rows.map(count));

/** The largest first. */
function groups(rows: SumRow[], by: "provider" | "path"): [name: string, tokens: number][] {
  const sums = new Map<string, number>();
  for (const row of rows) sums.set(row[by] ?? "", (sums.get(row[by] ?? "") ?? 0) + sumOf([row]));
  return [...sums].sort((a, b) => b[1] - a[1]);
}

/** Days are the server's, which may be ahead of this browser's. */
function lastDays(rows: SumRow[], count: number): string[] {
  const today = new Date(now()).toLocaleDateString("sv");
  const last = Date.parse(rows.reduce((latest, { day = "" }) => (day > latest ? day : latest), today));
  return Array.from({ length: count }, (_, index) =>
    new Date(last - (count - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  );
}

function Days({ rows, days }: { rows: SumRow[]; days: string[] }) {
  const [picked, setPicked] = useState(days.length - 1);
  const providers = groups(rows, "provider").map(([name]) => name);
  const tones = providers.map((_, index) => SERIES[index % SERIES.length] ?? "");
  const counts = days.map((day) =>
    providers.map((provider) => sumOf(rows.filter((row) => row.day === day && row.provider === provider))),
  );
  const nameOf = (at: number) => dayName(days[at] ?? "");
  return (
    <div class="days card">
      <p>
        <strong>{nameOf(picked)}</strong>
        {providers.map((name, index) => (
          <span key={name}>
            <span class={`dot ${tones[index]}`} />
            <Text text={name} /> <span class="quiet">{compact(counts[picked]?.[index] ?? 0)}</span>
          </span>
        ))}
      </p>
      <Bars
        name="Tokens by day"
        counts={counts}
        tones={tones}
        axis={[nameOf(0), nameOf(days.length - 1)]}
        picked={picked}
        labelOf={(at) => `${nameOf(at)}: ${sum(counts[at] ?? []).toLocaleString()} tokens`}
        onPick={setPicked}
      />
    </div>
  );
}

function Charts({ sums, count }: { sums: Sums; count: number }) {
  const days = lastDays(sums.rows, count);
  const rows = sums.rows.filter(({ day = "" }) => days.includes(day));
  if (rows.length === 0) return <Empty icon="trail" title="No tokens were used in this period" />;
  const paths = groups(rows, "path").slice(0, TOP_PATHS);
  const totals = {
    Input: compact(sumOf(rows, ({ input }) => input)),
    Output: compact(sumOf(rows, ({ output }) => output)),
    Cache: compact(sumOf(rows, ({ cache_read, cache_write }) => cache_read + cache_write)),
  };
  return (
    <>
      <dl class="figures">
        {Object.entries(totals).map(([name, figure]) => (
          <div key={name} class="card">
            <dt class="quiet">{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <section aria-label="By day">
        <h2>Input and output tokens, by day</h2>
        <Days rows={rows} days={days} />
      </section>
      <section aria-label="By agent">
        <h2>The agents that used most</h2>
        <ul class="meters card">
          {paths.map(([path, tokens]) => (
            <Meter key={path} name={path} figure={compact(tokens)} share={tokens / (paths[0]?.[1] || 1)} tone="info" />
          ))}
        </ul>
      </section>
    </>
  );
}

export function UsageView({ period }: { period?: string }) {
  const current = PERIODS.find((name) => name === period) ?? "7 days";
  const count = Number.parseInt(current, 10);
  const sums = useRead("usage.sum", { by: ["day", "provider", "path"], since: `${count + 1}d` }, EVERY_MS);
  return (
    <div class="overview">
      <FleetHeader current="usage" />
      <PoolWarnings warnings={sums.data?.warnings} />
      <Budgets />
      <Segments current={current} names={PERIODS} to={(name) => at("/usage", { period: name })} />
      <Await of={sums}>{(loaded) => <Charts sums={loaded} count={count} />}</Await>
    </div>
  );
}
