import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { createSqliteStore, StoreError } from "orpc-agent/sqlite";
import { afterAll, expect, test } from "vitest";
import { caller, runtimeOn, writeEvents } from "./support/app.mjs";
import { open, runSql } from "./support/harness.js";
import { releasedSuite } from "./support/released-suite.js";
import { storeSuites } from "./support/suites.js";

const scratch = mkdtempSync(join(tmpdir(), "orpc-agent-sqlite-"));
afterAll(() => rmSync(scratch, { recursive: true }));
const newPath = () => join(mkdtempSync(join(scratch, "store-")), "agent #1 é?%20.db");

storeSuites(newPath);
releasedSuite(".sqlite", (file) => {
  const path = newPath();
  copyFileSync(file, path);
  return path;
});

function leftByACrash(path) {
  const source = newPath();
  const db = new DatabaseSync(source);
  db.exec("PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES ('only in the log')");
  for (const suffix of ["", "-wal"]) copyFileSync(source + suffix, path + suffix);
  db.close();
}

test.each([
  ["text", (path) => writeFileSync(path, "name,amount\n".repeat(500))],
  ["one byte", (path) => writeFileSync(path, "\n")],
  ["another program's database", (path) => runSql(path, "CREATE TABLE notes (text)")],
  ["another program's database with a log to replay", leftByACrash],
])("a file of %s is refused and left untouched", async (_, make) => {
  const path = newPath();
  await make(path);
  const folder = dirname(path);
  const contents = () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "hex")]);
  const before = contents();
  const error = await createSqliteStore({ path }).catch((error) => error);
  expect(error).toBeInstanceOf(StoreError);
  expect(error.message).toContain(`${path} is not an orpc-agent store`);
  expect(contents()).toEqual(before);
});

test("a folder and a misspelt option are refused", async () => {
  const path = newPath();
  mkdirSync(path);
  await expect(createSqliteStore({ path })).rejects.toThrow("is not an orpc-agent store");
  await expect(createSqliteStore({ pth: path })).rejects.toThrow('did you mean "path"');
});

test("missing folders are made, and only the owner can read the files", async () => {
  const path = join(newPath(), "deep", "agent.db");
  await writeEvents(await open(path), 1);
  for (const suffix of ["", "-wal"]) expect(statSync(path + suffix).mode & 0o777).toBe(0o600);
});

test("an empty file, and memory, become a store", async () => {
  const path = newPath();
  writeFileSync(path, "");
  for (const target of [path, ":memory:"]) {
    const store = await open(target);
    await writeEvents(store, 2);
    expect(await store.verifyAudit()).toMatchObject({ ok: true, rows: 2 });
  }
});

test("while another connection holds the write lock a call waits, and the event loop does not", async () => {
  const path = newPath();
  const runtime = runtimeOn(await open(path));
  const other = new DatabaseSync(path);
  other.exec("BEGIN IMMEDIATE");
  let result = null;
  const calling = runtime.invoke("spend", 1, caller).then((settled) => {
    result = settled;
  });
  for (let turn = 0; turn < 100; turn++) await setImmediate();
  expect(result).toBeNull();
  other.close();
  await calling;
  expect(result.status).toBe("completed");
});
