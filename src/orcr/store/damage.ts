import { environmentError, messageOf, type OrcrError } from "../errors.js";

const SQLITE_SAYS = /disk image is malformed|file is not a database|malformed (database schema|JSON)| is damaged\b/;

export function storeDamaged(file: string, cause: unknown): OrcrError {
  const remedy = "Stop the server. Then restore the file, or move it and its -wal file away to start without it.";
  return environmentError("store_damaged", `${file} is damaged (${messageOf(cause)}). ${remedy}`, { file });
}

/** The error for `file`, if SQLite has found it damaged. */
export const damageIn = (file: string, error: unknown): OrcrError | undefined =>
  SQLITE_SAYS.test(messageOf(error)) ? storeDamaged(file, error) : undefined;
