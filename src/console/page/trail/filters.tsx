import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { BUCKETS } from "../../wire.js";
import { DAY, HOUR, MINUTE, now } from "../clock.js";
import { SURFACE_NAMES, SURFACES } from "../parts.js";
import { href, Link, navigate, type Query, type Route } from "../router.js";
import { EVENT_KINDS } from "./events.js";

const RANGES: Record<string, { label: string; ms: number } | undefined> = {
  hour: { label: "Last hour", ms: HOUR },
  day: { label: "Last 24 hours", ms: DAY },
  week: { label: "Last 7 days", ms: 7 * DAY },
  month: { label: "Last 30 days", ms: 30 * DAY },
  all: { label: "All time", ms: 360 * DAY },
};

export interface Period {
  from: number;
  to: number;
}

const isCustom = ({ from, to }: Route["query"]) => Number(from) < Number(to);

/** The time that the chart covers. A moving one goes a whole bar at a time, so that the bars keep their counts. */
export function periodOf(query: Route["query"]): Period {
  if (isCustom(query)) return { from: Number(query.from), to: Number(query.to) };
  const ms = RANGES[query.range ?? "day"]?.ms ?? DAY;
  const step = ms / BUCKETS;
  const to = (Math.floor(now() / step) + 1) * step;
  return { from: to - ms, to };
}

/** The address's filters, as the handler takes them. */
export function filtersOf(query: Route["query"]): Query {
  const { type, capabilityId, actorId, surface, executionId, correlationId } = query;
  const { from, to } = periodOf(query);
  const time = isCustom(query) ? { from, to } : query.range === "all" ? {} : { from };
  return { type, capabilityId, actorId, surface, executionId, correlationId, ...time };
}

const localTime = (ms: number) => new Date(ms - new Date(ms).getTimezoneOffset() * MINUTE).toJSON()?.slice(0, 19);

const TEXT_FILTERS = {
  capabilityId: "Capability",
  actorId: "Actor id",
  correlationId: "Correlation id",
  executionId: "Execution id",
};

function Choice(props: { label: string; value?: string; onPick(value: string): void; children: ComponentChildren }) {
  return (
    <label>
      {props.label}
      <select value={props.value ?? ""} onChange={(event) => props.onPick(event.currentTarget.value)}>
        {props.children}
      </select>
    </label>
  );
}

/** Takes its value only when that changes, since the page is drawn again while someone types. */
function Entry(props: { label: string; type: "text" | "datetime-local"; value?: string; onDone(value: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = props.value ?? "";
  }, [props.value]);
  return (
    <label>
      {props.label}
      <input
        type={props.type as "text"}
        step={1}
        placeholder="Any"
        spellcheck={false}
        autocapitalize="off"
        ref={input}
        onChange={(event) => props.onDone(event.currentTarget.value.trim())}
      />
    </label>
  );
}

export function Filters({ query }: Pick<Route, "query">) {
  const set = (change: Query) => navigate(href("/audit", { ...query, after: undefined, ...change }));
  const pickRange = (range: string) =>
    set(range === "custom" ? { range: undefined, ...periodOf(query) } : { range, from: undefined, to: undefined });
  return (
    <search class="filters">
      <Choice label="Time" value={isCustom(query) ? "custom" : (query.range ?? "day")} onPick={pickRange}>
        {Object.entries(RANGES).map(([name, range]) => (
          <option key={name} value={name}>
            {range?.label}
          </option>
        ))}
        <option value="custom">Between…</option>
      </Choice>
      {isCustom(query) &&
        (["from", "to"] as const).map((end) => (
          <Entry
            key={end}
            label={end === "from" ? "From" : "To"}
            type="datetime-local"
            value={localTime(Number(query[end]))}
            onDone={(time) => {
              const change = { [end]: String(Date.parse(time)) };
              if (isCustom({ ...query, ...change })) set(change);
            }}
          />
        ))}
      <Choice label="Event" value={query.type} onPick={(type) => set({ type })}>
        <option value="">Any</option>
        {Object.entries(EVENT_KINDS).map(([type, { label }]) => (
          <option key={type} value={type}>
            {label}
          </option>
        ))}
      </Choice>
      <Choice label="Surface" value={query.surface} onPick={(surface) => set({ surface })}>
        <option value="">Any</option>
        {SURFACES.map((surface) => (
          <option key={surface} value={surface}>
            {SURFACE_NAMES[surface]}
          </option>
        ))}
      </Choice>
      {Object.entries(TEXT_FILTERS).map(([name, label]) => (
        <Entry key={name} label={label} type="text" value={query[name]} onDone={(value) => set({ [name]: value })} />
      ))}
      {Object.keys(query).some((name) => name !== "after") && (
        <Link class="button subtle" to={href("/audit")}>
          Clear
        </Link>
      )}
    </search>
  );
}
