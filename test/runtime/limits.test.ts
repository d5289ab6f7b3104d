import { ORPCError, os } from "@orpc/server";
import fc from "fast-check";
import { allow, createInMemoryLimitStore, definePolicy, toModelError } from "orpc-agent";
import { expect, test } from "vitest";
import { deferred, gated, manager, outcome, setUp } from "../support/runtime.js";

const DAY = 86_400_000;
const budget = (max, more) => ({ per: "actor", max, windowMs: DAY, cost: (input) => input, ...more });
const outcomes = async (t, inputs, call) => {
  const results = [];
  for (const input of inputs) results.push(outcome(await t.invoke(input, call)));
  return results;
};

test("500 racing calls against a budget of 100 run exactly 100", async () => {
  const t = setUp({ meta: { limits: [budget(100)] }, policies: [definePolicy("async", async () => allow())] });
  const results = await Promise.all(Array.from({ length: 500 }, () => t.invoke(1)));
  expect([t.runs.length, results.filter((result) => outcome(result) === "RATE_LIMITED").length]).toEqual([100, 400]);
  expect(t.audit.ofType("capability.denied")[0].data.reason).toBe("rate-limited");
});

test("the window slides, and retryAfterMs is when the call will fit", async () => {
  const t = setUp({ meta: { limits: [budget(2000)] } });
  await t.invoke(500);
  t.clock.advance("1h");
  await t.invoke(1500);
  expect(toModelError((await t.invoke(500)).error)).toMatchObject({
    code: "RATE_LIMITED",
    retryable: true,
    details: { retryAfterMs: DAY - 3_600_000 },
  });
  expect((await t.invoke(501)).error.details.retryAfterMs).toBe(DAY);
  t.clock.advance("23h");
  expect(await outcomes(t, [501, 500, 0])).toEqual(["RATE_LIMITED", "completed", "completed"]);
  expect((await t.invoke(2001)).error).toMatchObject({ code: "RATE_LIMITED", retryable: false });
});

test("counters are for each actor, for all, or for a key of one's own", async () => {
  for (const [per, expected] of [
    ["actor", ["completed", "RATE_LIMITED"]],
    ["all", ["RATE_LIMITED", "RATE_LIMITED"]],
    [({ context }) => context.tenant, ["RATE_LIMITED", "completed"]],
  ]) {
    const t = setUp({ meta: { limits: [{ per, max: 1, windowMs: DAY }] } });
    await t.invoke(1, { context: { tenant: "a" } });
    expect([
      outcome(await t.invoke(1, { actor: manager, context: { tenant: "a" } })),
      outcome(await t.invoke(1, { context: { tenant: "b" } })),
    ]).toEqual(expected);
  }
});

test("a call's limits are charged all or none, and cents add up", async () => {
  const t = setUp({ meta: { limits: [{ per: "actor", max: 3, windowMs: DAY }, budget(0.3)] } });
  expect(await outcomes(t, [0.1, 0.3, 0.3, 0.1, 0.1, 0])).toEqual([
    "completed",
    "RATE_LIMITED",
    "RATE_LIMITED",
    "completed",
    "completed",
    "RATE_LIMITED",
  ]);
});

test("a charge is given back if the handler never starts, and kept if it fails", async () => {
  const base = os.use(({ context, next }) => (context.refuse ? Promise.reject(new ORPCError("FORBIDDEN")) : next()));
  const t = setUp({ meta: { limits: [budget(1)] }, base, handler: () => Promise.reject(new Error("failed")) });
  expect(await outcomes(t, [1, 1], { context: { refuse: true } })).toEqual(["FORBIDDEN", "FORBIDDEN"]);
  expect(await outcomes(t, [1, 1])).toEqual(["EXECUTION_FAILED", "RATE_LIMITED"]);
});

test("a charge that lands after the call gave up is given back", async () => {
  const [charged, refunded] = [deferred(), deferred()];
  const t = setUp({ meta: { limits: [budget(1)], timeoutMs: 5 }, limits: { charge: () => charged.promise } });
  expect(outcome(await t.invoke(1))).toBe("STORE_UNAVAILABLE");
  charged.resolve({ granted: true, refund: () => refunded.resolve("refunded") });
  expect(await refunded.promise).toBe("refunded");
});

test.each([
  [{}, -1],
  [{}, Number.NaN],
  [{}, Infinity],
  [{}, "1"],
  [{ cost: (input) => input.a.b }, 1],
  [{ per: () => undefined }, 1],
])("a bad cost or key is POLICY_FAILED (%#)", async (limit, input) => {
  const t = setUp({ meta: { limits: [budget(10, limit)] } });
  expect([outcome(await t.invoke(input)), t.runs]).toEqual(["POLICY_FAILED", []]);
});

test("an approval is charged when it runs, and a limit leaves it usable", async () => {
  const t = setUp({ meta: { ...gated, limits: [budget(10, { windowMs: 1000 })] } });
  const [first, second] = [await t.approved(8), await t.approved(9)];
  expect([outcome(await t.resume(first)), outcome(await t.resume(second))]).toEqual(["completed", "RATE_LIMITED"]);
  t.clock.advance("1s");
  expect(outcome(await t.resume(second))).toBe("completed");
});

test("the in-memory counters agree with a plain list of charges", () => {
  const step = fc.record({
    key: fc.constantFrom("a", "b"),
    cost: fc.integer({ min: 1, max: 6 }),
    wait: fc.nat(6),
    refund: fc.option(fc.nat(), { freq: 2 }),
  });
  const property = fc.property(fc.array(step, { minLength: 30, maxLength: 80 }), (steps) => {
    let now = 0;
    const store = createInMemoryLimitStore({ now: () => new Date(now) });
    const made = [];
    const usedAt = (key, time) =>
      made.filter((charge) => charge.key === key && time < charge.at + 10).reduce((sum, { cost }) => sum + cost, 0);
    for (const { key, cost, wait, refund } of steps) {
      now += wait;
      let retryAfterMs = 0;
      while (usedAt(key, now + retryAfterMs) + cost > 8) retryAfterMs++;
      const result = store.charge([{ key, cost, max: 8, windowMs: 10 }], { now, dryRun: false });
      expect(result).toMatchObject(retryAfterMs ? { granted: false, retryAfterMs } : { granted: true });
      if (result.granted) made.push({ key, cost, at: now, result });
      if (refund !== null && refund % 3 === 0) made.splice(refund % made.length, 1)[0]?.result.refund();
    }
  });
  fc.assert(property, { seed: 3 });
});
