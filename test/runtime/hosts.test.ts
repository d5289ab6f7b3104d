// What a real application brings: its own kinds of context, signal and clock.
import { getEventListeners } from "node:events";
import { call, os } from "@orpc/server";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { gated, never, outcome, setUp } from "../support/runtime.js";

class Session {
  tenant = "shop";
  #user;
  constructor(user) {
    this.#user = user;
  }
  get user() {
    return this.#user;
  }
  signIn(user) {
    this.#user = user;
  }
}

test("a context that is an instance works as on a plain oRPC call", async () => {
  const seen = [];
  const base = os.use(({ context, next }) => {
    context.signIn(`${context.user}!`);
    seen.push([context instanceof Session, context.user, "signIn" in context]);
    return next({ context: { user: context.user } });
  });
  const t = setUp({ base, handler: ({ context }) => [context.user, context.tenant, context.agent?.capabilityId] });
  const context = Object.freeze(new Session("a"));
  expect((await t.invoke(1, { context })).output).toEqual(["a!", "shop", "op"]);
  const plain = await call(t.runtime.registry.get("op").procedure, 1, { context: new Session("a") });
  expect(plain).toEqual(["a!", "shop", undefined]);
  expect(seen[0]).toEqual(seen[1]);
  expect("agent" in context).toBe(false);
});

test("a finished call leaves no listener on its signal, which Node would keep alive for it", async () => {
  const t = setUp({ handler: async ({ input }) => input ?? never() });
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal]);
  await t.invoke(1, { signal });
  for await (const _ of t.runtime.stream("op", 1, { ...t.caller, signal }));
  await t.runtime.describe("direct", { ...t.caller, signal });
  expect(getEventListeners(signal, "abort")).toEqual([]);

  const stuck = t.invoke(undefined, { signal });
  await t.invoke(1, { signal });
  controller.abort();
  expect(outcome(await stuck)).toBe("CANCELLED");
});

test("an actor with a numeric id is refused, and the developer is told why", async () => {
  const { error } = await setUp().invoke(1, { actor: { id: 7, kind: "user" } });
  expect(error).toMatchObject({ code: "UNAUTHENTICATED", message: expect.stringContaining("string as id") });
});

test.each([
  ["preprocess", z.preprocess((value) => Object.assign(value, { n: 2 }), z.any())],
  ["overwrite", z.any().overwrite((value) => Object.assign(value, { n: 2 }))],
])("a schema whose %s writes to its input does not reach the raw one", async (_, input) => {
  const seen = [];
  const base = os.use(({ next }, raw) => seen.push(raw) && next());
  expect((await setUp({ base, input }).invoke({ n: 1 })).output).toEqual({ n: 2 });
  expect(seen).toEqual([{ n: 1 }]);
});

const YEAR = 365 * 86_400_000;

test("a clock that jumps ahead and back locks nobody out, and frees no spent limit on its way back", async () => {
  let time = Date.UTC(2026, 0, 1);
  const t = setUp({ now: () => new Date(time), meta: { limits: [{ per: "all", max: 1, windowMs: 60_000 }] } });
  time += YEAR;
  expect(outcome(await t.invoke())).toBe("completed");
  time -= YEAR;
  expect((await t.invoke()).error.details).toEqual({ retryAfterMs: 60_000 });
  time += 60_000;
  expect([outcome(await t.invoke()), outcome(await t.invoke())]).toEqual(["completed", "RATE_LIMITED"]);
});

test("an approval that was seen to expire stays expired when the clock goes back", async () => {
  let time = Date.UTC(2026, 0, 1);
  const t = setUp({ now: () => new Date(time), meta: gated });
  const id = await t.approved(1);
  time += YEAR;
  expect(outcome(await t.resume(id))).toBe("APPROVAL_EXPIRED");
  time -= YEAR;
  expect(outcome(await t.resume(id))).toBe("APPROVAL_EXPIRED");
  expect(outcome(await t.resume(await t.approved(1)))).toBe("completed");
});

test("a default id that is made from the clock keeps its approved value", async () => {
  const t = setUp({
    meta: gated,
    input: z.object({ id: z.string().default(() => `order_${Date.now().toString(36)}`) }),
  });
  const { id, input } = await t.request({});
  await t.approve(id);
  await vi.waitUntil(() => `order_${Date.now().toString(36)}` !== input.id);
  expect((await t.resume(id)).output).toEqual(input);
});

test.each([
  ["plain", z.string()],
  ["with the application's own code", z.string().transform(String)],
])("a vast list of wrong rows is refused without an issue for each, under a schema that is %s", async (_, name) => {
  const t = setUp({ input: z.array(z.object({ name })), handler: ({ input }) => input.length });
  const rows = (row) => Array.from({ length: 20_000 }, () => row);
  expect((await t.invoke(rows({}))).error.details).toEqual({
    issues: [expect.objectContaining({ path: [0, "name"] })],
  });
  expect((await t.invoke(rows({ name: "a" }))).output).toBe(20_000);
});
