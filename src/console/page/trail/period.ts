// The trail's address as a stretch of time and a filter.
import type { TrailQuery } from "../api.js";
import { DAY, HOUR, MINUTE, now } from "../clock.js";
import type { PageRoute } from "../router.js";

type TrailAddress = PageRoute["query"];

export const RANGES = new Map([
  ["hour", { label: "Last hour", ms: HOUR }],
  ["day", { label: "Last 24 hours", ms: DAY }],
  ["week", { label: "Last 7 days", ms: 7 * DAY }],
  ["month", { label: "Last 30 days", ms: 30 * DAY }],
  ["all", { label: "All time", ms: undefined }],
]);

export interface Period {
  from: number;
  to: number;
}

/** Epoch milliseconds, or a date as people write one in a link. */
function timeOf(text = ""): number | undefined {
  // An address turns the plus of an offset into a space.
  const date = text.replace(/(T[\d:.]+) (?=\d\d:?\d\d$)/, "$1+");
  const ms = new Date(/^-?\d+$/.test(text) ? Number(text) : date).getTime();
  return Number.isNaN(ms) ? undefined : ms;
}

export function rangeOf({ range = "", from, to }: TrailAddress): string {
  if (range === "custom" || from || to) return "custom";
  return RANGES.has(range) ? range : "day";
}

const thisMinute = () => Math.floor(now() / MINUTE) * MINUTE;
export const nextMinute = () => thisMinute() + MINUTE;

/** The time that is applied. Either end may be open. A moving start goes a minute at a time, so that bars hold still. */
export function boundsOf(query: TrailAddress): Partial<Period> {
  const range = RANGES.get(rangeOf(query));
  if (!range) return { from: timeOf(query.from), to: timeOf(query.to) };
  return { from: range.ms && thisMinute() - range.ms };
}

/** Why the address's times are not what its author meant, if they are not. */
export function problemOf(query: TrailAddress): string | undefined {
  const unread = (["from", "to"] as const).find((end) => query[end] && timeOf(query[end]) === undefined);
  if (unread) return `This link's "${unread}" is not a time, so it is not applied.`;
  const { from = -Infinity, to = Infinity } = boundsOf(query);
  return from < to ? undefined : "From is not before To, so nothing matches.";
}

export function filtersOf(query: TrailAddress) {
  const { type, capabilityId, actorId, surface, executionId, correlationId } = query;
  return { type, capabilityId, actorId, surface, executionId, correlationId, ...boundsOf(query) } satisfies TrailQuery;
}
