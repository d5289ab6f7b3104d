import { withSortedKeys } from "../snapshot.js";

export const EFFECTS = ["widening", "narrowing", "neutral"] as const;

/** Whether agents can now do more, less, or the same. A change that might be widening is. */
export type Effect = (typeof EFFECTS)[number];

export interface Finding {
  effect: Effect;
  /** The setting, as a dotted path. */
  field: string;
  message: string;
}

export const finding = (effect: Effect, field: string, message: string): Finding => ({ effect, field, message });

export const wideningIf = (isWider: boolean): Effect => (isWider ? "widening" : "narrowing");
export const isWidening = ({ effect }: Finding): boolean => effect === "widening";

/** Equal for equal JSON, whatever the order of its keys. */
export const canonical = (value: unknown): string => JSON.stringify(value, (_, part) => withSortedKeys(part)) ?? "none";

export const same = (a: unknown, b: unknown): boolean => a === b || canonical(a) === canonical(b);

export function shown(value: unknown): string {
  const text = canonical(value);
  return text.length > 120 ? `${text.slice(0, 119)}…` : text;
}

/** A finding for a setting that differs, and none for one that does not. */
export const changed = (field: string, before: unknown, after: unknown, effect: Effect): Finding[] =>
  same(before, after) ? [] : [finding(effect, field, `was ${shown(before)}, now ${shown(after)}`)];

export const moreIsWider = (field: string, before: number | boolean, after: number | boolean): Finding[] =>
  changed(field, before, after, wideningIf(after > before));

export const lessIsWider = (field: string, before: number | boolean, after: number | boolean): Finding[] =>
  changed(field, before, after, wideningIf(after < before));

/** A finding for each member that a set has gained or lost. */
export function members<T>(field: string, before: readonly T[], after: readonly T[], gain: Effect, loss: Effect) {
  const onlyIn = (these: readonly T[], those: readonly T[]) => {
    const others = new Set(those.map(canonical));
    return these.filter((member) => !others.has(canonical(member)));
  };
  return [
    ...onlyIn(after, before).map((member) => finding(gain, field, `${shown(member)} added`)),
    ...onlyIn(before, after).map((member) => finding(loss, field, `${shown(member)} removed`)),
  ];
}
