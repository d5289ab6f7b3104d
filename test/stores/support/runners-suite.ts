import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { caller, manager, runtimeOn } from "./app.mjs";
import { open, PATIENTLY, startWorker } from "./harness.js";

const REQUESTS = 1000;
const SLOWLY = { ...PATIENTLY, timeout: 150_000, interval: 20 };

export function runnersSuite(newTarget) {
  test("eight runners under SIGKILL run each of 1,000 requests at most once, and announce and tell of each", {
    timeout: 240_000,
  }, async () => {
    const target = await newTarget();
    const store = await open(target);
    // Its requests are owed an announcement, and being closed it leaves that to the others.
    const runtime = runtimeOn(store, { approvals: { coordinator: store.approvals, notify: [() => {}] } });
    await runtime.close();
    await Promise.all(
      Array.from({ length: REQUESTS }, async (_, n) => {
        const { approval } = await runtime.invoke("refund", n, caller);
        await runtime.approvals.decide(approval.id, { status: "approved", approver: manager });
      }),
    );

    const workers = [];
    const said = (word) => workers.flatMap((worker) => worker.said(word));
    const alive = [];
    let isOver = false;
    const places = Array.from({ length: 8 }, async (_, place) => {
      while (!isOver) {
        alive[place] = startWorker(target, "run");
        workers.push(alive[place]);
        expect(await alive[place].ended).toBeNull();
      }
    });
    const kills = fc.sample(fc.tuple(fc.integer({ min: 1, max: 850 }), fc.nat(7)), {
      seed: 8,
      numRuns: 10,
      unbiased: true,
    });
    try {
      for (const [runs, place] of kills.sort(([a], [b]) => a - b)) {
        await vi.waitUntil(() => said("ran").length >= runs, SLOWLY);
        alive[place].child.kill("SIGKILL");
      }
      await vi.waitUntil(async () => (await store.approvals.due(Date.now())).length === 0, SLOWLY);
    } finally {
      isOver = true;
      for (const { child } of alive) child.kill("SIGKILL");
    }
    await Promise.all(places);
    do workers.push(startWorker(target, "runLast", String(workers.length)));
    while ((await workers.at(-1).ended) === null);
    expect(await workers.at(-1).ended).toBe(0);

    const ran = new Set(said("ran").map(([id]) => id));
    const told = new Set(said("told").map((words) => words.join(" ")));
    const records = await runtime.approvals.list();
    const ended = (status) => records.filter(({ outcome }) => outcome?.status === status);
    expect(said("ran")).toHaveLength(ran.size);
    expect(ended("completed").length + ended("unknown").length).toBe(REQUESTS);
    expect(ended("completed").filter(({ id, input, outcome }) => !ran.has(id) || outcome.output !== input)).toEqual([]);
    expect(ended("unknown").map(({ input }) => input)).toEqual(expect.arrayContaining([0, 250, 500, 750]));
    expect(ended("unknown").length).toBeLessThanOrEqual(workers.length * 4);
    expect(records.filter(({ id, outcome }) => !told.has(`${id} ${outcome.status}`))).toEqual([]);
    expect(new Set(said("announced").map(([id]) => id)).size).toBe(REQUESTS);
  });
}
