import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished } from "vitest";
import { isPostgres, openStore, poolFor } from "./app.mjs";

/** Opens a store that is closed when the test ends. */
export async function open(target, options) {
  const store = await openStore(target, options);
  onTestFinished(() => store.close());
  return store;
}

/** Runs statements behind the store's back, and gives the rows of the last. */
export async function runSql(target, ...statements) {
  const db = isPostgres(target) ? poolFor(target) : new DatabaseSync(target, { timeout: 10_000 });
  try {
    let rows = [];
    for (const sql of statements) rows = isPostgres(target) ? (await db.query(sql)).rows : db.prepare(sql).all();
    return rows;
  } finally {
    await (isPostgres(target) ? db.end() : db.close());
  }
}

export const countRows = async (target, table) =>
  Number((await runSql(target, `SELECT count(*) AS n FROM orpc_agent_${table}`))[0].n);

export function startWorker(target, ...job) {
  const script = fileURLToPath(new URL("worker.mjs", import.meta.url));
  const child = spawn(process.execPath, [script, target, ...job], { stdio: ["pipe", "inherit", "inherit", "pipe"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = [];
  createInterface(child.stdio[3]).on("line", (line) => lines.push(line.split(" ")));
  return {
    child,
    /** Resolves to the exit code. */
    ended: once(child, "close").then(([code]) => code),
    /** The rest of each line that began with a word. */
    said: (word) => lines.filter(([first]) => first === word).map((line) => line.slice(1)),
  };
}

export const PATIENTLY = { timeout: 50_000, interval: 5 };
