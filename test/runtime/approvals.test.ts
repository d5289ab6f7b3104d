import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { allow, createInMemoryApprovalCoordinator, definePolicy, deny, requireApproval } from "orpc-agent";
import { testApprovalCoordinator } from "orpc-agent/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { director, gated, manager, never, outcome, requester, setUp } from "../support/runtime.js";

testApprovalCoordinator(test, createInMemoryApprovalCoordinator);

const demanding = (demand, phases) =>
  definePolicy("demanding", () => requireApproval({ reason: "Because.", ...demand }), { phases });
const lifetime = ({ expiresAt, requestedAt }) => expiresAt - requestedAt;

/** Approves under one configuration and resumes under another, with only JSON in between. */
async function acrossRestart(before, after, value) {
  const real = createInMemoryApprovalCoordinator();
  const coordinator = {
    ...real,
    create: (approval, limits) => real.create(JSON.parse(JSON.stringify(approval)), limits),
  };
  const first = setUp({ meta: gated, ...before, approvals: { coordinator } });
  const record = await first.request(value);
  await first.approve(record.id);
  const second = setUp({ meta: gated, ...before, ...after, approvals: { coordinator } });
  return { record, result: await second.resume(record.id), runs: second.runs };
}

describe("requesting", () => {
  test("demands merge into one request", async () => {
    const policies = [
      demanding({ reason: "Large.", approvalType: "manager", expiresInMs: 9000 }),
      demanding({ reason: "Abroad.", approvalType: "legal", minApprovers: 2, expiresInMs: 5000 }),
    ];
    const t = setUp({ meta: { approval: { required: true, type: "ops", expiresInMs: 1000 } }, policies });
    const record = await t.request({ amount: 5 }, { correlationId: "run", surface: "aiSdk" });
    expect(record).toMatchObject({
      capabilityId: "op",
      surface: "aiSdk",
      actor: requester,
      input: { amount: 5 },
      reasons: [expect.any(String), "Large.", "Abroad."],
      types: ["ops", "manager", "legal"],
      minApprovers: 2,
      risk: "low",
      sideEffect: "write",
      correlationId: "run",
      status: "pending",
      decisions: [],
    });
    expect(lifetime(record)).toBe(5000);
  });

  test("without a decision's expiry it is the capability's, else the runtime's", async () => {
    expect(
      lifetime(await setUp({ meta: { approval: { expiresInMs: 1000 } }, policies: [demanding()] }).request()),
    ).toBe(1000);
    expect(lifetime(await setUp({ meta: gated }).request())).toBe(900_000);
  });

  test("25 repeats of a call make one request and one notice, until it is used", async () => {
    const notices = [];
    const t = setUp({
      meta: gated,
      input: z.object({ a: z.number(), b: z.number(), id: z.string().default(randomUUID) }),
      approvals: { onRequest: (record) => notices.push(record) },
    });
    const records = await Promise.all(
      Array.from({ length: 25 }, (_, i) => t.request(i % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 })),
    );
    expect(records).toEqual(Array(25).fill(notices[0]));
    expect([notices.length, (await t.runtime.approvals.list()).length]).toEqual([1, 1]);
    const { id } = await t.approve(records[0].id);
    expect(await t.request({ a: 1, b: 2 })).toMatchObject({ id, status: "approved" });
    expect((await t.request({ a: 1, b: 2 }, { idempotencyKey: "other" })).id).not.toBe(id);
    await t.resume(id);
    expect((await t.request({ a: 1, b: 2 })).id).not.toBe(id);
  });

  test("of three gated calls, only the approved one runs", async () => {
    const t = setUp({ meta: gated });
    const records = await Promise.all([1, 2, 3].map((n) => t.request(n)));
    await t.approve(records[1].id);
    expect((await Promise.all(records.map(({ id }) => t.resume(id)))).map(outcome)).toEqual([
      "APPROVAL_PENDING",
      "completed",
      "APPROVAL_PENDING",
    ]);
    expect(t.runs).toEqual([2]);
  });

  test("an actor has at most 100 pending", async () => {
    const t = setUp({ meta: gated });
    for (let n = 0; n < 100; n++) await t.request(n);
    expect((await t.invoke(100)).error).toMatchObject({ code: "RATE_LIMITED", details: { retryAfterMs: 900_000 } });
    await t.request(100, { actor: manager });
    t.clock.advance("15m");
    await t.request(100);
  });

  test("what cannot be stored, or cannot be redacted, is never requested", async () => {
    const t = setUp({ meta: { ...gated, redact: { approvalInput: (input) => input.missing.field } } });
    expect(outcome(await t.invoke({ callback() {} }))).toBe("APPROVAL_UNSERIALIZABLE_INPUT");
    expect(outcome(await t.invoke(new (class Money {})()))).toBe("APPROVAL_UNSERIALIZABLE_INPUT");
    expect(outcome(await t.invoke({}))).toBe("INTERNAL_ERROR");
    expect(await t.runtime.approvals.list()).toEqual([]);
  });

  test("every record that leaves is redacted, and the handler gets the whole input", async () => {
    const left = [];
    const keep = (record) => void left.push(record);
    const coordinator = createInMemoryApprovalCoordinator();
    const approvals = {
      coordinator,
      handler: keep,
      onRequest: keep,
      onDecision: keep,
      authorize: (record) => !keep(record),
    };
    const t = setUp({
      meta: { ...gated, redact: { approvalInput: (input) => Object.assign(input, { card: "****" }) } },
      approvals,
    });
    const { id } = left[left.push(await t.request({ card: "SECRET" })) - 1];
    left.push(
      await t.approve(id),
      await t.runtime.approvals.get(id),
      await t.runtime.approvals.wait(id),
      ...(await t.runtime.approvals.list()),
    );
    expect(left.map(({ input }) => input)).toEqual(Array(9).fill({ card: "****" }));
    const stranger = setUp({ registry: t.runtime.registry.filter(() => false), approvals: { coordinator } });
    expect(inspect([left, await stranger.runtime.approvals.list()], { depth: null, showHidden: true })).not.toContain(
      "SECRET",
    );
    expect((await t.resume(id)).output).toEqual({ card: "SECRET" });
  });

  test("the in-memory coordinator forgets the oldest finished requests, and never an open one", async () => {
    const t = setUp({
      meta: { approval: { required: true } },
      policies: [
        definePolicy("p", ({ input }) => requireApproval({ reason: "x", expiresInMs: input === "kept" ? 1e9 : 10 })),
      ],
    });
    const kept = await t.request("kept");
    for (let n = 0; n < 3000; n++) {
      await t.request(n, { actor: { id: `actor${n}`, kind: "user" } });
      t.clock.advance(10);
    }
    expect((await t.runtime.approvals.list()).length).toBeLessThanOrEqual(1001);
    expect(await t.statusOf(kept.id)).toBe("pending");
  });
});

describe("deciding", () => {
  test("runs nothing, and tells onDecision, which may resume", async () => {
    const quiet = setUp({ meta: gated });
    await quiet.approved();
    expect(quiet.runs).toEqual([]);
    const t = setUp({
      meta: gated,
      approvals: { onDecision: ({ id }) => t.resume(id), onRequest: () => Promise.reject(new Error("no mail")) },
    });
    await t.approved(7);
    await expect.poll(() => t.runs).toEqual([7]);
    expect(t.reported.map(({ message }) => message)).toEqual(["approvals.onRequest failed"]);
  });

  test.each([
    [{ status: "approved", approver: { id: "guest", kind: "anonymous" } }, undefined, "FORBIDDEN"],
    [{ status: "approved" }, undefined, "UNAUTHENTICATED"],
    [{ status: "approve", approver: manager }, undefined, "INPUT_INVALID"],
    [{ status: "approved", approver: manager, comment: "x".repeat(10_001) }, undefined, "INPUT_INVALID"],
    [{ status: "rejected", approver: manager }, () => false, "FORBIDDEN"],
    [{ status: "approved", approver: manager }, () => "yes", "FORBIDDEN"],
    [{ status: "approved", approver: manager }, () => Promise.reject(new Error("down")), "POLICY_FAILED"],
    [{ status: "approved", approver: manager }, never, "POLICY_FAILED"],
  ])("a vote that may not be cast leaves the request pending (%#)", async (decision, authorize, code) => {
    const t = setUp({ meta: gated, approvals: { authorize }, defaults: { policyTimeoutMs: 10 } });
    const { id } = await t.request();
    await expect(t.runtime.approvals.decide(id, decision)).rejects.toMatchObject({ code });
    expect(await t.statusOf(id)).toBe("pending");
  });

  test("several approvers must be different people, and one rejection ends it", async () => {
    const t = setUp({
      meta: { approval: { required: true, minApprovers: 2 } },
      handler: ({ context }) => context.agent.approval,
    });
    const [first, second] = [await t.approved(1), await t.approved(2)];
    expect((await t.approve(first)).decisions).toHaveLength(1);
    expect(outcome(await t.resume(first))).toBe("APPROVAL_PENDING");
    await t.approve(first, director);
    expect((await t.resume(first)).output).toEqual({ id: first, approver: director });
    await t.reject(second, director);
    expect(outcome(await t.resume(second))).toBe("APPROVAL_REJECTED");
  });

  test("when approve and reject race, and then 20 resumes, there is one decision and at most one run", async () => {
    for (const order of [
      ["approve", "reject"],
      ["reject", "approve"],
    ]) {
      const t = setUp({ meta: gated });
      const { id } = await t.request();
      const votes = await Promise.allSettled([t[order[0]](id, manager), t[order[1]](id, director)]);
      expect(votes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
      await Promise.all(Array.from({ length: 20 }, () => t.resume(id)));
      expect(t.runs).toHaveLength(order[0] === "approve" ? 1 : 0);
    }
  });

  test("expiry and cancelling end pending and approved requests alike", async () => {
    const t = setUp({ meta: gated });
    const [pending, approved, withdrawn] = [(await t.request(1)).id, await t.approved(2), await t.approved(3)];
    await t.runtime.approvals.cancel(withdrawn, { by: manager });
    expect(t.audit.ofType("capability.approval_cancelled")[0].data).toEqual({
      approvalId: withdrawn,
      cancelledBy: manager,
    });
    t.clock.advance("16m");
    await expect(t.approve(pending)).rejects.toMatchObject({ code: "APPROVAL_EXPIRED" });
    await expect(t.runtime.approvals.cancel(approved)).rejects.toMatchObject({ code: "APPROVAL_EXPIRED" });
    await expect(t.approve("unknown")).rejects.toMatchObject({ code: "APPROVAL_NOT_FOUND" });
    expect([outcome(await t.resume(approved)), outcome(await t.resume(withdrawn))]).toEqual([
      "APPROVAL_EXPIRED",
      "APPROVAL_CANCELLED",
    ]);
  });

  test("wait sees a decision made here or elsewhere, an expiry, and its signal, and outlasts an outage", async () => {
    const real = createInMemoryApprovalCoordinator();
    let reads = 0;
    const here = setUp({
      meta: gated,
      approvals: {
        coordinator: {
          ...real,
          get: (...call) => (++reads === 6 ? Promise.reject(new Error("down")) : real.get(...call)),
        },
      },
    });
    const elsewhere = setUp({ meta: gated, approvals: { coordinator: real } });
    const ids = [(await here.request(1)).id, (await here.request(2)).id, (await here.request(3)).id];
    const waits = ids.map((id) => here.runtime.approvals.wait(id));
    await expect(here.runtime.approvals.wait(ids[0], { signal: AbortSignal.timeout(5) })).rejects.toMatchObject({
      code: "CANCELLED",
    });
    await here.approve(ids[0]);
    await elsewhere.reject(ids[1]);
    await waits[0];
    here.clock.advance("16m");
    expect((await Promise.all(waits)).map(({ status }) => status)).toEqual(["approved", "rejected", "expired"]);
  });
});

describe("inline", () => {
  const inline = (handler, options) => setUp({ meta: gated, approvals: { handler }, ...options });
  const statuses = async (t) => (await t.runtime.approvals.list()).map(({ status }) => status);

  test.each([
    [{ status: "approved", approver: manager }, "completed", "consumed"],
    [{ status: "rejected", approver: manager }, "APPROVAL_REJECTED", "rejected"],
    [undefined, "approval-required", "pending"],
    [{ status: "approved", approver: requester }, "APPROVAL_SELF_APPROVAL", "pending"],
    [true, "INPUT_INVALID", "pending"],
  ])("the handler's answer %j gives %s", async (decision, expected, status) => {
    const t = inline(async () => decision);
    expect(outcome(await t.invoke(1))).toBe(expected);
    expect([t.runs.length, await statuses(t)]).toEqual([expected === "completed" ? 1 : 0, [status]]);
  });

  test("it counts as one vote", async () => {
    const t = inline(() => ({ status: "approved", approver: manager }), {
      meta: { approval: { required: true, minApprovers: 2 } },
    });
    const { id, decisions } = await t.request();
    expect(decisions).toHaveLength(1);
    await t.approve(id, director);
    expect(outcome(await t.resume(id))).toBe("completed");
  });

  test("a throw or a cancelled call fails closed, and leaves nothing to approve", async () => {
    const throwing = inline(() => Promise.reject(new Error("no terminal")));
    expect(outcome(await throwing.invoke())).toBe("INTERNAL_ERROR");
    const signals = [];
    const stalling = inline((_, { signal }) => signals.push(signal) && never());
    expect(outcome(await stalling.invoke(1, { signal: AbortSignal.timeout(5) }))).toBe("CANCELLED");
    expect([await statuses(throwing), await statuses(stalling), signals[0].aborted]).toEqual([
      ["cancelled"],
      ["cancelled"],
      true,
    ]);
  });

  test("an approval whose call is then refused does not block the next try", async () => {
    const decisions = [deny(), allow()];
    const t = inline(() => ({ status: "approved", approver: manager }), {
      policies: [definePolicy("p", () => decisions.shift(), { phases: ["execution"] })],
    });
    expect([outcome(await t.invoke()), outcome(await t.invoke())]).toEqual(["POLICY_DENIED", "completed"]);
  });

  test("a policy that is never satisfied does not hold the call for ever", async () => {
    const fickle = definePolicy("fickle", () => requireApproval({ reason: "More.", approvalType: randomUUID() }), {
      phases: ["execution"],
    });
    const t = inline(() => ({ status: "approved", approver: manager }), { policies: [fickle] });
    expect(outcome(await t.invoke())).toBe("approval-required");
    expect(t.runs).toEqual([]);
  });
});

describe("resuming", () => {
  test("a transform is applied once: the approver sees 500 and the handler gets 500", async () => {
    const { record, runs } = await acrossRestart(
      { input: z.object({ amount: z.number().transform((n) => n * 100) }) },
      {},
      { amount: 5 },
    );
    expect([record.input, runs]).toEqual([{ amount: 500 }, [{ amount: 500 }]]);
  });

  test("policy, approver and handler see the same generated defaults", async () => {
    const seen = [];
    const start = Date.now();
    const time = () => start + seen.length * 60_000;
    const input = () =>
      z.object({
        id: z.string().default(randomUUID),
        lines: z.array(z.object({ id: z.string().default(randomUUID) })),
        at: z.date().default(() => new Date(time())),
        iso: z.string().default(() => new Date(time()).toISOString()),
        ms: z.number().default(time),
      });
    const policies = [definePolicy("spy", ({ input }) => seen.push(input) && allow())];
    const { record, runs } = await acrossRestart(
      { input: input(), policies },
      { input: input() },
      { lines: [{}, { id: "given" }] },
    );
    expect([...seen, ...runs]).toEqual([record.input, record.input, record.input]);
  });

  test.each([
    undefined,
    null,
    {
      at: new Date(5),
      big: 2n ** 70n,
      bytes: new Uint8Array([1, 2]),
      buffer: Buffer.from("hi"),
      map: new Map([[1n, new Set(["a"])]]),
      absent: undefined,
      odd: [-0, Number.NaN, "\0\ud800"],
    },
  ])("input %# runs with the same value after a restart", async (value) => {
    for (const input of [undefined, z.any()])
      expect((await acrossRestart({ input }, {}, value)).runs).toStrictEqual([value]);
  });

  const amount = z.number();
  const fee = z.number().default(1);
  test.each([
    ["a changed transform", z.object({ amount: amount.transform((n) => n * 100), fee })],
    ["a changed fixed default", z.object({ amount, fee: z.number().default(2) })],
    ["a new field", z.object({ amount, fee, id: z.string().default(randomUUID) })],
    ["a dropped field", z.object({ amount })],
    ["a stricter rule", z.object({ amount: amount.max(1), fee })],
    ["a given value that now varies", z.object({ amount: amount.transform(Math.random), fee })],
  ])("%s is a mismatch", async (_, input) => {
    const { result, runs } = await acrossRestart({ input: z.object({ amount, fee }) }, { input }, { amount: 5 });
    expect([outcome(result), runs]).toEqual(["APPROVAL_INPUT_MISMATCH", []]);
  });

  test.each([
    [{ meta: { ...gated, expose: {} } }, "CAPABILITY_NOT_FOUND"],
    [{ policies: [definePolicy("no", () => deny(), { phases: ["discovery"] })] }, "CAPABILITY_NOT_FOUND"],
    [{ policies: [definePolicy("no", () => deny())] }, "POLICY_DENIED"],
    [{ policies: [definePolicy("no", () => deny(), { phases: ["execution"] })] }, "POLICY_DENIED"],
    [{ policies: [demanding({ minApprovers: 2 })] }, "approval-required"],
  ])("it is refused if exposure or a policy has changed (%#)", async (after, expected) => {
    const { result, runs } = await acrossRestart({}, after);
    expect([outcome(result), runs]).toEqual([expected, []]);
  });

  test("approved as manager, with cfo now demanded, it does not run until that is approved too", async () => {
    const t = setUp({
      policies: [demanding({ approvalType: "manager" }), demanding({ approvalType: "cfo" }, ["execution"])],
    });
    const first = await t.approved(5);
    const { approval } = await t.resume(first);
    expect([approval.types, approval.status, await t.statusOf(first), t.runs]).toEqual([
      ["manager", "cfo"],
      "pending",
      "cancelled",
      [],
    ]);
    expect((await t.request(5)).id).toBe(approval.id);
    await t.approve(approval.id, director);
    expect(outcome(await t.resume(approval.id))).toBe("completed");
  });

  test("it runs as the original actor, with today's context, and policies see the approval", async () => {
    const seen = [];
    const t = setUp({
      meta: gated,
      policies: [definePolicy("spy", ({ approval }) => seen.push(approval?.decisions[0].approver) && allow())],
      handler: ({ context }) => context,
    });
    const actor = { ...requester, attributes: { since: new Date(0) } };
    const id = await t.approved(1, {
      actor,
      correlationId: "run",
      idempotencyKey: "key",
      surface: "aiSdk",
      context: { day: 1 },
    });
    const { output } = await t.resume(id, { context: { day: 2 }, expectedActor: requester, expectedSurface: "aiSdk" });
    expect(output).toMatchObject({
      day: 2,
      agent: {
        actor,
        correlationId: "run",
        idempotencyKey: "key",
        surface: "aiSdk",
        approval: { id, approver: manager },
      },
    });
    expect(seen).toEqual([undefined, manager]);
  });

  test("a wrong expected actor or surface looks like an unknown id", async () => {
    const t = setUp({ meta: gated });
    const id = await t.approved();
    const { error } = await t.resume("unknown");
    for (const call of [
      { expectedActor: manager },
      { expectedActor: { ...requester, kind: "service" } },
      { expectedSurface: "mcp" },
    ]) {
      expect(inspect((await t.resume(id, call)).error)).toBe(inspect(error));
    }
    expect([error.code, await t.statusOf(id)]).toEqual(["APPROVAL_NOT_FOUND", "approved"]);
  });

  test.each(["sink", "get", "consume"])(
    "with the %s down it is a retryable failure, and the approval still works",
    async (part) => {
      let down = "nothing";
      const failing =
        (name, work) =>
        (...call) =>
          down === name ? Promise.reject(new Error("down")) : work(...call);
      const real = createInMemoryApprovalCoordinator();
      const coordinator = { ...real, get: failing("get", real.get), consume: failing("consume", real.consume) };
      const t = setUp({
        meta: { ...gated, limits: [{ per: "all", max: 1, windowMs: 1000 }] },
        approvals: { coordinator },
        audit: { sinks: [failing("sink", () => {})], strict: true },
      });
      const id = await t.approved();
      down = part;
      expect((await t.resume(id)).error).toMatchObject({
        code: part === "sink" ? "AUDIT_UNAVAILABLE" : "STORE_UNAVAILABLE",
        retryable: true,
      });
      down = "nothing";
      expect([outcome(await t.resume(id)), t.runs.length]).toEqual(["completed", 1]);
    },
  );
});
