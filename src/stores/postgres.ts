import { optionRules as is } from "../core/internal.js";
import { openPostgres, type PostgresQuery } from "./sql/postgres-database.js";
import { allRoutines, createStore, storeOptionRules } from "./store.js";
import type { AgentStore, StoreOptions } from "./types.js";

export * from "./public.js";
export type { PostgresQuery };

export interface PostgresStoreOptions extends StoreOptions {
  /** Runs one statement and commits it, as in `(sql, params) => pool.query(sql, params)`. */
  query: PostgresQuery;
}

const optionsRule = is.shape({ query: is.callback, ...storeOptionRules }, ["query"]);

/** A store in the application's Postgres. Closing it leaves the connections open. */
export async function createPostgresStore(options: PostgresStoreOptions): Promise<AgentStore> {
  is.assertValid("Postgres store options", options, optionsRule);
  return createStore(await openPostgres(options.query, allRoutines, options.readOnly === true), options);
}
