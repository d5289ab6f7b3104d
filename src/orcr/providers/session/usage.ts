import type { Signal, Usage } from "../signal.js";
import type { Counted } from "./state.js";

const COUNTS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** The signal for a model request's tokens, less those that an earlier record of the same request gave. */
export function countUsage(source: Counted, message: string, usage: Usage): Signal[] {
  const before = source.counted?.message === message ? source.counted.usage : undefined;
  const [total, added] = [{ ...usage }, { ...usage }];
  for (const key of COUNTS) {
    total[key] = Math.max(usage[key], before?.[key] ?? 0);
    added[key] = total[key] - (before?.[key] ?? 0);
  }
  source.counted = { message, usage: total };
  return COUNTS.some((key) => added[key] > 0) ? [{ type: "usage", usage: added }] : [];
}
