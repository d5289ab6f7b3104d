import { DURATION_RULE, durationMs } from "../duration.js";
import { invalidRequest } from "./errors.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function parseDuration(text: string, what = "The duration"): number {
  const ms = durationMs(text);
  if (ms === undefined) throw invalidRequest(`${what} must be ${DURATION_RULE}, not ${JSON.stringify(text)}.`);
  return ms;
}

/** The time that lies a duration back. With none, it is the earliest there is. */
export const ago = (text?: string) => (text === undefined ? 0 : Math.max(0, Date.now() - parseDuration(text)));

export const isoTime = (time = Date.now()) => new Date(time).toISOString();

/** Runs `action` at a time that may be further off than one timer can hold. Returns what cancels it. */
export function runAt(time: number, action: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = () => {
    const delay = Math.min(Math.max(0, time - Date.now()), LONGEST_TIMER_MS);
    timer = setTimeout(() => (Date.now() < time ? arm() : action()), delay);
  };
  arm();
  return () => clearTimeout(timer);
}

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));
