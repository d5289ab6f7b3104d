import fc from "fast-check";
import { testApprovalCoordinator } from "orpc-agent/testing";
import { describe, expect, test } from "vitest";
import { caller, manager, runtimeOn } from "./app.mjs";
import { countRows, open } from "./harness.js";

const approve = { status: "approved", approver: manager };

export function approvalsSuite(newTarget) {
  describe("the coordinator contract", () => {
    let target = null;
    testApprovalCoordinator(test, async () => {
      target ??= await newTarget();
      return (await open(target)).approvals;
    });
  });

  test("after a restart an approval runs once, with the very value that was approved", async () => {
    const target = await newTarget();
    const inputs = [undefined, null, new Date(5), 2n ** 70n, Uint8Array.of(0, 255), "a\0b\ud800'", new Map([[1, NaN]])];
    const before = await open(target);
    const ids = [];
    for (const input of inputs) ids.push((await runtimeOn(before).invoke("refund", input, caller)).approval.id);
    await before.close();

    const ran = [];
    const runtime = runtimeOn(await open(target), { onRun: (input) => ran.push(input) });
    for (const id of ids) {
      await runtime.approvals.decide(id, approve);
      await Promise.all(Array.from({ length: 20 }, () => runtime.resume(id, { context: {} })));
    }
    expect(ran).toEqual(inputs);
  });

  test("identifiers that a database cannot hold are kept, and never mistaken for one another", async () => {
    const runtime = runtimeOn(await open(await newTarget()));
    const noise = Array.from({ length: 3000 }, (_, n) => String.fromCodePoint(0x4e00 + ((n * 7919) % 20_000))).join("");
    const names = ["a\0b", "a\0c", "\ud800", "\ud801", "\ufffd", noise, `${noise}!`, "'; --", "1", "01", "$1"];
    for (const id of names) {
      await runtime.invoke("refund", 1, { actor: { id, kind: "user" }, context: {}, correlationId: id });
    }
    for (const id of names) {
      const found = await runtime.approvals.list({ actorId: id, correlationId: id });
      expect(found.map(({ actor, correlationId }) => [actor.id, correlationId])).toEqual([[id, id]]);
      expect(await runtime.approvals.get(id)).toBeUndefined();
    }
  });

  test("an expiry that one process has seen holds for one whose clock is behind", async () => {
    const store = await open(await newTarget());
    const { approval } = await runtimeOn(store).invoke("refund", 1, caller);
    await runtimeOn(store, { now: () => approval.expiresAt }).approvals.get(approval.id);
    await expect(runtimeOn(store).approvals.decide(approval.id, approve)).rejects.toMatchObject({
      code: "APPROVAL_EXPIRED",
    });
  });

  test("paging goes on after a record that was pruned, in every order", async () => {
    const store = await open(await newTarget());
    const runtime = runtimeOn(store, { now: () => new Date(0) });
    const ids = [];
    for (const n of [0, 1, 2, 3, 4]) ids.push((await runtime.invoke("refund", n, caller)).approval.id);
    for (const id of ids) await runtime.approvals.decide(id, approve);
    await runtime.approvals.cancel(ids[2]);
    for (const approvals of [1, 0]) expect(await store.prune({ before: new Date(1) })).toMatchObject({ approvals });
    const after = async (order) => (await runtime.approvals.list({ order, after: ids[2] })).map(({ input }) => input);
    expect([await after("oldest"), await after("newest"), await after("ended")]).toEqual([
      [3, 4],
      [1, 0],
      [1, 0],
    ]);
  });

  test("a running call is not pruned, and its outcome outlives the process", async () => {
    const target = await newTarget();
    const store = await open(target);
    const runtime = runtimeOn(store, { onRun: () => store.prune({ before: new Date("2999-01-01") }) });
    const value = { at: new Date(5), text: "a\0\ud800" };
    const { id } = (await runtime.invoke("refund", value, caller)).approval;
    await runtime.approvals.decide(id, approve);
    await runtime.resume(id, { context: {} });
    const later = runtimeOn(await open(target));
    expect((await later.resume(id, { context: {}, orOutcome: true })).output).toEqual(value);
  });

  test("every mix of filters and orders gives what a scan gives, read-only too", async () => {
    const target = await newTarget();
    const store = await open(target);
    const runtime = runtimeOn(store);
    for (let n = 0; n < 24; n++) {
      const actor = { id: `user${n % 2}`, kind: "user", tenant: [undefined, "a", "b"][n % 3] };
      const call = { actor, context: {}, correlationId: `chat${n % 5}`, toolCallId: `call${n % 7}` };
      const { id } = (await runtime.invoke("refund", n, call)).approval;
      if (n % 4 === 1) await runtime.approvals.decide(id, approve);
      if (n % 4 === 2) await runtime.approvals.cancel(id);
    }
    const all = await store.approvals.list({}, Date.now());
    const choices = {
      tenant: "a",
      actorId: "user0",
      correlationId: "chat0",
      toolCallId: "call1",
      capabilityId: "refund",
    };
    const filters = fc.record(
      {
        ...Object.fromEntries(Object.entries(choices).map(([name, value]) => [name, fc.constant(value)])),
        status: fc.constantFrom("pending", "approved", "cancelled", "expired"),
        order: fc.constantFrom("oldest", "newest", "ended"),
      },
      { requiredKeys: [] },
    );
    const readOnly = await open(target, { readOnly: true });
    for (const { order, ...filter } of fc.sample(filters, { seed: 3, numRuns: 150 })) {
      const meets = (approval) =>
        Object.entries(filter).every(
          ([name, value]) => ({ ...approval, ...approval.actor, actorId: approval.actor.id })[name] === value,
        );
      const found = all.filter(meets);
      const ended = found.filter(({ endedAt }) => endedAt !== undefined);
      const expected = { newest: found.toReversed(), ended: ended.toReversed() }[order] ?? found;
      for (const { approvals } of [store, readOnly]) {
        expect(await approvals.list({ ...filter, order }, Date.now())).toEqual(expected);
        expect(await approvals.count(filter, Date.now())).toBe(found.length);
      }
    }
    expect(await readOnly.approvals.count({ status: "expired" }, all.at(-1).expiresAt)).toBe(18);
  });

  test("pruning removes finished approvals, and nothing that is open or a limit that still holds", async () => {
    const target = await newTarget();
    const store = await open(target);
    const runtime = runtimeOn(store);
    await runtimeOn(store, { now: () => new Date(0) }).invoke("refund", "lapsed", caller);
    const ids = [];
    for (const n of [1, 2, 3]) ids.push((await runtime.invoke("refund", n, caller)).approval.id);
    await runtime.approvals.decide(ids[1], approve);
    await runtime.approvals.cancel(ids[2]);
    await runtime.invoke("spend", 1000, caller);
    await store.limits.charge([{ key: "old", cost: 1, max: 1, windowMs: 1 }], { now: 0, dryRun: false });

    expect(await store.prune({ before: new Date("2999-01-01") })).toMatchObject({ approvals: 2, counters: 1 });
    expect((await runtime.approvals.list()).map(({ id }) => id)).toEqual(ids.slice(0, 2));
    expect((await runtime.invoke("spend", 1, caller)).error.code).toBe("RATE_LIMITED");
    expect(await countRows(target, "charges")).toBe(1);
  });
}
