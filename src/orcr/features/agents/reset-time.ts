// When a usage limit ends, from a program's own words. Pure.
import { Cron } from "croner";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** No plan's limit lasts longer than a month, so a later time is a misreading. */
const FURTHEST_MS = 32 * 24 * HOUR_MS;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: HOUR_MS, d: 24 * HOUR_MS };

const LEAD = /\b(?:resets?|try again|retry(?:ing)?)\b(.{0,80})/gis;
const STAMP = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:?\d\d)?/;
const SPAN = /^ (?:in|after) ~?((?:[\d.]+ ?[smhd][a-z]*(?:,? and |,? )?)+)/i;
const CLOCK =
  /^ (?:at |on )?(?:(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? (?:at )?)?(?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?(\d\d?)(?=:|\s?[ap]m)(?::(\d\d))?\s?([ap]m)?(?: \(([\w/+-]+)\))?/i;

const spanMs = (text: string) =>
  [...text.toLowerCase().matchAll(/([\d.]+) ?(ms|[smhd])/g)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );

function clockTime(
  [, weekday = "*", month = "*", day, hour, minute = "0", half, timezone]: RegExpExecArray,
  now: number,
) {
  // Cron would take either of a date and a weekday.
  const date = day ? `${day} ${month} *` : `* * ${weekday}`;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  try {
    // A time that has only just passed does not mean tomorrow's.
    const next = new Cron(`${Number(minute)} ${hours} ${date}`, { timezone }).nextRun(new Date(now - HOUR_MS));
    // The seconds are left out of it.
    return next ? next.getTime() + MINUTE_MS : undefined;
  } catch {
    return undefined;
  }
}

function timeIn(text: string, now: number): number | undefined {
  const [, span] = SPAN.exec(text) ?? [];
  if (span) return now + spanMs(span);
  const [stamp] = STAMP.exec(text) ?? [];
  if (stamp) return Date.parse(stamp);
  const clock = CLOCK.exec(text);
  return clock ? clockTime(clock, now) : undefined;
}

/** Undefined unless the words name a time that is still to come. One with no zone is in this machine's. */
export function resetTime(words: string, now: number): number | undefined {
  return [...words.matchAll(LEAD)]
    .map(([, text = ""]) => timeIn(text, now))
    .find((time) => time !== undefined && time > now && time < now + FURTHEST_MS);
}
