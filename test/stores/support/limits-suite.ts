import fc from "fast-check";
import { createInMemoryLimitStore } from "orpc-agent";
import { expect, test } from "vitest";
import { countRows, open } from "./harness.js";

const COUNTERS = [
  { name: "rate", max: 3, windowMs: 100 },
  { name: "budget\0", max: 1, windowMs: 250 },
  { name: "é".repeat(3000), max: 2.1, windowMs: 40.5 },
];

const step = fc.record({
  waitMs: fc.constantFrom(0, 0, 0, 1, 20, 40.5, 100, 300),
  counters: fc.subarray(COUNTERS, { minLength: 1 }),
  cost: fc.constantFrom(0.1, 0.2, 0.7, 1),
  dryRun: fc.constantFrom(false, false, false, true),
  refund: fc.option(fc.nat(), { freq: 2 }),
});

export function limitsSuite(newTarget) {
  test("charges made while the clock was a year ahead count for one window once it is set back", async () => {
    const { limits } = await open(await newTarget());
    const charge = (cost, now) => limits.charge([{ key: "k", cost, max: 10, windowMs: 1000 }], { now, dryRun: false });
    const [now, year] = [1_700_000_000_000, 365 * 86_400_000];
    for (const [cost, at] of [
      [4, now + year],
      [5, now + year + 1],
      [1, now],
    ]) {
      expect((await charge(cost, at)).granted).toBe(true);
    }
    expect(await charge(1, now)).toEqual({ granted: false, retryAfterMs: 1000 });
    expect((await charge(10, now + 1000)).granted).toBe(true);
    expect((await charge(1, now + 1000)).granted).toBe(false);
  });

  test("limits answer exactly as the in-memory store does", async () => {
    const { limits } = await open(await newTarget());
    let run = 0;
    let now = 1_700_000_000_000;
    const property = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 40 }), async (steps) => {
      const memory = createInMemoryLimitStore({ now: () => new Date(now - 1) });
      const granted = [];
      run++;
      for (const { waitMs, counters, cost, dryRun, refund } of steps) {
        now += waitMs;
        const charges = counters.map(({ name, ...limit }) => ({ key: `${run} ${name}`, cost, ...limit }));
        const expected = memory.charge(charges, { now, dryRun });
        const actual = await limits.charge(charges, { now, dryRun });
        expect([actual.granted, actual.retryAfterMs]).toEqual([expected.granted, expected.retryAfterMs]);
        if (expected.granted) granted.push([expected, actual]);
        if (refund !== null) for (const outcome of granted[refund % granted.length] ?? []) await outcome.refund();
      }
    });
    await fc.assert(property, { seed: 6, numRuns: 25 });
  });

  test("charges that race over shared counters, named in either order, are made all or none", async () => {
    const target = await newTarget();
    const stores = [await open(target), await open(target)];
    const charge = (key, max) => ({ key, max, cost: 1, windowMs: 1000 });
    const both = [charge("a", 10), charge("b", 30)];
    const race = async (chargesOf) => {
      const racers = Array.from({ length: 60 }, (_, n) =>
        stores[n % 2].limits.charge(chargesOf(n), { now: 0, dryRun: false }),
      );
      return (await Promise.all(racers)).filter(({ granted }) => granted).length;
    };
    expect(await race((n) => (n % 3 ? both : both.toReversed()))).toBe(10);
    expect(await race(() => both.slice(1))).toBe(20);
  });

  test("spent counters are forgotten without being asked", async () => {
    const target = await newTarget();
    const { limits } = await open(target);
    for (let now = 0; now < 400; now++) {
      await limits.charge([{ key: `actor_${now}`, cost: 1, max: 1, windowMs: 10 }], { now, dryRun: false });
    }
    expect(await countRows(target, "counters")).toBeLessThan(60);
    expect(await countRows(target, "charges")).toBeLessThan(60);
  });
}
