import { call, os } from "@orpc/server";
import fc from "fast-check";
import { allow, CapabilityError, definePolicy, toModelError, unwrap } from "orpc-agent";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { gated, isOrpc2, never, outcome, requester, setUp } from "../support/runtime.js";

describe("the procedure runs as it does on a plain oRPC call", () => {
  test("each middleware sees the same input, context and path, and the input is parsed once", async () => {
    const seen = [];
    let parses = 0;
    const spy = (name) => (options, input) => {
      const {
        context: { agent, ...context },
        path,
        procedure,
        errors,
      } = options;
      seen.push({
        name,
        input: { ...input },
        context,
        path,
        meta: procedure["~orpc"].meta,
        error: errors.GONE().status,
      });
      return options.next({ context: { [name]: true } });
    };
    const base = os
      .errors({ GONE: { status: 410 } })
      .use(spy("early"))
      .input(z.object({ amount: z.number().transform((n) => ++parses && n * 100) }))
      .use(spy("late"));
    const t = setUp({ base });
    const governed = await t.invoke({ amount: 5, extra: 1 }, { context: { user: 1 } });
    expect(parses).toBe(1);
    const seenGoverned = seen.splice(0);
    const plain = await call(
      t.runtime.registry.get("op").procedure,
      { amount: 5, extra: 1 },
      { context: { user: 1 }, path: ["op"] },
    );
    expect(governed.output).toEqual(plain);
    expect(seenGoverned).toEqual(seen);
    expect(seen.map(({ input }) => input)).toEqual([{ amount: 5, extra: 1 }, { amount: 500 }]);
  });

  test("oRPC itself is given the handler's signal, and so reads a real one", async () => {
    // oRPC's own options are spread into the handler's, and an inherited or computed signal would not be an own value.
    const t = setUp({ handler: (options) => Object.getOwnPropertyDescriptor(options, "signal").value });
    expect((await t.invoke()).output).toBeInstanceOf(AbortSignal);
  });

  test("joined and mapped middleware get the signal, and a schema that mutates harms nothing", async () => {
    const seen = [];
    const spy = os.middleware(({ signal, next }, input) => seen.push([signal instanceof AbortSignal, input]) && next());
    const input = z.preprocess((value) => Object.assign(value, { n: value.n * 2 }), z.object({ n: z.number() }));
    const joined = isOrpc2 ? spy.use(spy.adaptInput(({ n }) => n)) : spy.concat(spy.mapInput(({ n }) => n));
    const t = setUp({ meta: gated, base: os.use(joined), input });
    expect((await t.resume(await t.approved({ n: 1 }))).output).toEqual({ n: 2 });
    expect(seen).toEqual([
      [true, { n: 1 }],
      [true, 1],
    ]);
  });

  test.each([
    ["refine", (check) => z.string().refine(check)],
    ["superRefine", (check) => z.string().superRefine(check)],
    ["transform", (check) => z.string().transform(check)],
    ["codec", (check) => z.codec(z.string(), z.any(), { decode: check, encode: String })],
    ["lazy", (check) => z.lazy(() => z.string().refine(check))],
    ["Zod 3 refine", (check) => z3.string().refine(check)],
  ])("an asynchronous %s runs once, and its rejection is handled", async (name, make) => {
    let checks = 0;
    const check = (value) =>
      ++checks && (value === "down" ? Promise.reject(new Error("down")) : Promise.resolve(value));
    const { object, array } = name.startsWith("Zod 3") ? z3 : z;
    const t = setUp({ input: object({ ids: array(make(check).optional()) }) });
    const results = [await t.invoke({ ids: ["a"] }), await t.invoke({ ids: ["down"] }), await t.invoke({ ids: [1] })];
    expect([...results.map(outcome), checks]).toEqual(["completed", "INTERNAL_ERROR", "INPUT_INVALID", 2]);
  });

  test("the handler gets a writable input, a signal and context.agent", async () => {
    const handler = (options) => {
      const { input, ...rest } = options;
      input.items.push(2);
      return { input, signal: rest.signal, agent: rest.context.agent };
    };
    const { executionId, output } = await setUp({ handler, policies: [definePolicy("p", allow)] }).invoke(
      { items: [1] },
      { correlationId: "run" },
    );
    expect(output).toEqual({
      input: { items: [1, 2] },
      signal: expect.any(AbortSignal),
      agent: {
        executionId,
        capabilityId: "op",
        surface: "direct",
        actor: requester,
        correlationId: "run",
        idempotencyKey: executionId,
        approval: undefined,
      },
    });
  });

  test("the output is validated and then redacted", async () => {
    const t = setUp({
      output: z.object({ card: z.string() }),
      meta: { redact: { output: (output) => ({ ...output, card: "****" }) } },
    });
    expect(unwrap(await t.invoke({ card: "4242", extra: 1 }))).toEqual({ card: "****" });
  });
});

test("unwrap throws whatever did not complete", async () => {
  const pending = await setUp({ meta: gated }).invoke();
  expect(() => unwrap(pending)).toThrow(
    expect.objectContaining({ code: "APPROVAL_REQUIRED", details: { approvalId: pending.approval.id } }),
  );
  const failed = await setUp({ input: z.string() }).invoke();
  expect(() => unwrap(failed)).toThrow(failed.error);
});

describe("time", () => {
  test("a signal that is already aborted starts nothing", async () => {
    let asked = 0;
    const t = setUp({ meta: gated, policies: [definePolicy("p", () => ++asked && allow())] });
    expect((await t.invoke(1, { signal: AbortSignal.abort() })).status).toBe("cancelled");
    expect([asked, t.runs, t.types()]).toEqual([0, [], ["requested", "cancelled"]]);
  });

  test("cancelling or timing out aborts the handler's signal, even if it is read later", async () => {
    const calls = [];
    const controller = new AbortController();
    const t = setUp({ meta: { sideEffect: "read" }, handler: (options) => calls.push(options) && never() });
    const running = t.invoke(1, { signal: controller.signal });
    await expect.poll(() => calls.length).toBe(1);
    controller.abort();
    expect((await running).status).toBe("cancelled");
    expect((await t.invoke(1, { timeoutMs: 5 })).error).toMatchObject({ code: "TIMEOUT", retryable: true });
    expect(calls.map(({ signal }) => signal.reason.code)).toEqual(["CANCELLED", "TIMEOUT"]);
  });

  test("the call's timeout beats the capability's, which beats the runtime's", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const handler = () => new Promise((resolve) => setTimeout(resolve, 30));
    const t = setUp({ handler, meta: { timeoutMs: 30_000 }, defaults: { timeoutMs: 1 } });
    const calls = [t.invoke(), t.invoke(1, { timeoutMs: 1 }), setUp({ handler, defaults: { timeoutMs: 1 } }).invoke()];
    await vi.advanceTimersByTimeAsync(30);
    expect((await Promise.all(calls)).map(outcome)).toEqual(["completed", "TIMEOUT", "TIMEOUT"]);
  });
});

describe("retries", () => {
  const transient = new CapabilityError({ code: "EXECUTION_FAILED", retryable: true });

  test("back off exponentially from 250 ms, under one idempotency key", async () => {
    const keys = [];
    const handler = ({ context }) => (keys.push(context.agent.idempotencyKey) < 3 ? Promise.reject(transient) : "done");
    const t = setUp({ meta: { idempotent: true, retry: { maxAttempts: 5 } }, handler });
    expect((await t.invoke(1, { idempotencyKey: "key" })).output).toBe("done");
    expect(keys).toEqual(["key", "key", "key"]);
    expect(t.audit.ofType("capability.retried").map(({ data }) => [data.attempt, data.delayMs])).toEqual([
      [2, 250],
      [3, 500],
    ]);
    expect(t.audit.ofType("capability.completed")[0].data.attempts).toBe(3);
  });

  test.each([
    [undefined, 1],
    [(error) => error.cause.message === "ECONNRESET", 3],
    [(error) => error.no.such, 1],
  ])("a plain error is retried only if retryOn says so (%#)", async (retryOn, attempts) => {
    const t = setUp({
      meta: { sideEffect: "read", retry: { maxAttempts: 2, backoffMs: 0, retryOn } },
      handler: () => Promise.reject(new Error("ECONNRESET")),
    });
    expect(outcome(await t.invoke())).toBe("EXECUTION_FAILED");
    expect(t.runs).toHaveLength(attempts);
  });
});

test.each([
  ["write", false],
  ["read", true],
])("a %s that passes on an inner call's retryable failure has retryable: %s", async (sideEffect, retryable) => {
  const inner = setUp({ meta: { sideEffect: "read", timeoutMs: 1 }, handler: never });
  const outer = setUp({ meta: { sideEffect }, handler: async () => unwrap(await inner.invoke()) });
  expect((await outer.invoke()).error).toMatchObject({ code: "TIMEOUT", retryable, cause: { retryable: true } });
});

describe("bad input", () => {
  const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);

  test("issues carry their paths", async () => {
    const { error } = await setUp({ input: z.object({ items: z.array(z.number()) }) }).invoke({ items: [1, "two"] });
    expect(toModelError(error).details).toEqual({
      issues: [{ path: ["items", 1], message: expect.stringContaining("expected number") }],
    });
  });

  test.each([
    ["many bad items", z.array(z.number()), Array(50_000).fill("xx")],
    [
      "many unknown keys",
      z.strictObject({}),
      Object.fromEntries(Array.from({ length: 20_000 }, (_, i) => [`key${i}`, 1])),
    ],
    [
      "long keys",
      z.record(z.string(), z.number()),
      Object.fromEntries(Array.from({ length: 40 }, (_, i) => ["\0".repeat(5000) + i, ""])),
    ],
  ])("200 KB of %s gives an error of a few KB", async (_, input, value) => {
    const shown = toModelError((await setUp({ input }).invoke(value)).error);
    expect(shown.code).toBe("INPUT_INVALID");
    expect(shown.details.issues.length).toBeLessThanOrEqual(20);
    expect(JSON.stringify(shown).length).toBeLessThan(4500);
  });

  test("size and depth are refused before any schema runs, and not below the limit", async () => {
    let parses = 0;
    const t = setUp({ input: z.any().refine(() => ++parses), defaults: { maxInputValues: 2 ** 31 } });
    const cyclic = {};
    cyclic.self = cyclic;
    let bomb = [];
    for (let level = 0; level < 50; level++) bomb = [bomb, bomb];
    const MiB = 2 ** 20;
    const refused = [
      "x".repeat(8 * MiB),
      "é".repeat(4 * MiB),
      new Uint8Array(8 * MiB + 1),
      Array(2 ** 31),
      nested(65),
      new Map([[1, nested(64)]]),
      cyclic,
      bomb,
    ];
    for (const value of refused)
      expect((await t.invoke(value)).error).toMatchObject({
        code: "INPUT_INVALID",
        message: expect.stringMatching(/larger than|nested more/),
      });
    expect(parses).toBe(0);
    for (const value of ["x".repeat(8 * MiB - 2), Array(MiB).fill(1), nested(64)])
      expect(outcome(await t.invoke(value))).toBe("completed");
  });

  test("more values than a schema can afford to find wrong are refused before it runs", async () => {
    let parses = 0;
    const t = setUp({ input: z.any().refine(() => ++parses), handler: () => true });
    const wide = Object.fromEntries(Array.from({ length: 19 }, (_, i) => [`field${i}`, 0]));
    // The list itself is one value.
    const most = [
      [0, 499_999],
      [[0], 249_999],
      [{}, 49_999],
      [{ a: {} }, 26_315],
      [wide, 24_999],
    ];
    for (const [item, count] of most) {
      expect((await t.invoke(Array(count + 1).fill(item))).error).toMatchObject({
        code: "INPUT_INVALID",
        message: expect.stringContaining("more than 500000 values"),
      });
    }
    expect(parses).toBe(0);
    for (const [item, count] of most) expect(outcome(await t.invoke(Array(count).fill(item)))).toBe("completed");
  });

  test("a key named __proto__ stays data", async () => {
    const { output } = await setUp().invoke(JSON.parse('{"__proto__":{"admin":true}}'));
    expect([output.admin, Object.keys(output), {}.admin]).toEqual([undefined, ["__proto__"], undefined]);
  });

  test("whatever the arguments, invoke and resume give a result", async () => {
    const hostile = new Proxy({}, new Proxy({}, { get: () => () => JSON.parse("hostile") }));
    const { proxy: revoked, revoke } = Proxy.revocable({}, {});
    revoke();
    const odd = fc.oneof(
      fc
        .anything({
          withBigInt: true,
          withDate: true,
          withMap: true,
          withSet: true,
          withTypedArray: true,
          withNullPrototype: true,
          withSparseArray: true,
          withBoxedValues: true,
        })
        .map((value) => () => value),
      fc.constantFrom(
        () => hostile,
        () => revoked,
        () => Symbol("s"),
        () => never,
        () => never(),
      ),
    );
    const keys = fc.constantFrom(
      "actor",
      "context",
      "surface",
      "signal",
      "correlationId",
      "timeoutMs",
      "expectedActor",
    );
    const t = setUp({ meta: gated });
    await fc.assert(
      fc.asyncProperty(odd, keys, async (make, key) => {
        const value = make();
        const results = await Promise.all([
          t.runtime.invoke(value, 1, t.caller),
          t.runtime.invoke("op", value, t.caller),
          t.runtime.invoke("op", 1, value),
          t.invoke(1, { [key]: value }),
          t.runtime.resume(value, { context: {} }),
          t.runtime.resume("id", value),
          t.resume("id", { [key]: value }),
        ]);
        for (const { status } of results) expect(["failed", "approval-required"]).toContain(status);
      }),
      { seed: 1, numRuns: 300 },
    );
    expect(t.runs).toEqual([]);
  });
});
