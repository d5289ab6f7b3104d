const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
const LONGEST_MS = 36_500 * 86_400_000;

export const DURATION_RULE = 'a positive duration with a unit (ms, s, m, h or d), such as "30s" or "1h30m"';

/** The milliseconds in `text`, or undefined if it is not a positive duration with units. */
export function durationMs(text: string): number | undefined {
  if (text.length > 64) return undefined;
  let total = 0;
  const rest = text.replace(PART, (_, count: string, unit: string) => {
    total += Number(count) * (UNIT_MS[unit] ?? Number.NaN);
    return "";
  });
  return rest.trim() === "" && total > 0 && total <= LONGEST_MS ? Math.max(1, Math.round(total)) : undefined;
}

/** `ms` in its largest whole unit, for people: "45s", "3h". */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).find(([, size]) => size >= 1000 && ms >= size) ?? ["s", 1000];
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}
