import { DURATION_RULE, durationMs } from "../../duration.js";
import { invalidRequest } from "./errors.js";

export function parseDuration(text: string, what = "The duration"): number {
  const ms = durationMs(text);
  if (ms === undefined) throw invalidRequest(`${what} must be ${DURATION_RULE}, not ${JSON.stringify(text)}.`);
  return ms;
}

/** The time that lies a duration back. With none, it is the earliest there is. */
export const ago = (text?: string) => (text === undefined ? 0 : Math.max(0, Date.now() - parseDuration(text)));

export const isoTime = (time = Date.now()) => new Date(time).toISOString();
