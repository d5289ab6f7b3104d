import { tmpdir } from "node:os";
import { join } from "node:path";
import { optionRules as is } from "../core/internal.js";
import { GapNotes } from "./audit/gap-note.js";
import { identityOf, openPostgres, type PostgresQuery } from "./sql/postgres-database.js";
import { allRoutines, createStore, storeOptionRules } from "./store.js";
import type { AgentStore, StoreOptions } from "./types.js";

export * from "./public.js";
export type { PostgresQuery };

export interface PostgresStoreOptions extends StoreOptions {
  /** Runs one statement and commits it, as in `(sql, params) => pool.query(sql, params)`. */
  query: PostgresQuery;
  /** Where a process that ends during an outage leaves word of the events that it lost. @default os.tmpdir() */
  gapFolder?: string;
}

const optionsRule = is.shape({ query: is.callback, gapFolder: is.text, ...storeOptionRules }, ["query"]);

/** A store in the application's Postgres. Closing it leaves the connections open. */
export async function createPostgresStore(options: PostgresStoreOptions): Promise<AgentStore> {
  is.assertValid("Postgres store options", options, optionsRule);
  const { query, readOnly = false, gapFolder } = options;
  const database = await openPostgres(query, allRoutines, readOnly);
  const prefix = join(gapFolder ?? tmpdir(), `orpc-agent-${await identityOf(database)}`, "gap-");
  return createStore(database, options, new GapNotes(prefix, gapFolder === undefined));
}
