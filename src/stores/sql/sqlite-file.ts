import { closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { StoreError } from "./database.js";
import { VERSION_TABLE } from "./schema.js";

// Faults are told by SQLite's fixed wording, since the driver leaves the result code off those that `all()` throws.
const wordingOf = (error: unknown) => (error instanceof Error ? error.message : "");
export const isBusy = (error: unknown): boolean => wordingOf(error) === "database is locked";

const NEEDS_WRITING = "cannot be opened for writing. SQLite needs to write in its folder too, even to read it.";
/** That wording names neither the file nor a remedy. */
const FAULTS: [wording: RegExp, meaning: string][] = [
  [/attempt to write a readonly database|unable to open database file/, NEEDS_WRITING],
  [/disk I\/O error/, "could not be read or written. Check the disk's health, its free space and any quota."],
  [/database or disk is full/, "cannot grow, since the disk is full. Writes go on once there is room."],
  [
    /disk image is malformed|malformed database schema/,
    "is damaged. Restore a backup, or salvage what is left with the .recover command of sqlite3.",
  ],
];

export function explained(path: string, cause: unknown): unknown {
  const [, fault] = FAULTS.find(([wording]) => wording.test(wordingOf(cause))) ?? [];
  return fault ? new StoreError(`${path} ${fault}`, { cause }) : cause;
}

export const notOurs = (path: string) =>
  new StoreError(`${path} is not an orpc-agent store, and was left as it is. Give the store a file of its own.`);

export const tableNames = (connection: DatabaseSyncInstance): string[] =>
  connection
    .prepare("SELECT name FROM sqlite_schema")
    .all()
    .map(({ name }) => name);

/**
 * Looks at a file without touching it. An ordinary connection would replay another program's journal,
 * and reading the file with `fs` would release the locks that this process holds on it.
 */
function isForeign(path: string): boolean {
  let connection: DatabaseSyncInstance | undefined;
  try {
    connection = new DatabaseSync(`${pathToFileURL(path)}?immutable=1`, { readOnly: true });
    return !tableNames(connection).includes(VERSION_TABLE);
  } catch (error) {
    // Any other fault may be a write seen half done; the check under lock settles it.
    return wordingOf(error) === "file is not a database";
  } finally {
    connection?.close();
  }
}

function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    // It will hold unredacted input. SQLite gives its side files the same mode.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/** Connects to the file at an absolute path, unless it belongs to something else. */
export function connectToFile(path: string, readOnly: boolean): DatabaseSyncInstance {
  if (!readOnly) createPrivately(path);
  if (!existsSync(path)) throw new StoreError(`${path} does not exist.`);
  const file = statSync(path);
  if (!file.isFile() || (file.size > 0 && isForeign(path))) throw notOurs(path);
  try {
    return new DatabaseSync(path, { readOnly });
  } catch (error) {
    throw explained(path, error);
  }
}
