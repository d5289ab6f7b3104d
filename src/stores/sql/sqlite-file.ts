import { closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { StoreError } from "./database.js";
import { VERSION_TABLE } from "./schema.js";

const SQLITE_BUSY = 5;
const SQLITE_NOTADB = 26;

const resultCode = (error: unknown) => Number((error as { errcode?: number } | undefined)?.errcode) & 0xff;
export const isBusy = (error: unknown): boolean => resultCode(error) === SQLITE_BUSY;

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
    return resultCode(error) === SQLITE_NOTADB;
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
  return new DatabaseSync(path, { readOnly });
}
