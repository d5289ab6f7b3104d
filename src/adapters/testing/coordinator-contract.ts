import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import {
  type ApprovalCoordinator,
  approvalTransitions,
  type MaybePromise,
  type StoredApproval,
} from "../../core/index.js";
import { Bench, changes, LIFETIME_MS, race } from "./coordinator-bench.js";

const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

const CASES: Record<string, (bench: Bench) => Promise<void>> = {
  async "gives back every field, whatever text it holds"(t) {
    const text = "nul \0, quotes '\", backslash \\, emoji 🙂, lone surrogate \ud800";
    const actor = { id: text + t.actor.id, kind: "service", displayName: text, attributes: text } as const;
    const request = t.request({ actor, input: text, rawInput: text, reasons: [text], correlationId: text });
    await t.store.create(request, { maxPending: 1 });
    const decision = { status: "rejected", approver: actor, comment: text, answerId: text, decidedAt: t.now } as const;
    await t.store.decide(request.id, decision);
    assert.deepEqual(asJson(await t.store.get(request.id, t.now)), {
      ...request,
      status: "rejected",
      decisions: [decision],
      endedAt: t.now,
    });
    assert.deepEqual(await t.listed({ actorId: actor.id, correlationId: text }), [request.id]);
  },
  async "knows nothing of an unknown id"(t) {
    for (const id of [randomUUID(), "", "not an id \0"]) {
      const results = [
        t.store.get(id, t.now),
        t.vote(id, "approved"),
        t.store.cancel(id, t.now),
        t.store.consume(id, t.now),
      ];
      assert.deepEqual(await Promise.all(results), [undefined, undefined, undefined, undefined]);
    }
  },
  async "keeps one open approval for a request, even in a race"(t) {
    const requestKey = randomUUID();
    const results = await race(() => t.create({ requestKey }));
    assert.equal(results.filter(({ outcome }) => outcome === "created").length, 1);
    const [id = ""] = await t.listed({});
    assert.ok(results.every((result) => "approval" in result && result.approval.id === id));
    await t.vote(id, "approved");
    assert.equal((await t.create({ requestKey })).outcome, "existing");
  },
  async "opens a new approval once the last was used, rejected, cancelled or has expired"(t) {
    const requestKey = randomUUID();
    await t.store.consume(await t.approved({ requestKey }), t.now);
    await t.vote(await t.pending({ requestKey }), "rejected");
    await t.store.cancel(await t.pending({ requestKey }), t.now);
    await t.approved({ requestKey });
    await t.pending({ requestKey, requestedAt: t.expiry, expiresAt: t.expiry + LIFETIME_MS });
  },
  async "caps what one actor has pending, even in a race"(t) {
    const requestKey = randomUUID();
    const first = await t.pending({ requestKey, expiresAt: t.expiry - 1 });
    const results = await race(() => t.create({}, 3));
    assert.equal(results.filter(({ outcome }) => outcome === "created").length, 2);
    assert.deepEqual(await t.create({}, 3), { outcome: "too-many", nextExpiryAt: t.expiry - 1 });
    assert.equal((await t.create({ requestKey }, 3)).outcome, "existing");
    assert.equal((await t.create({ actor: { id: randomUUID(), kind: "user" } }, 3)).outcome, "created");
    await t.vote(first, "approved");
    assert.equal((await t.create({}, 3)).outcome, "created");
    assert.equal((await t.create({ requestedAt: t.expiry, expiresAt: t.expiry + 1 }, 1)).outcome, "created");
  },
  async "lets the first decision stand"(t) {
    const id = await t.pending();
    const results = await race((index) => t.vote(id, index % 2 ? "approved" : "rejected", `approver-${index}`));
    assert.equal(changes(results), 1);
    const approval = await t.store.get(id, t.now);
    assert.deepEqual(
      approval?.decisions.map(({ status }) => status),
      [approval?.status],
    );
  },
  async "counts each approver once, and loses no vote in a race"(t) {
    const id = await t.pending({ minApprovers: 5 });
    assert.equal(changes(await race(() => t.vote(id, "approved"))), 1);
    assert.equal(await t.statusOf(id), "pending");
    assert.equal(changes(await race((index) => t.vote(id, "approved", `approver-${index}`))), 4);
    assert.equal(await t.statusOf(id), "approved");
  },
  async "ends a request at one rejection"(t) {
    const id = await t.approved({ minApprovers: 2 });
    assert.equal((await t.vote(id, "rejected", "second"))?.approval.status, "rejected");
    assert.equal((await t.vote(id, "approved", "third"))?.changed, false);
  },
  async "consumes only what is approved, and only once"(t) {
    const id = await t.pending();
    assert.equal((await t.store.consume(id, t.now))?.changed, false);
    await t.vote(id, "approved");
    const progress = { use: { executionId: "run", automatic: true }, heldUntil: t.now + 1 };
    assert.equal(changes(await race(() => t.store.consume(id, t.now, progress))), 1);
    assert.deepEqual((await t.store.get(id, t.now))?.progress, progress);
    assert.equal((await t.store.get(id, t.now + 1))?.progress?.outcome?.status, "unknown");
    assert.equal(await t.statusOf(id, t.expiry), "consumed");
  },
  async "lets either a cancel or a consume win, never both"(t) {
    const id = await t.approved();
    assert.equal(changes(await race((index) => t.store[index % 2 ? "cancel" : "consume"](id, t.now))), 1);
    const cancelled = await t.pending();
    assert.equal((await t.store.cancel(cancelled, t.now))?.approval.status, "cancelled");
    assert.equal((await t.vote(cancelled, "approved"))?.changed, false);
  },
  async "expires what is pending or approved, at the very moment"(t) {
    const [pending, approved] = [await t.pending(), await t.approved()];
    assert.equal(await t.statusOf(pending, t.expiry - 1), "pending");
    const late = [await t.vote(pending, "approved", "approver", t.expiry), await t.store.consume(approved, t.expiry)];
    assert.deepEqual(
      late.map((result) => [result?.changed, result?.approval.status]),
      [
        [false, "expired"],
        [false, "expired"],
      ],
    );
    assert.deepEqual(await t.listed({ status: "pending" }, t.expiry), []);
    assert.deepEqual(await t.listed({ status: "expired" }, t.expiry), [pending, approved]);
  },
  async "lists by filter, in order, page by page"(t) {
    const a = await t.pending({ requestedAt: t.now - 1 });
    const b = await t.approved({ capabilityId: "orders.cancel" });
    const c = await t.pending({ correlationId: "other" });
    assert.deepEqual(await t.listed({}), [a, b, c]);
    assert.deepEqual(await t.listed({ status: "pending" }), [a, c]);
    assert.deepEqual(await t.listed({ capabilityId: "orders.cancel" }), [b]);
    assert.deepEqual(await t.listed({ correlationId: "other" }), [c]);
    assert.deepEqual(await t.listed({ limit: 1, after: a }), [b]);
    assert.deepEqual(await t.listed({ status: "pending", after: b }), [c]);
    assert.deepEqual(await t.listed({ order: "newest", after: c }), [b, a]);
  },
  async "keeps each tenant's cap, list and count apart"(t) {
    const [north, south] = [randomUUID(), randomUUID()];
    const first = await t.pending({ actor: { ...t.actor, tenant: north }, toolCallId: "call" });
    assert.equal((await t.create({ actor: { ...t.actor, tenant: north } }, 1)).outcome, "too-many");
    assert.equal((await t.create({ actor: { ...t.actor, tenant: south } }, 1)).outcome, "created");
    assert.equal((await t.create({}, 1)).outcome, "created");
    for (const filter of [{ tenant: north }, { tenant: north, status: "pending" }, { toolCallId: "call" }] as const) {
      assert.deepEqual(await t.listed(filter), [first]);
    }
    assert.equal(await t.store.count({ tenant: south, status: "pending" }, t.now), 1);
    assert.equal(await t.store.count({ actorId: t.actor.id }, t.now), 3);
    assert.equal(await t.store.count({ tenant: south, status: "pending" }, t.expiry), 0);
  },
  async "lists what has ended, the latest to end first"(t) {
    const [lapsed, late, cancelled, early] = [
      await t.pending({ expiresAt: t.now + 2 }),
      await t.pending(),
      await t.pending(),
      await t.approved(),
    ];
    await t.pending();
    await t.vote(late, "rejected", "approver", t.now + 3);
    await t.store.cancel(cancelled, t.now + 1);
    await t.store.consume(early, t.now + 4);
    assert.deepEqual(await t.listed({ order: "ended" }, t.now + 5), [late, lapsed, cancelled, early]);
    assert.deepEqual(await t.listed({ order: "ended", after: lapsed, limit: 1 }, t.now + 5), [cancelled]);
  },
  async "loses no update in a race"(t) {
    const id = await t.approved();
    const count = (stored: StoredApproval) => {
      const progress = { ...stored.progress, failedStarts: (stored.progress?.failedStarts ?? 0) + 1 };
      return { changed: true, approval: { ...stored, progress } };
    };
    const { length } = await race(() => t.store.update(id, count));
    assert.deepEqual((await t.store.get(id, t.now))?.progress, { failedStarts: length });
    assert.equal(await t.store.update(randomUUID(), count), undefined);
  },
  async "says what is due: an approval at once, a request at its expiry, a run when its hold lapses"(t) {
    const [pending, approved, running, rejected] = [
      await t.pending(),
      await t.approved(),
      await t.approved(),
      await t.pending(),
    ];
    await t.store.update(running, (stored) => approvalTransitions.consume(stored, t.now, { heldUntil: t.now + 1 }));
    await t.vote(rejected, "rejected");
    const due = async (at: number) =>
      (await t.store.due(at))
        .filter(({ id }) => [pending, approved, running, rejected].includes(id))
        .map(({ id, capabilityId, status }) => `${id} ${capabilityId} ${status}`);
    assert.deepEqual(await due(t.now), [`${approved} orders.refund approved`]);
    assert.deepEqual(
      (await due(t.expiry)).sort(),
      [
        `${approved} orders.refund expired`,
        `${running} orders.refund consumed`,
        `${pending} orders.refund expired`,
      ].sort(),
    );
    for (const id of [approved, running]) {
      await t.store.update(id, (stored) => ({ changed: true, approval: { ...stored, progress: { isTold: true } } }));
    }
    assert.deepEqual(await due(t.expiry), [`${pending} orders.refund expired`]);
  },
};

/**
 * Declares the tests that every `ApprovalCoordinator` must pass. `test` is your runner's, such as Vitest's or
 * `node:test`'s; `create` is called for each test, and may return the same coordinator every time.
 */
export function testApprovalCoordinator(
  test: (name: string, run: () => Promise<void>) => unknown,
  create: () => MaybePromise<ApprovalCoordinator>,
): void {
  for (const [name, run] of Object.entries(CASES))
    test(`coordinator ${name}`, async () => run(new Bench(await create())));
}
