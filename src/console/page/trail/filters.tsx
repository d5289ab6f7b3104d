import type { ComponentChildren } from "preact";
import { MINUTE } from "../clock.js";
import { SURFACE_NAMES, SURFACES } from "../parts.js";
import { href, Link, navigate, type PageQuery, type PageRoute } from "../router.js";
import { useFieldValue } from "../search.js";
import { EVENT_KINDS } from "./events.js";
import { boundsOf, nextMinute, RANGES, rangeOf } from "./period.js";

/** In the shortest form, which is the one that a field gives back. */
function localTime(ms?: number): string | undefined {
  if (ms === undefined) return undefined;
  const shifted = new Date(ms - new Date(ms).getTimezoneOffset() * MINUTE);
  return shifted.toJSON()?.replace(/(:00)?\.000Z$|Z$/, "");
}

/** A field takes years of up to six digits, which `Date.parse` does not read. */
const LATEST = "9999-12-31T23:59:59";
const isUnusable = ({ badInput, rangeOverflow }: ValidityState) => badInput || rangeOverflow;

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

/** Once it is left, it shows what is applied, whatever was half typed. */
function Entry(props: { label: string; type: "text" | "datetime-local"; value?: string; onDone(value: string): void }) {
  const { input, show } = useFieldValue(props.value);
  return (
    <label>
      {props.label}
      <input
        type={props.type as "text"}
        step={1}
        max={props.type === "text" ? undefined : LATEST}
        placeholder="Any"
        spellcheck={false}
        autocapitalize="off"
        ref={input}
        onChange={({ currentTarget: { value, validity } }) => isUnusable(validity) || props.onDone(value.trim())}
        onBlur={({ currentTarget: { validity } }) => isUnusable(validity) && show()}
      />
    </label>
  );
}

export function Filters({ query, byName }: Pick<PageRoute, "query"> & { byName: boolean }) {
  const set = (change: PageQuery, replace = false) =>
    navigate(href("/audit", { ...query, after: undefined, ...change }), { replace });
  const pickRange = (range: string) =>
    set(
      range === "custom" ? { range, ...boundsOf(query), to: nextMinute() } : { range, from: undefined, to: undefined },
    );
  return (
    <search class="filters">
      <Choice label="Time" value={rangeOf(query)} onPick={pickRange}>
        {[...RANGES].map(([name, range]) => (
          <option key={name} value={name}>
            {range.label}
          </option>
        ))}
        <option value="custom">Between…</option>
      </Choice>
      {rangeOf(query) === "custom" &&
        (["from", "to"] as const).map((end) => (
          <Entry
            key={end}
            label={end === "from" ? "From" : "To"}
            type="datetime-local"
            value={localTime(boundsOf(query)[end])}
            // It changes at each digit, and Back should not go through them all.
            onDone={(time) => set({ range: "custom", [end]: time && Date.parse(time) }, true)}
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
      {Object.entries({ ...TEXT_FILTERS, ...(byName && { actorId: "Actor id or name" }) }).map(([name, label]) => (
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
