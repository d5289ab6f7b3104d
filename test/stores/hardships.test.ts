import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { caller, manager, openStore, runtimeOn, writeEvents } from "./support/app.mjs";
import { open, runSql } from "./support/harness.js";

/** A closed store with some history. */
async function usedStore(events = 1) {
  const folder = mkdtempSync(join(tmpdir(), "orpc-agent-hardship-"));
  onTestFinished(() => {
    chmodSync(folder, 0o700);
    rmSync(folder, { recursive: true });
  });
  const path = join(folder, "agent.db");
  const store = await openStore(path);
  await writeEvents(store, events);
  await store.close();
  return path;
}

const script = fileURLToPath(new URL("support/hardship.mjs", import.meta.url));
const undergo = (setUp, ...args) =>
  JSON.parse(execFileSync("sh", ["-c", `${setUp}; exec "$@"`, "sh", process.execPath, script, ...args]));

test("with no room to grow, calls fail closed and say why; with room, all that was acknowledged is there", async () => {
  const path = await usedStore();
  const { asked, outages, ...failure } = undergo("ulimit -f 2000", path, "full");
  const why = expect.stringMatching(/agent\.db .*(free space|disk is full)/);
  expect(failure).toEqual({ code: "STORE_UNAVAILABLE", retryable: true, cause: why, strict: "AUDIT_UNAVAILABLE" });
  expect(outages).toContainEqual(why);

  const store = await open(path);
  const runtime = runtimeOn(store);
  expect((await runtime.approvals.list()).map(({ id }) => id)).toEqual(asked);
  await runtime.approvals.decide(asked[0], { status: "approved", approver: manager });
  expect((await runtime.resume(asked[0], { context: {} })).status).toBe("completed");
  const { problems } = await store.verifyAudit();
  expect(problems.map(({ kind }) => kind)).toEqual(["gap"]);
});

test("on a full disk calls go on, reports are summed, and the next start records what was lost", async () => {
  const path = await usedStore(0);
  const { completed, reported } = undergo("ulimit -f 2000", path, "lossy", "close");
  expect(completed).toBe(1000);
  expect(reported.length).toBeLessThan(6);
  const early = await (await open(path, { readOnly: true })).verifyAudit();
  expect([early.ok, early.rows + early.dropped]).toEqual([false, 3000]);

  const store = await open(path);
  expect((await store.queryAudit({ type: "audit.gap" })).events).toMatchObject([{ data: { events: early.dropped } }]);
  expect(await store.verifyAudit()).toMatchObject({ ok: false, gaps: 1, dropped: early.dropped });
});

test("a process that is ended on a full disk, with no chance to close, leaves a gap too", async () => {
  const path = await usedStore(0);
  undergo("ulimit -f 2000", path, "lossy", "exit");
  expect(await (await open(path)).verifyAudit()).toMatchObject({ ok: false, gaps: 1 });
});

test("a folder that cannot be written is refused at start-up, by name", async () => {
  const path = await usedStore();
  chmodSync(path, 0o444);
  chmodSync(dirname(path), 0o555);
  const before = readFileSync(path);
  const named = expect.stringContaining(`${path} cannot be opened for writing`);
  expect(undergo(":", path, "unwritable")).toEqual([named, named, expect.stringMatching(/EACCES.*agent\.db\.new/)]);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("once the store is closed, a copy of its one file is whole", async () => {
  const path = await usedStore(10);
  writeFileSync(`${path}.copy`, readFileSync(path));
  expect(await (await open(`${path}.copy`)).verifyAudit()).toMatchObject({ ok: true, rows: 10 });
});

test("a read that meets another process's lock waits for it", async () => {
  const path = await usedStore();
  // Readers meet locks only while a log is replayed, or in this mode, which a store is in while it is being made.
  writeFileSync(`${path}.copy`, readFileSync(path));
  const other = new DatabaseSync(`${path}.copy`);
  other.exec("PRAGMA journal_mode = DELETE");
  const store = await open(`${path}.copy`, { readOnly: true });
  other.exec("BEGIN EXCLUSIVE");
  const reading = store.queryAudit();
  other.close();
  expect((await reading).events).toHaveLength(1);
});

test.each([
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["overwritten in the middle", (bytes) => bytes.fill(0xff, bytes.length / 4, bytes.length / 2)],
])("a file that was %s is called damaged, and is left for salvage", async (_, damage) => {
  const path = await usedStore(2000);
  const damaged = damage(readFileSync(path));
  writeFileSync(path, damaged);
  const reading = openStore(path).then((store) => store.verifyAudit().finally(store.close));
  await expect(reading).rejects.toThrow(`${path} is damaged`);
  expect(readFileSync(path).equals(damaged)).toBe(true);
});

test("a damaged approval never runs, and is named without its input", async () => {
  const path = await usedStore();
  const runtime = runtimeOn(await open(path));
  const { id } = (await runtime.invoke("refund", "secret", caller)).approval;
  await runtime.approvals.decide(id, { status: "approved", approver: manager });
  await runSql(path, `UPDATE orpc_agent_approvals SET request = replace(request, 'secret', '"secret')`);
  const { code, cause } = (await runtime.resume(id, { context: {} })).error;
  expect([code, cause.message]).toEqual(["STORE_UNAVAILABLE", expect.stringContaining(`damaged (its id is ${id})`)]);
  expect(cause.message).not.toContain("secret");
});
