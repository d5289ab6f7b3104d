import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../config/rules.js";
import { type JsonSchema, NATIVE_KEYWORD } from "./natives.js";

const TWO_DAYS_MS = 2 * 86_400_000;
const isNear = (time: number) => Math.abs(time - Date.now()) < TWO_DAYS_MS;

/** Two readings of the clock may agree, so these are told by their value. */
function isNow(value: unknown): boolean {
  if (typeof value === "number") return isNear(value) || isNear(value * 1000);
  if (typeof value !== "string") return false;
  return isNear(Date.parse(value)) || isNow(Number(/\d{10,}/.exec(value)?.[0]));
}

const withDigits = (_key: string, value: unknown) => (typeof value === "bigint" ? String(value) : value);

function agreed(first: unknown, second: unknown, holdsNames: boolean): unknown {
  if (Array.isArray(first)) return first.map((item, index) => agreed(item, Object(second)[index], false));
  if (!isRecord(first)) return first;
  const entries = Object.entries(first).flatMap(([key, value]) => {
    const other = Object(second)[key];
    if (holdsNames || key !== "default") return [[key, agreed(value, other, !holdsNames && key === "properties")]];
    // What JSON made of a default set, map or bytes is not their form.
    const isGarbled = NATIVE_KEYWORD in first && isRecord(value);
    return isDeepStrictEqual(value, other) && !isNow(value) && !isGarbled ? [[key, value]] : [];
  });
  return Object.fromEntries(entries);
}

/**
 * Libraries write down one sample of a generated default, such as a random id. A model would copy it into every
 * call, and the schema would differ on every start, so only the defaults that two conversions agree on are kept.
 */
export function withoutGeneratedDefaults(convert: () => JsonSchema): JsonSchema {
  const text = JSON.stringify(convert(), withDigits);
  const first = JSON.parse(text);
  if (!text.includes('"default":')) return first;
  return agreed(first, JSON.parse(JSON.stringify(convert(), withDigits)), false) as JsonSchema;
}
