import { os } from "@orpc/server";
import {
  allow,
  composePolicies,
  createAgentRuntime,
  createCapabilityRegistry,
  definePolicy,
  deny,
  hide,
  requireApproval,
  shadow,
  toModelError,
} from "orpc-agent";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agent, gated, never, outcome, requester, setUp } from "../support/runtime.js";

const always = (decision, name = decision.type, phases = undefined) => definePolicy(name, () => decision, { phases });
const ask = requireApproval({ reason: "Because." });

test("every policy of a phase runs, the runtime's first, and audit has each stance", async () => {
  const order = [];
  const noting = (name, decision, phases) =>
    definePolicy(name, async ({ phase }) => order.push(`${name}:${phase}`) && decision, { phases });
  const t = setUp({
    policies: [
      noting("a", deny("A", "From a.")),
      composePolicies(noting("b", allow(), ["discovery", "invocation"]), noting("late", allow(), ["execution"])),
    ],
    meta: { policies: [noting("own", deny("OWN"))] },
  });
  expect(toModelError((await t.invoke()).error)).toEqual({
    code: "POLICY_DENIED",
    message: "From a.",
    retryable: false,
    details: { code: "A" },
  });
  expect(order).toEqual(["b:discovery", "a:invocation", "b:invocation", "own:invocation"]);
  expect(t.audit.ofType("capability.denied")[0].data.policyDecisions).toEqual([
    { policy: "b", phase: "discovery", decision: "allow" },
    { policy: "a", phase: "invocation", decision: "deny", code: "A" },
    { policy: "b", phase: "invocation", decision: "allow" },
    { policy: "own", phase: "invocation", decision: "deny", code: "OWN" },
  ]);
});

test.each([
  [[allow(), ask, deny(), hide()], "CAPABILITY_NOT_FOUND"],
  [[allow(), ask, deny()], "POLICY_DENIED"],
  [[allow(), ask], "approval-required"],
  [[allow()], "completed"],
])("hide beats deny beats approval beats allow, in any order (%#)", async (decisions, expected) => {
  for (const ordered of [decisions, decisions.toReversed()]) {
    const composed = composePolicies(...ordered.map((decision) => always(decision)));
    expect(outcome(await setUp({ policies: [composed] }).invoke())).toBe(expected);
    expect(outcome(await setUp({ policies: [definePolicy("delegating", composed.evaluate)] }).invoke())).toBe(expected);
  }
});

test("a policy is told the phase, capability, surface, actor, context and validated input", async () => {
  const requests = [];
  const spy = definePolicy("spy", (request) => requests.push(request) && allow(), {
    phases: ["discovery", "invocation", "execution"],
  });
  const context = { tenant: "a" };
  await setUp({ input: z.coerce.number(), policies: [spy] }).invoke("5", { context, surface: "aiSdk" });
  const shared = {
    capability: { id: "op", meta: expect.objectContaining({ risk: "low" }) },
    surface: "aiSdk",
    actor: requester,
    context,
  };
  expect(requests).toStrictEqual([
    { ...shared, phase: "discovery" },
    { ...shared, phase: "invocation", input: 5, approval: undefined },
    { ...shared, phase: "execution", input: 5, approval: undefined },
  ]);
});

class Money {
  cents = 5;
}
test.each([
  ["input.amount", (request) => Object.assign(request.input, { amount: 1 })],
  ["a nested list", ({ input }) => input.items.push(1)],
  ["the input itself", (request) => Object.assign(request, { input: {} })],
  ["a Date", ({ input }) => input.at.setTime(1)],
  ["a Map", ({ input }) => input.map.clear()],
  ["bytes", ({ input }) => input.bytes.fill(9)],
  ["a class instance", ({ input }) => Object.assign(input.money, { cents: 1 })],
  ["meta.approval", ({ capability }) => Object.assign(capability.meta, { approval: undefined })],
  ["meta.approval.required", ({ capability }) => Object.assign(capability.meta.approval, { required: false })],
  ["the actor", ({ actor }) => Object.assign(actor, { id: "admin" })],
])("a policy that changes %s changes nothing, and the call fails closed", async (_, change) => {
  const t = setUp({ meta: gated, policies: [definePolicy("meddling", (request) => [change(request), allow()][1])] });
  const input = {
    amount: 5,
    items: [],
    at: new Date(0),
    map: new Map([[1, 2]]),
    bytes: new Uint8Array(1),
    money: new Money(),
  };
  expect(outcome(await t.invoke(input))).toBe("POLICY_FAILED");
  expect(t.runs).toEqual([]);
  expect([input.amount, input.items, input.at, input.map.size]).toEqual([5, [], new Date(0), 1]);
  expect(t.runtime.registry.get("op").meta.approval).toEqual({ required: true });
});

test("the policy timeout is for a phase's policies together", async () => {
  const slow = (name) => definePolicy(name, () => new Promise((resolve) => setTimeout(resolve, 30, allow())));
  const t = setUp({ policies: [slow("a"), slow("b"), slow("c")], defaults: { policyTimeoutMs: 50 } });
  expect(outcome(await t.invoke())).toBe("POLICY_FAILED");
});

describe("describe", () => {
  const make = (meta) =>
    os
      .meta(agent(meta))
      .input(z.object({ id: z.string() }))
      .handler(() => 1);
  const caller = { actor: requester, context: {} };
  const atDiscovery = (evaluate) => definePolicy("discovery", evaluate, { phases: ["discovery"] });
  const many = (count) =>
    createCapabilityRegistry(Object.fromEntries(Array.from({ length: count }, (_, i) => [`op${i}`, make()])));

  test("lists in registry order; deny conceals, and a demand only marks", async () => {
    const judged = (decision) => make({ policies: [atDiscovery(async () => decision)] });
    const registry = createCapabilityRegistry({
      marked: judged(ask),
      denied: judged(deny()),
      hidden: judged(hide()),
      gated: make(gated),
      open: make({ tags: ["x"] }),
    });
    const runtime = createAgentRuntime({ registry });
    const listed = await runtime.describe("aiSdk", caller);
    expect(listed.map(({ id, requiresApproval }) => [id, requiresApproval])).toEqual([
      ["marked", true],
      ["gated", true],
      ["open", false],
    ]);
    expect(listed[2]).toEqual({
      id: "open",
      description: "Does a thing.",
      sideEffect: "write",
      risk: "low",
      tags: ["x"],
      requiresApproval: false,
      inputSchema: expect.objectContaining({ type: "object", required: ["id"] }),
    });
    expect(outcome(await runtime.invoke("marked", { id: "a" }, caller))).toBe("completed");
  });

  test("scope is a union, applied before any policy, and denies nothing", async () => {
    const asked = [];
    const registry = createCapabilityRegistry({ a: make({ tags: ["x"] }), b: make(), c: make() });
    const runtime = createAgentRuntime({
      registry,
      policies: [atDiscovery(({ capability }) => asked.push(capability.id) && allow())],
    });
    const ids = async (scope) => (await runtime.describe("aiSdk", { ...caller, scope })).map(({ id }) => id);
    expect(await ids({ tags: ["x"], ids: ["c", "nope"] })).toEqual(["a", "c"]);
    expect(asked).toEqual(["a", "c"]);
    expect(await ids({ tags: [] })).toEqual([]);
    expect(await ids({})).toEqual(["a", "b", "c"]);
    await expect(ids({ tag: ["x"] })).rejects.toThrow('did you mean "tags"');
  });

  test("async policies run 16 at a time", async () => {
    let [running, most] = [0, 0];
    const policy = atDiscovery(async () => {
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      running--;
      return allow();
    });
    expect(await createAgentRuntime({ registry: many(50), policies: [policy] }).describe("aiSdk", caller)).toHaveLength(
      50,
    );
    expect(most).toBe(16);
  });

  test("past its budget it throws rather than return a short list", async () => {
    const runtime = createAgentRuntime({
      registry: many(3),
      policies: [atDiscovery(({ capability }) => (capability.id === "op1" ? never() : allow()))],
      defaults: { discoveryBudgetMs: 10, policyTimeoutMs: 500 },
    });
    await expect(runtime.describe("aiSdk", caller)).rejects.toMatchObject({ code: "TIMEOUT" });
    await expect(runtime.describe("aiSdk", { ...caller, signal: AbortSignal.abort() })).rejects.toMatchObject({
      code: "CANCELLED",
    });
  });

  test("audit gets a count and a digest, and ids only when verbose", async () => {
    const events = [];
    const sinks = [({ data }) => events.push(data)];
    await createAgentRuntime({ registry: many(2), audit: sinks }).describe("aiSdk", caller);
    await createAgentRuntime({ registry: many(3), audit: sinks }).describe("aiSdk", caller);
    await createAgentRuntime({ registry: many(2), audit: { sinks, verbose: true } }).describe("aiSdk", caller);
    expect(events[0]).toEqual({ count: 2, surface: "aiSdk", digest: expect.any(String) });
    expect(events[1].digest).not.toBe(events[0].digest);
    expect(events[2]).toEqual({ ...events[0], ids: ["op0", "op1"] });
  });
});

describe("shadow", () => {
  test("records what a policy would have decided, and enforces none of it", async () => {
    const throws = definePolicy("throws", () => Promise.reject(new Error("x")));
    const policies = [
      shadow(definePolicy("stalls", never)),
      shadow(composePolicies(always(deny("NO")), always(ask), throws)),
      definePolicy("real", async () => allow()),
    ];
    const t = setUp({ policies, defaults: { policyTimeoutMs: 20 } });
    expect(outcome(await t.invoke())).toBe("completed");
    expect(
      t.audit
        .ofType("capability.started")[0]
        .data.policyDecisions.map(({ policy, decision, shadow }) => [policy, decision, shadow]),
    ).toEqual([
      ["stalls", "failed", true],
      ["deny", "deny", true],
      ["require-approval", "require-approval", true],
      ["throws", "failed", true],
      ["real", "allow", undefined],
    ]);
  });

  test("at discovery it hides nothing, and is counted", async () => {
    const t = setUp({ policies: [shadow(always(hide(), "trial", ["discovery"]))] });
    expect(await t.runtime.describe("direct", t.caller)).toHaveLength(1);
    expect(t.audit.events()[0].data.shadowed).toEqual({ trial: 1 });
  });
});

describe("explain", () => {
  test("says what invoke would decide and why, and runs, charges, stores and records nothing", async () => {
    const byAmount = definePolicy("by-amount", ({ input }) =>
      input > 100
        ? deny("BIG")
        : input > 10
          ? requireApproval({ reason: "Over ten.", approvalType: "manager" })
          : allow(),
    );
    const t = setUp({
      input: z.number(),
      policies: [byAmount],
      meta: { limits: [{ per: "all", max: 1, windowMs: 1000 }] },
    });
    const explain = (input, call) => t.runtime.explain("op", input, { ...t.caller, ...call });
    expect(await explain(1)).toEqual({
      status: "allowed",
      policyDecisions: [{ policy: "by-amount", phase: "invocation", decision: "allow" }],
    });
    expect(await explain(50)).toMatchObject({
      status: "approval-required",
      approval: { reasons: ["Over ten."], types: ["manager"] },
    });
    expect(await explain(500)).toMatchObject({
      status: "denied",
      reason: "policy-denied",
      policyDecisions: [{ code: "BIG" }],
    });
    expect(await explain(1, { surface: "mcp" })).toMatchObject({ status: "denied", reason: "not-exposed" });
    expect(await explain("x")).toMatchObject({ status: "failed", error: { code: "INPUT_INVALID" } });
    expect([t.runs, t.audit.events(), await t.runtime.approvals.list()]).toEqual([[], [], []]);

    expect(outcome(await t.invoke(1))).toBe("completed");
    expect(await explain(1)).toMatchObject({
      status: "denied",
      reason: "rate-limited",
      error: { details: { retryAfterMs: 1000 } },
    });
  });
});
