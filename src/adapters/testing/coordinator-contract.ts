import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type {
  ApprovalCoordinator,
  ApprovalFilter,
  MaybePromise,
  StoredApproval,
  StoredDecision,
} from "../../core/index.js";

const LIFETIME_MS = 60_000;
const RACERS = 20;

/** One case's view of a coordinator. Its actor is its own, so that cases may share a database. */
class Bench {
  readonly now = Date.now();
  readonly expiry = this.now + LIFETIME_MS;
  readonly actor = { id: `requester-${randomUUID()}`, kind: "user" } as const;

  constructor(readonly store: ApprovalCoordinator) {}

  request(overrides: Partial<StoredApproval> = {}): StoredApproval {
    return {
      id: randomUUID(),
      capabilityId: "orders.refund",
      surface: "aiSdk",
      actor: this.actor,
      input: "[500]",
      rawInput: "[5]",
      inputHash: "hash",
      idempotencyKey: "key",
      requestKey: randomUUID(),
      seal: "seal",
      reasons: ["Large refund"],
      types: ["manager"],
      risk: "high",
      sideEffect: "write",
      executionId: randomUUID(),
      correlationId: "conversation",
      requestedAt: this.now,
      expiresAt: this.expiry,
      minApprovers: 1,
      status: "pending",
      decisions: [],
      ...overrides,
    };
  }

  create(overrides?: Partial<StoredApproval>, maxPending = 100) {
    return this.store.create(this.request(overrides), { maxPending });
  }

  async pending(overrides?: Partial<StoredApproval>): Promise<string> {
    const request = this.request(overrides);
    assert.equal((await this.store.create(request, { maxPending: 100 })).outcome, "created");
    return request.id;
  }

  async approved(overrides?: Partial<StoredApproval>): Promise<string> {
    const id = await this.pending(overrides);
    await this.vote(id, "approved");
    return id;
  }

  vote(id: string, status: StoredDecision["status"], approver = "approver", decidedAt = this.now) {
    return this.store.decide(id, { status, approver: { id: approver, kind: "user" }, decidedAt });
  }

  async statusOf(id: string, at = this.now) {
    return (await this.store.get(id, at))?.status;
  }

  async listed(filter: ApprovalFilter, at = this.now): Promise<string[]> {
    return (await this.store.list({ actorId: this.actor.id, ...filter }, at)).map(({ id }) => id);
  }
}

const race = <T>(run: (index: number) => Promise<T>) => Promise.all(Array.from({ length: RACERS }, (_, i) => run(i)));
const changes = (results: ({ changed: boolean } | undefined)[]) => results.filter((result) => result?.changed).length;
const asJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

const CASES: Record<string, (bench: Bench) => Promise<void>> = {
  async "gives back every field, whatever text it holds"(t) {
    const text = "nul \0, quotes '\", backslash \\, emoji 🙂, lone surrogate \ud800";
    const actor = { id: text + t.actor.id, kind: "service", displayName: text, attributes: text } as const;
    const request = t.request({ actor, input: text, rawInput: text, reasons: [text], correlationId: text });
    await t.store.create(request, { maxPending: 1 });
    const decision = { status: "rejected", approver: actor, comment: text, decidedAt: t.now } as const;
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
    assert.equal(changes(await race(() => t.store.consume(id, t.now))), 1);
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
