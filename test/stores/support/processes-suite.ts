import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { BUDGET, caller, collect, manager, runtimeOn } from "./app.mjs";
import { countRows, open, PATIENTLY, runSql, startWorker } from "./harness.js";

async function runEight(target, job) {
  const workers = Array.from({ length: 8 }, () => startWorker(target, job));
  expect(await Promise.all(workers.map(({ ended }) => ended))).toEqual(Array(8).fill(0));
  return (word) => workers.flatMap(({ said }) => said(word).map(([first]) => first));
}

export function processesSuite(newTarget) {
  test("eight processes that start at once set the store up once, and share each request", async () => {
    const target = await newTarget();
    expect(new Set((await runEight(target, "ask"))("asked")).size).toBe(20);
    expect(await countRows(target, "approvals")).toBe(20);
    expect(await (await open(target)).verifyAudit()).toMatchObject({ ok: true, rows: 8 * 20 * 2 });
  });

  test("among eight processes, 1,000 approvals each run once", { timeout: 180_000 }, async () => {
    const target = await newTarget();
    const store = await open(target);
    const runtime = runtimeOn(store);
    const ids = await Promise.all(
      Array.from({ length: 1000 }, async (_, n) => {
        const { approval } = await runtime.invoke("refund", n, caller);
        return (await runtime.approvals.decide(approval.id, { status: "approved", approver: manager })).id;
      }),
    );
    expect((await runEight(target, "resume"))("ran").sort()).toEqual(ids.sort());
    expect((await store.verifyAudit()).problems).toEqual([]);
  });

  test("eight processes spend all of a budget and no more", async () => {
    expect((await runEight(await newTarget(), "spend"))("ran")).toHaveLength(Math.floor(BUDGET / 7));
  });

  test("SIGKILL at any moment loses nothing acknowledged, and nothing runs unrecorded", {
    timeout: 180_000,
  }, async () => {
    const target = await newTarget();
    const workers = [];
    const moments = fc.sample(fc.integer({ min: 1, max: 40 }), { seed: 6, numRuns: 9 }).values();
    const killInTurn = async () => {
      for (const runs of moments) {
        const worker = startWorker(target, "churn");
        workers.push(worker);
        await vi.waitUntil(() => worker.said("ran").length >= runs, PATIENTLY);
        worker.child.kill("SIGKILL");
        expect(await worker.ended).toBeNull();
      }
    };
    await Promise.all([killInTurn(), killInTurn(), killInTurn()]);

    const said = (word) => workers.flatMap((worker) => worker.said(word));
    const store = await open(target);
    const approvals = new Map((await runtimeOn(store).approvals.list()).map((record) => [record.id, record]));
    const started = await collect(store.exportAudit({ type: "capability.started" }));
    const startedIds = new Set(started.map(({ executionId }) => executionId));
    expect(said("asked").filter(([id]) => !approvals.has(id))).toEqual([]);
    expect(said("decided").filter(([id]) => approvals.get(id).decisions.length !== 1)).toEqual([]);
    expect(said("ran").filter(([id, run]) => approvals.get(id).status !== "consumed" || !startedIds.has(run))).toEqual(
      [],
    );
    expect((await store.verifyAudit()).problems).toEqual([]);
  });

  test("a process that ends by itself loses no event", async () => {
    const target = await newTarget();
    expect(await startWorker(target, "leave", "1500").ended).toBe(0);
    expect(await countRows(target, "audit")).toBe(4500);
  });

  test("a schema from a later release is refused", async () => {
    const target = await newTarget();
    await (await open(target)).close();
    await runSql(target, "INSERT INTO orpc_agent_schema VALUES (99)");
    await expect(open(target)).rejects.toThrow(/schema version 99.*Upgrade orpc-agent/);
  });
}
