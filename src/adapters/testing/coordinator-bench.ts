import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { ApprovalCoordinator, ApprovalFilter, StoredApproval, StoredDecision } from "../../core/index.js";

export const LIFETIME_MS = 60_000;
const RACERS = 20;

/** One case's view of a coordinator. Its actor is its own, so that cases may share a database. */
export class Bench {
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

export const race = <T>(run: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: RACERS }, (_, i) => run(i)));
export const changes = (results: ({ changed: boolean } | undefined)[]) =>
  results.filter((result) => result?.changed).length;
