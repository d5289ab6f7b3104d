import { hash } from "node:crypto";

/** Keeps an index entry well inside the 2,700 bytes that Postgres allows. */
const MAX_KEY_LENGTH = 400;
const HASHED = "sha256:";

/**
 * Text as an indexed column holds it: itself if it can be, else a hash that stands for no other text.
 * Postgres refuses NUL, and UTF-8 has no lone surrogates.
 */
export function keyOf(text: string): string {
  const isPlain = text.length <= MAX_KEY_LENGTH && text.isWellFormed() && !text.includes("\0");
  return isPlain && !text.startsWith(HASHED) ? text : HASHED + hash("sha256", JSON.stringify(text));
}

export const optionalKey = (text: string | undefined): string | null => (text === undefined ? null : keyOf(text));
