// Runs the application on a store, and must then end by itself.
import process from "node:process";
import { createPostgresStore } from "orpc-agent/postgres";
import { createSqliteStore } from "orpc-agent/sqlite";
import pg from "pg";
import { createApp } from "./app.mjs";

const [hookUrl, target] = process.argv.slice(2);
const pool = target.startsWith("postgres:") && new pg.Pool({ connectionString: target });
const store = await (pool
  ? createPostgresStore({ query: (sql, params) => pool.query(sql, params) })
  : createSqliteStore({ path: target }));
const app = createApp(hookUrl, store);
await app.ask();
console.log(JSON.stringify(await app.finish()));
await app.runtime.close();
await store.close();
if (pool) await pool.end();
