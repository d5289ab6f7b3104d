import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createPostgresStore } from "orpc-agent/postgres";
import pg from "pg";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { caller, eventAt, manager, poolFor, runtimeOn, writeEvents } from "../../stores/support/app.mjs";
import { countRows, open, PATIENTLY, runSql, startWorker } from "../../stores/support/harness.js";
import { releasedSuite } from "../../stores/support/released-suite.js";
import { storeSuites } from "../../stores/support/suites.js";
import { codeBlocks, runExample } from "../../support/docs.js";
import { startPostgres } from "../support/postgres.js";

let postgres = null;
/** The temporary folder of this file's stores and workers. */
const gaps = mkdtempSync(join(tmpdir(), "gaps-"));
beforeAll(async () => {
  postgres = await startPostgres();
  vi.stubEnv("TMPDIR", gaps);
});
afterEach(() => postgres.start());
afterAll(() => postgres?.destroy());
afterAll(() => rmSync(gaps, { recursive: true }));

storeSuites(() => postgres.createDatabase());
releasedSuite(".sql", async (file) => {
  const url = await postgres.createDatabase();
  await runSql(url, readFileSync(file, "utf8"));
  return url;
});

test("the documented example runs", async () => {
  const env = { ...process.env, DATABASE_URL: await postgres.createDatabase() };
  expect(await runExample(codeBlocks("docs/stores.md")[1], { env })).toBe("true\n");
});

describe("when Postgres stops", () => {
  test("calls that need it fail closed as retryable, and the approval works when it returns", async () => {
    const store = await open(await postgres.createDatabase());
    const ran = [];
    const runtime = runtimeOn(store, { onRun: (input) => ran.push(input), onError: () => {} });
    const { approval } = await runtime.invoke("refund", "approved", caller);
    await runtime.approvals.decide(approval.id, { status: "approved", approver: manager });

    await runtime.flush();
    await postgres.stop({ crash: true });
    // The pool makes a new connection only once it has found all its old ones dead.
    await vi.waitFor(() => expect(store.queryAudit()).rejects.toThrow("ECONNREFUSED"), PATIENTLY);
    const results = [
      await runtime.invoke("echo", 1, caller),
      await runtime.invoke("spend", 1, caller),
      await runtime.invoke("refund", 1, caller),
      await runtime.resume(approval.id, { context: {} }),
    ];
    expect(results.map(({ error }) => `${error.code} ${error.retryable}`)).toEqual([
      "AUDIT_UNAVAILABLE true",
      ...Array(3).fill("STORE_UNAVAILABLE true"),
    ]);
    // The cause is the refused connection, not a timeout that was waited out.
    expect(results[0].error.cause.code).toBe("ECONNREFUSED");
    expect(ran).toEqual([]);

    await postgres.start();
    expect((await runtime.resume(approval.id, { context: {} })).status).toBe("completed");
    expect(ran).toEqual(["approved"]);
    await runtime.flush();
    expect((await store.queryAudit({ type: "capability.failed" })).events).toHaveLength(4);
    expect((await store.verifyAudit()).problems).toEqual([]);
  });

  test("the queue holds what it may, reports and counts what it drops, and stores the rest in order", async () => {
    const store = await open(await postgres.createDatabase(), { maxQueuedEvents: 100 });
    const dropped = [];
    const reported = [];
    const runtime = runtimeOn(store, {
      audit: { strict: false, onSinkError: (error) => dropped.push(error.name) },
      onError: (error) => reported.push(error.message),
    });
    await postgres.stop();
    for (let n = 0; n < 50; n++) expect((await runtime.invoke("echo", n, caller)).status).toBe("completed");
    await vi.waitUntil(() => reported.length > 0, PATIENTLY);
    await postgres.start();
    await runtime.flush();
    expect(reported).toEqual([expect.stringContaining("holds events in memory")]);
    expect(dropped).toEqual(Array(50).fill("AuditDroppedError"));
    expect(await store.verifyAudit()).toMatchObject({ problems: [{ kind: "gap", events: 50 }], rows: 101 });
  });

  async function stranded(drainMs) {
    const url = await postgres.createDatabase();
    const worker = startWorker(url, "strand", "2", drainMs);
    await vi.waitUntil(() => worker.said("ready").length > 0, PATIENTLY);
    await postgres.stop();
    worker.child.stdin.end();
    await vi.waitUntil(() => worker.said("left").length > 0, PATIENTLY);
    return { url, worker };
  }

  test("a process that is ending waits for it to return", async () => {
    const { url, worker } = await stranded("60000");
    await postgres.start();
    expect(await worker.ended).toBe(0);
    expect(await countRows(url, "audit")).toBe(6);
  });

  test("a process that is ending gives up after drainMs, reports each event, and leaves a gap", async () => {
    const { url, worker } = await stranded("300");
    expect(await worker.ended).toBe(0);
    expect(worker.said("dropped").flat()).toEqual(Array(6).fill("AuditDroppedError"));
    await postgres.start();
    const gap = { ok: false, gaps: 1, dropped: 6 };
    expect(await (await open(url, { readOnly: true })).verifyAudit()).toMatchObject({ ...gap, rows: 0 });
    expect((await (await open(await postgres.createDatabase())).verifyAudit()).ok).toBe(true);
    await open(url);
    const elsewhere = await open(url, { gapFolder: join(tmpdir(), randomUUID()) });
    expect(await elsewhere.verifyAudit()).toMatchObject({ ...gap, rows: 1 });
  });

  test("a process that is killed leaves a gap too, which the next one stores once it is sure", async () => {
    const { url, worker } = await stranded("60000");
    await vi.waitUntil(() => readdirSync(gaps, { recursive: true }).some((name) => /gap-6_/.test(name)), PATIENTLY);
    worker.child.kill("SIGKILL");
    await worker.ended;
    await postgres.start();
    vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const store = await open(url);
    expect(await store.verifyAudit()).toMatchObject({ gaps: 1, dropped: 6, rows: 0 });
    vi.advanceTimersByTime(120_000);
    vi.useRealTimers();
    await expect.poll(() => store.verifyAudit()).toMatchObject({ gaps: 1, dropped: 6, rows: 1 });
  });
});

test("the documented pool recovers from connections that go silent", async () => {
  const sockets = [];
  const relay = createServer((near) => {
    const far = connect(postgres.port, "127.0.0.1");
    sockets.push(near, far);
    for (const socket of [near, far]) socket.on("error", () => {});
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const url = (await postgres.createDatabase()).replace(`:${postgres.port}/`, `:${relay.address().port}/`);
  // The documented limits, five times shorter.
  const documented = [...codeBlocks("docs/stores.md")[1].matchAll(/(\w+): ([\d_]+),/g)];
  const limits = Object.fromEntries(documented.map(([, name, ms]) => [name, Number(ms.replace("_", "")) / 5]));
  await open(url).then((store) => store.close());
  const pool = new pg.Pool({ connectionString: url, ...limits }).on("error", () => {});
  const store = await createPostgresStore({ query: (sql, params) => pool.query(sql, params) });
  onTestFinished(async () => {
    await store.close().then(() => pool.end());
    for (const socket of sockets) socket.destroy();
    relay.close();
  });
  const fillPool = () => Promise.allSettled(Array.from({ length: 10 }, () => store.queryAudit()));
  await fillPool();

  for (const socket of sockets) socket.unpipe();
  const stuck = fillPool();
  await writeEvents(store, 3);
  expect((await stuck).map(({ status }) => status)).toContain("rejected");
  await expect.poll(() => store.verifyAudit()).toMatchObject({ ok: true, rows: 3 });
});

async function openThrough(intercept, options) {
  const pool = poolFor(await postgres.createDatabase());
  const query = (sql, params) => intercept(sql.includes("FROM orpc_agent_append_audit"), () => pool.query(sql, params));
  const store = await createPostgresStore({ query, ...options });
  onTestFinished(() => store.close().then(() => pool.end()));
  return store;
}

test("a group whose commit was never acknowledged is stored once", async () => {
  let appends = 0;
  const store = await openThrough(async (isAppend, run) => {
    const result = await run();
    if (isAppend && ++appends % 2 === 1) throw new Error("Connection terminated unexpectedly");
    return result;
  });
  for (const first of [0, 5, 10]) await writeEvents(store, 5, first);
  expect(await store.verifyAudit()).toMatchObject({ ok: true, rows: 15, heads: [{ seq: 15 }] });
});

test("closing does not wait for ever on a connection that never answers", async () => {
  const store = await openThrough((isAppend, run) => (isAppend ? new Promise(() => {}) : run()), { drainMs: 200 });
  const written = store.audit(eventAt(1)).catch((error) => error.name);
  await store.close();
  expect(await written).toBe("AuditDroppedError");
});

test("once the store is set up, a role that can only read and write rows can use it", async () => {
  const url = await postgres.createDatabase();
  await open(url);
  await runSql(
    url,
    "CREATE ROLE app LOGIN",
    "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app",
  );
  const runtime = runtimeOn(await open(url.replace("postgres@", "app@")));
  expect((await runtime.invoke("spend", 1, caller)).status).toBe("completed");
  expect((await runtime.invoke("refund", 1, caller)).status).toBe("approval-required");
});

test("a database in which the guarantees would not hold is refused", async () => {
  const latin = await postgres.createDatabase("ENCODING 'LATIN1' TEMPLATE template0");
  await expect(open(latin)).rejects.toThrow("must be UTF8");
  const url = await postgres.createDatabase();
  const repeatable = `${url}?options=${encodeURIComponent("-c default_transaction_isolation=serializable")}`;
  await expect(open(repeatable)).rejects.toThrow("READ COMMITTED");
});
