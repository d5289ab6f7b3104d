import { realpathSync } from "node:fs";
import { optionRules as is } from "../core/internal.js";
import { GapNotes } from "./audit/gap-note.js";
import { openSqlite } from "./sql/sqlite-database.js";
import { createStore, storeOptionRules } from "./store.js";
import type { AgentStore, StoreOptions } from "./types.js";

export * from "./public.js";

export interface SqliteStoreOptions extends StoreOptions {
  /** A file of the store's own on a local disk, made if need be; or `":memory:"`. */
  path: string;
}

const optionsRule = is.shape({ path: is.text, ...storeOptionRules }, ["path"]);

/** A store in one file, which any number of processes on one machine may share. */
export async function createSqliteStore(options: SqliteStoreOptions): Promise<AgentStore> {
  is.assertValid("SQLite store options", options, optionsRule);
  const { path, readOnly = false } = options;
  const database = await openSqlite(path, readOnly);
  const notes = path === ":memory:" ? undefined : new GapNotes(`${realpathSync(path)}-gap-`);
  return createStore(database, options, notes);
}
