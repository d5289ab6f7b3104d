import { useEffect, useState } from "preact/hooks";

let skewMs = 0;

export function setClock(serverTime: number): void {
  if (serverTime) skewMs = serverTime - Date.now();
}

export const now = () => Date.now() + skewMs;

/** The runtime's time, rendering again each second. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return now();
}

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A length of time in its two largest units, such as "14m 5s". */
export function span(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  const parts = [
    [ms / DAY, "d"],
    [(ms % DAY) / HOUR, "h"],
    [(ms % HOUR) / MINUTE, "m"],
    [(ms % MINUTE) / 1000, "s"],
  ] as const;
  const first = parts.findIndex(([count]) => count >= 1);
  return parts
    .slice(first, first + 2)
    .map(([count, unit]) => Math.floor(count) + unit)
    .join(" ");
}

export const ago = (ms: number) => (ms < MINUTE ? "just now" : `${span(ms).split(" ")[0]} ago`);

const format = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options).format;
const toTheMinute = {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
} as const;

export const minuteOf = format(toTheMinute);
export const secondOf = format({ ...toTheMinute, second: "2-digit" });
export const fullTime = format({ dateStyle: "full", timeStyle: "long" });
