import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { os } from "@orpc/server";
import { Worker } from "@temporalio/worker";
import { agentProcedure, createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createPostgresStore } from "orpc-agent/postgres";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { z } from "zod";
import { wakeWorkflow } from "../../../dist/adapters/temporal/index.js";
import { codeBlocks, runExample } from "../../support/docs.js";
import { startPostgres } from "../support/postgres.js";
import { createProject, endProcess, startProcess, startTemporal } from "../support/temporal.js";

const RICH = ["1970-01-02T00:00:00.000Z", String(2n ** 70n + 1n), true, true, [0, 255]];
const manager = { id: "manager", kind: "user" };
const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 50 });
const node = (cwd, ...args) => promisify(execFile)(process.execPath, args, { cwd });

const project = createProject();
const [temporal, postgres] = await Promise.all([startTemporal({ durable: true }), startPostgres()]);
const workers = [];
const muted = new Set();
let app = null;

const startWorker = async (signedOut = "") =>
  workers.push(
    await startProcess(
      process.execPath,
      ["worker.mjs", temporal.address, postgres.url, signedOut],
      { cwd: project.folder },
      /ready/,
    ),
  );
const killWorkers = () => Promise.all(workers.splice(0).map((worker) => endProcess(worker)));
const start = (type, ...args) =>
  temporal.client.workflow.start(type, { taskQueue: "shop", workflowId: randomUUID(), args });
const call = async (...args) => (await start("call", ...args)).result();
const runsOf = async ({ workflowId }) => (await app.query("SELECT * FROM runs WHERE workflow = $1", [workflowId])).rows;
const decide = (id, status = "approved") => app.runtime.approvals.decide(id, { status, approver: manager });

/** The workflow's request, once the workflow has found it pending and gone to sleep. */
async function asleep(handle) {
  await eventually(async () => {
    const [waiting] = (await handle.describe()).raw.pendingActivities;
    expect(waiting?.lastFailure?.applicationFailureInfo.type).toBe("APPROVAL_PENDING");
  });
  return (await app.runtime.approvals.list({ correlationId: handle.workflowId }))[0];
}

beforeAll(async () => {
  project.add("test/live/temporal/app");
  await node(project.folder, "bundle.mjs");
  const { createApp } = await import(join(project.folder, "runtime.mjs"));
  app = await createApp(postgres.url, (record) =>
    muted.has(record.id) ? undefined : wakeWorkflow(temporal.client)(record),
  );
  await app.query("CREATE TABLE runs (workflow text, what text, key text, actor text)");
  await startWorker();
});

afterAll(async () => {
  await killWorkers();
  await app?.close();
  await Promise.all([temporal.destroy(), postgres.destroy()]);
  project.destroy();
});

test("Dates, BigInts, Maps, Sets and bytes survive the trip", async () => {
  expect(await (await start("rich", "echo")).result()).toEqual(RICH);
  expect(await call("bytes")).toEqual({ output: [97, 98, 99] });
});

test("refusals and oversized values fail the call with their codes", async () => {
  expect(await call("internal")).toMatchObject({ code: "CAPABILITY_NOT_FOUND", unknown: false });
  expect(await call("echo", 1, { caller: null })).toMatchObject({ code: "UNAUTHENTICATED" });
  expect(await call("echo", "@large")).toMatchObject({ code: "INPUT_INVALID" });
  expect(await call("large")).toMatchObject({
    code: "OUTPUT_INVALID",
    message: expect.stringContaining("The call ran"),
  });
});

test("a write that ran and then failed says that it may have taken effect", async () => {
  const ids = ["spoilt.schema", "spoilt.redaction", "large", "spoilt.commit", "spoilt.thrown"];
  const ran = { message: expect.stringContaining("The call ran"), unknown: true };
  const ends = await Promise.all(ids.map((id) => call(id, 1)));
  expect(ends).toMatchObject([ran, ran, ran, { unknown: true }, { unknown: false }]);
  expect(JSON.stringify(ends)).not.toContain("s3cret");
});

test("a retryable failure is tried again, with the same key, only if the write is idempotent", async () => {
  const [write, idempotent] = [await start("call", "flaky.write"), await start("call", "flaky.idempotent")];
  expect(await write.result()).toMatchObject({ code: "EXECUTION_FAILED" });
  expect(await runsOf(write)).toHaveLength(1);
  expect(JSON.stringify(await write.fetchHistory())).not.toContain("s3cret");
  expect(await idempotent.result()).toEqual({ output: "done" });
  const [first, second] = await runsOf(idempotent);
  expect(second).toEqual({ ...first, actor: "customer_1" });
  expect(first.key).not.toBe((await runsOf(write))[0].key);
});

test("a write that a limit held back runs when the limit allows", async () => {
  expect(await Promise.all([call("limited", 1), call("limited", 2)])).toEqual([{ output: 1 }, { output: 2 }]);
});

test("a wake-up is only a hint: a forged one runs nothing, and a lost one only delays", async () => {
  const forged = await start("call", "refund", 1);
  const { id } = await asleep(forged);
  await forged.signal(`orpcAgentDecided:${id}`, { status: "approved" });
  await eventually(async () => {
    const { events } = await forged.fetchHistory();
    expect(events.filter((event) => event.activityTaskScheduledEventAttributes)).toHaveLength(3);
  });
  await asleep(forged);
  await decide(id, "rejected");
  expect(await forged.result()).toMatchObject({ code: "APPROVAL_REJECTED" });
  expect(await runsOf(forged)).toEqual([]);

  const lost = await start("call", "refund", 2, { recheckEvery: "1s" });
  const request = await asleep(lost);
  muted.add(request.id);
  await decide(request.id);
  expect(await lost.result()).toEqual({ output: 2 });
  expect(await call("brief", 3, { recheckEvery: "1s" })).toMatchObject({ code: "APPROVAL_EXPIRED" });
});

test("cancellation reaches the handler's signal, and withdraws a pending request", async () => {
  const [running, waiting] = [await start("call", "abortable"), await start("call", "refund")];
  const { id } = await asleep(waiting);
  await eventually(async () => expect(await runsOf(running)).toHaveLength(1));
  await Promise.all([running.cancel(), waiting.cancel()]);
  expect(await running.result()).toMatchObject({ code: "CancelledFailure", unknown: true });
  await eventually(async () => expect((await runsOf(running)).map(({ what }) => what)).toEqual(["ran", "aborted"]));
  expect(await waiting.result()).toMatchObject({ code: "CancelledFailure", unknown: false });
  expect((await app.runtime.approvals.get(id)).status).toBe("cancelled");
});

test("when a worker dies mid-call, only an idempotent write runs again", async () => {
  const handles = await Promise.all(["write", "approved", "idempotent"].map((name) => start("call", `hang.${name}`)));
  const [write, approved, idempotent] = handles;
  await decide((await asleep(approved)).id);
  for (const handle of handles) await eventually(async () => expect(await runsOf(handle)).toHaveLength(1));
  await killWorkers();
  await startWorker();
  for (const handle of [write, approved]) {
    expect(await handle.result()).toMatchObject({ code: "EXECUTION_FAILED", unknown: true });
    expect(await runsOf(handle)).toHaveLength(1);
  }
  expect(await idempotent.result()).toEqual({ output: "done" });
  const [first, second] = await runsOf(idempotent);
  expect(second).toEqual(first);
});

test("a write that died mid-call has an unknown outcome, though its last attempt is refused", async () => {
  const options = { retry: { maximumAttempts: 2 } };
  const limited = await start("call", "hang.rationed", 1, options);
  const signedOut = await start("call", "hang.idempotent", 1, { caller: "customer_2" });
  const approved = await start("call", "hang.approved", 1, { caller: "customer_2" });
  await decide((await asleep(approved)).id);
  for (const handle of [limited, signedOut, approved])
    await eventually(async () => expect(await runsOf(handle)).toHaveLength(1));
  await killWorkers();
  await startWorker("customer_2");
  expect(await Promise.all([limited, signedOut, approved].map((handle) => handle.result()))).toMatchObject([
    { code: "RATE_LIMITED", unknown: true },
    { code: "UNAUTHENTICATED", unknown: true },
    { code: "EXECUTION_FAILED", unknown: true },
  ]);
  const refused = await call("hang.rationed", 1, { retry: { maximumAttempts: 1 } });
  expect(refused).toMatchObject({ code: "RATE_LIMITED", unknown: false });
});

test("an idempotent write that times out has an unknown outcome; a read, or a write that failed, has not", async () => {
  const tried = (id, maximumAttempts, options) => call(id, 1, { retry: { maximumAttempts } }, options);
  const briefly = { timeoutMs: 100 };
  expect(await tried("stuck.idempotent", 1, briefly)).toMatchObject({ code: "TIMEOUT", unknown: true });
  expect(await tried("stuck.read", 2, briefly)).toMatchObject({ code: "TIMEOUT", unknown: false });
  expect(await tried("broken", 2)).toMatchObject({ code: "EXECUTION_FAILED", unknown: false });
});

test("a second workflow with the same key has a request of its own", async () => {
  const args = ["refund", 5, {}, { idempotencyKey: "order_1" }];
  const first = await start("call", ...args);
  const { id } = await asleep(first);
  const second = await start("call", ...args);
  await decide((await asleep(second)).id, "rejected");
  await decide(id);
  expect(await first.result()).toEqual({ output: 5 });
  expect(await second.result()).toMatchObject({ code: "APPROVAL_REJECTED", unknown: false });
});

test("a workflow's request is in its actor's tenant, and only that tenant's approver decides it", async () => {
  const handle = await start("call", "refund", 5, { caller: "customer_1@north" });
  const { id, actor } = await asleep(handle);
  expect(actor).toEqual({ id: "customer_1", kind: "user", tenant: "north" });
  const decideIn = (tenant) =>
    app.runtime.approvals.decide(id, { status: "approved", approver: { ...manager, tenant } });
  await expect(decideIn("south")).rejects.toMatchObject({ code: "FORBIDDEN" });
  await decideIn("north");
  expect(await handle.result()).toEqual({ output: 5 });
});

test("what was approved for one workspace does not run in another", async () => {
  await app.query("CREATE TABLE roamer AS SELECT 'north' AS workspace");
  const args = ["refund", 5, { caller: "roamer" }, { idempotencyKey: "order_2" }];
  const north = await start("call", ...args);
  const { id } = await asleep(north);
  await app.query("UPDATE roamer SET workspace = 'south'");
  const south = await start("call", ...args);
  const other = await asleep(south);
  await decide(id);
  expect(await north.result()).toMatchObject({ code: "APPROVAL_NOT_FOUND", unknown: false });
  expect([await runsOf(north), await runsOf(south)]).toEqual([[], []]);
  await decide(other.id);
  expect(await south.result()).toEqual({ output: 5 });
});

test("a write that a stopping worker cuts short has an unknown outcome, even on its last attempt", async () => {
  const handle = await start("call", "abortable", 1, { retry: { maximumAttempts: 1 } });
  await eventually(async () => expect(await runsOf(handle)).toHaveLength(1));
  for (const worker of workers) worker.kill("SIGTERM");
  await eventually(async () => expect((await handle.describe()).raw.pendingActivities).toEqual([]));
  await killWorkers();
  await startWorker();
  expect(await handle.result()).toMatchObject({ code: "EXECUTION_FAILED", unknown: true });
});

test("an approval is awaited through the death of every worker and a restart of the server", async () => {
  await startWorker();
  const handle = await start("rich", "refund");
  const { id, input } = await asleep(handle);
  expect(input).toMatchObject({ at: new Date(86_400_000), cents: 2n ** 70n });
  await killWorkers();
  await temporal.restart();
  await eventually(() => handle.describe());
  await decide(id);
  await Promise.all([startWorker(), startWorker()]);
  expect(await handle.result()).toEqual(RICH);
  expect(await runsOf(handle)).toHaveLength(1);
});

test("the histories of this run, and those recorded before, replay", async () => {
  const histories = [];
  for await (const found of temporal.client.workflow.list().intoHistories()) histories.push(found);
  expect(histories.length).toBeGreaterThan(0);
  const folder = join(import.meta.dirname, "histories");
  for (const name of readdirSync(folder)) {
    histories.push({ workflowId: name, history: JSON.parse(readFileSync(join(folder, name), "utf8")) });
  }
  const workflowBundle = { codePath: join(project.folder, "bundle.js") };
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, histories)) errors.push(error);
  expect(errors).toEqual(histories.map(() => undefined));
});

test("the documented example compiles and runs", async () => {
  const [shop, workflows, main] = codeBlocks("docs/temporal.md");
  const example = createProject();
  try {
    writeFileSync(join(example.folder, "shop.ts"), shop);
    writeFileSync(join(example.folder, "workflows.ts"), workflows);
    const env = {
      PATH: process.env.PATH,
      TEMPORAL_ADDRESS: temporal.address,
      DATABASE_URL: await postgres.createDatabase(),
    };
    const code = `import type {} from "../../workflows.js";\n${main.replaceAll('"./', '"../../')}`;
    expect(await runExample(code, { within: example.folder, env })).toContain("refunded 480 on 1970-01-01");
  } finally {
    example.destroy();
  }
});

test("runtimes made as docs/scaling.md shows share their approvals", async () => {
  const agent = {
    description: "A test.",
    expose: { direct: true },
    sideEffect: "write",
    risk: "high",
    approval: { required: true },
  };
  const registry = createCapabilityRegistry({
    refund: agentProcedure(os)
      .meta({ agent })
      .input(z.number())
      .handler(() => {}),
  });
  const make = new (async () => {}).constructor(
    "{ createPostgresStore, createAgentRuntime, pool, registry }",
    codeBlocks("docs/scaling.md")[0].replace(/^createAgentRuntime.*(?=;)/m, "return [store, $&]"),
  );
  const [store, runtime] = await make({ createPostgresStore, createAgentRuntime, pool: app, registry });
  const { approval } = await runtime.invoke("refund", 7, { actor: { id: "customer_1", kind: "user" }, context: {} });
  await store.close();
  expect(await app.runtime.approvals.get(approval.id)).toMatchObject({ status: "pending", input: 7 });
});

test("without Temporal's SDK, the import gives the install line", async () => {
  const bare = createProject({ withTemporal: false });
  try {
    await expect(node(bare.folder, "-e", 'import("orpc-agent/temporal")')).rejects.toThrow(
      "npm install @temporalio/activity",
    );
  } finally {
    bare.destroy();
  }
});
