import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import type { BlockedKind } from "../contract/agent.js";

const CONTROL_PICTURES = 0x2400;

/**
 * A prompt as a terminal can carry it. A control character could end the paste or act as a key, so each but tab and
 * newline becomes its visible symbol (`␛` for escape).
 */
export function pasteable(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\t\n]/gu, (char) => {
    const code = char.charCodeAt(0);
    if (code < 32) return String.fromCharCode(CONTROL_PICTURES + code);
    return code === 127 ? "␡" : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** A program's own JSON. What it cut short or never finished counts as nothing. */
export function parseRecord<Shape>(text: string): Partial<Shape> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/** A file of the program's own, or of the user's settings for it. One that cannot be read is empty. */
export function textIn(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

/** A folder and those above it, in which programs look for a project's settings. */
export const upFrom = (folder: string): string[] => [
  folder,
  ...(folder === dirname(folder) ? [] : upFrom(dirname(folder))),
];

export const stringAt = (input: Record<string, unknown>, ...keys: string[]): string | undefined =>
  keys.map((key) => input[key]).find((value) => typeof value === "string");

export const lastLines = (screen: string, count: number): string =>
  screen
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-count)
    .join("\n");

/** A dialog's words, without its frame. */
export const dialogText = (screen: string): string =>
  lastLines(screen.replace(/[─-▟]/g, " "), 8).replace(/^ +| +$/gm, "");

const LIMIT_WORDS = [
  /(?<![\w:.-])(402|429)\b|too many requests|resource[ _]exhausted|quota/i,
  /(usage|rate|spend(ing)?|session|daily|weekly|monthly|hour)[ _-]?limit|(hit|reached) your .{0,20}limit/i,
  /credit balance|insufficient[ _](balance|credits?|funds)|out of credits|exhausted your capacity/i,
];
const LOGIN_WORDS = [
  /(?<![\w:.-])403\b|unauthori[sz]ed|unauthenticated|authentication|api[ _-]?key/i,
  /(log|sign) ?in (again|first|required)|(please|must) (log|sign) ?in|not (logged|signed) in|not authenticated/i,
  /(invalid|expired|missing|no) credentials|(token|credentials?) (has |have |is |are )?(expired|been revoked)/i,
];

/** What a person must do about an error from a model service, judged by its words. */
export function failureKind(error: string): BlockedKind {
  if (/(?<![\w:.-])401\b/.test(error)) return "login";
  // Limits come next, since some come as a 403, or name the key that has reached one.
  if (LIMIT_WORDS.some((words) => words.test(error))) return "limit";
  return LOGIN_WORDS.some((words) => words.test(error)) ? "login" : "error";
}

/** An option and its value, or nothing if there is no value. */
export const flag = (name: string, value: string | false | undefined): string[] => (value ? [name, value] : []);

export const homeOf = (env: { HOME?: string }): string => env.HOME || homedir();
