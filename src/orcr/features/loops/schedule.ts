// When a loop fires. Pure.
import { Cron } from "croner";
import { durationMs } from "../../../duration.js";
import { invalidRequest, messageOf } from "../../contract/errors.js";

/** Exactly one of `cron` and `onceAt` is set. */
export interface Schedule {
  cron?: string;
  onceAt?: number;
  tz: string;
}

const FIELDS = ["minute", "hour", "day of month", "month", "day of week"];
const CLOCK_TIME = /^([01]?\d|2[0-3]):([0-5]\d)$/;
const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?$/i;

const parse = (cron: string, timezone?: string) => new Cron(cron, { timezone, mode: "5-part" });

/** The first fire after `time`. A clock time that a zone repeats or skips fires once. */
export function nextFire({ cron, onceAt, tz }: Schedule, time: number): number | undefined {
  if (cron === undefined) return onceAt !== undefined && onceAt > time ? onceAt : undefined;
  return parse(cron, tz).nextRun(new Date(time))?.getTime();
}

function checkZone(timeZone: string | undefined): string {
  try {
    const resolved = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    return timeZone ?? resolved ?? "UTC";
  } catch {
    const message = `${JSON.stringify(timeZone)} is not a time zone. Use a name such as America/New_York or UTC.`;
    throw invalidRequest(message, { field: "tz" });
  }
}

const badCron = (cron: string, problem: string) =>
  invalidRequest(`The cron line ${JSON.stringify(cron)} ${problem}`, { field: "cron" });

function complaintAbout(cron: string): string | undefined {
  // The library would take this for a date.
  if (cron.includes(":")) return "a colon is not allowed";
  try {
    parse(cron);
    return undefined;
  } catch (error) {
    return messageOf(error)
      .replace(/^CronPattern: /, "")
      .replace(/\.$/, "");
  }
}

function checkCron(text: string): string {
  const fields = text.split(/\s+/).filter(Boolean);
  const cron = fields.join(" ");
  if (!/^@\w+$/.test(cron) && fields.length !== FIELDS.length) {
    throw badCron(cron, `has ${fields.length} fields, and needs five: ${FIELDS.join(", ")}.`);
  }
  const complaint = complaintAbout(cron);
  if (!complaint) return cron;
  for (const [index, field] of fields.entries()) {
    const alone = fields.length > 1 && complaintAbout(FIELDS.map((_, at) => (at === index ? field : "*")).join(" "));
    if (alone) throw badCron(cron, `has a bad ${FIELDS[index]}, "${field}": ${alone}.`);
  }
  throw badCron(cron, `is not valid: ${complaint}.`);
}

function parseTime(text: string, tz: string, now: number): number | undefined {
  const delay = durationMs(text);
  if (delay !== undefined) return now + delay;
  const clock = CLOCK_TIME.exec(text);
  if (clock) return nextFire({ cron: `${Number(clock[2])} ${Number(clock[1])} * * *`, tz }, now);

  const [, date, hour, minute, second = "00", fraction = "", offset] = DATE_TIME.exec(text) ?? [];
  // JavaScript would roll 30 February over into March.
  if (!date || !new Date(date).toJSON()?.startsWith(date)) return undefined;
  const local = `${date}T${hour}:${minute}:${second}`;
  if (offset) return Date.parse(local + fraction + offset.toUpperCase()) || undefined;
  return new Cron(local, { timezone: tz }).getOnce()?.getTime();
}

function checkTime(text: string, tz: string, now: number): number {
  const time = parseTime(text.trim(), tz, now);
  if (time !== undefined && time > now) return time;
  const problem =
    time === undefined
      ? 'is not a time. Use "2030-06-01 09:30", the same with Z or an offset, "09:30", or a delay such as "20m"'
      : `has passed: it means ${new Date(time).toISOString()}`;
  throw invalidRequest(`${JSON.stringify(text)} ${problem}.`, { field: "onceAt" });
}

/** A schedule that will fire, from what a caller typed. Anything else is refused, naming the part that is wrong. */
export function checkSchedule(given: { cron?: string; onceAt?: string; tz?: string }, now: number): Schedule {
  if ((given.cron === undefined) === (given.onceAt === undefined)) {
    throw invalidRequest("Give the loop exactly one of a cron line and a time (--once-at).");
  }
  const tz = checkZone(given.tz);
  if (given.cron === undefined) return { onceAt: checkTime(given.onceAt ?? "", tz, now), tz };
  const schedule = { cron: checkCron(given.cron), tz };
  if (nextFire(schedule, now) !== undefined) return schedule;
  throw badCron(schedule.cron, "never fires: its month has no such day of month.");
}
