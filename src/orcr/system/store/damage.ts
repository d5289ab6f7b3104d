import { causesOf, environmentError, type OrcrError } from "../../contract/errors.js";

const SQLITE_SAYS = /disk image is malformed|file is not a database|malformed (database schema|JSON)/;

export function storeDamaged(file: string, how: string): OrcrError {
  const remedy = "Stop the server. Then restore the file, or move it and its -wal file away to start without it.";
  return environmentError("store_damaged", `${file} is damaged (${how}). ${remedy}`, { file });
}

/** The error for `file`, if SQLite has found it damaged. */
export function damageIn(file: string, error: unknown): OrcrError | undefined {
  const found = causesOf(error).find(({ message }) => SQLITE_SAYS.test(message));
  return found && storeDamaged(file, found.message);
}
