import type { NativeType } from "../../../core/internal.js";

// A time needs its offset: without one it would mean whatever zone the server happens to be in.
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d))?$/i;
/** Parsing a BigInt takes more than linear time. */
const INTEGER = /^-?\d{1,4096}$/;

function toDate(value: unknown): Date | undefined {
  const day = typeof value === "string" ? ISO_DATE.exec(value)?.[1] : undefined;
  if (!day) return undefined;
  const dayOfMonth = Number(day.slice(-2));
  // `Date` would roll 30 February over into March.
  if (dayOfMonth > 28 && new Date(day).getUTCDate() !== dayOfMonth) return undefined;
  const date = new Date(value as string);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

function toBuffer(value: unknown): Buffer | undefined {
  if (typeof value !== "string") return undefined;
  const bytes = Buffer.from(value, "base64");
  // Node skips what is not base64, so only text that survives the round trip is taken.
  return bytes.toString("base64").replaceAll("=", "") === value.replaceAll("=", "") ? bytes : undefined;
}

const isPair = (entry: unknown) => Array.isArray(entry) && entry.length === 2;

/** Each gives the value that a JSON form stands for, or `undefined` if it is not that form. */
export const FROM_JSON: Record<NativeType, (value: unknown) => unknown> = {
  date: toDate,
  bigint: (value) =>
    Number.isSafeInteger(value) || (typeof value === "string" && INTEGER.test(value))
      ? BigInt(value as string)
      : undefined,
  buffer: toBuffer,
  bytes(value) {
    const buffer = toBuffer(value);
    return buffer && new Uint8Array(buffer);
  },
  url: (value) => (typeof value === "string" && URL.canParse(value) ? new URL(value) : undefined),
  set: (value) => (Array.isArray(value) ? new Set(value) : undefined),
  map: (value) => (Array.isArray(value) && value.every(isPair) ? new Map(value) : undefined),
  undefined: () => undefined,
};
