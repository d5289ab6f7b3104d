import { inspect } from "node:util";
import { ORPCError, os } from "@orpc/server";
import { allow, createInMemoryApprovalCoordinator, definePolicy, deny, toModelError } from "orpc-agent";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { deferred, gated, manager, never, outcome, requester, setUp } from "../support/runtime.js";

/** A runtime that keeps what its hooks are told. */
function hearing({ approvals, ...options } = {}) {
  const [outcomes, expiries] = [[], []];
  const hooks = { onOutcome: (record) => outcomes.push(record), onExpire: (record) => expiries.push(record) };
  const t = setUp({ meta: gated, ...options, approvals: { ...hooks, ...approvals } });
  // Not awaited: some cases leave a handler that never ends.
  onTestFinished(() => void t.runtime.close());
  return { ...t, outcomes, expiries, outcomeOf: async (id) => (await t.runtime.approvals.get(id)).outcome };
}
const running = (context, options) => hearing({ ...options, approvals: { run: { context }, ...options?.approvals } });

describe("an outcome", () => {
  test("keeps the redacted output, for the hook and for a caller who asks late", async () => {
    const redact = { output: ({ at }) => ({ at }) };
    const t = hearing({ meta: { ...gated, redact }, handler: () => ({ at: new Date(5), card: "SECRET" }) });
    const id = await t.approved();
    const first = await t.resume(id);
    await t.runtime.flush();
    const { executionId } = first;
    const kept = {
      status: "completed",
      output: { at: new Date(5) },
      executionId,
      automatic: false,
      endedAt: t.clock.now(),
    };
    expect([await t.outcomeOf(id), ...t.outcomes.map((record) => record.outcome)]).toEqual([kept, kept]);
    expect(outcome(await t.resume(id))).toBe("APPROVAL_CONSUMED");
    expect(await t.resume(id, { orOutcome: true, actor: requester })).toEqual(first);
    expect(outcome(await t.resume(id, { orOutcome: true, actor: manager }))).toBe("APPROVAL_NOT_FOUND");
    t.clock.advance("1h");
    await t.runtime.flush();
    expect([t.outcomes.length, t.runs.length, t.expiries]).toEqual([1, 1, []]);
  });

  test.each([new ORPCError("CONFLICT", { message: "Already refunded." }), new Error("SECRET")])(
    "of a failure tells a model what the first caller was told, and keeps no cause (%#)",
    async (error) => {
      const t = hearing({ handler: () => Promise.reject(error) });
      const id = await t.approved();
      const [first, late] = [await t.resume(id), await t.resume(id, { orOutcome: true })];
      expect(toModelError(late.error)).toEqual(toModelError(first.error));
      expect(await t.outcomeOf(id)).toMatchObject({ status: "failed", ran: true, error: { code: "EXECUTION_FAILED" } });
      expect(inspect(await t.outcomeOf(id), { depth: null })).not.toContain("SECRET");
    },
  );

  const loop = {};
  Object.assign(loop, { a: loop, b: loop });
  test.each([
    ["large", "x".repeat(2 ** 20)],
    ["cyclic", loop],
    ["no data", () => {}],
  ])("says that a call ran when its output is %s", async (_, output) => {
    const t = hearing({ handler: () => output });
    const id = await t.approved();
    expect((await t.resume(id)).output).toBe(output);
    expect(await t.outcomeOf(id)).toMatchObject({ status: "completed", outputOmitted: true });
    expect((await t.resume(id, { orOutcome: true })).error.publicMessage).toContain("The call ran");
  });

  test("is waited for by a caller who asks during the run", async () => {
    const [started, finish] = [deferred(), deferred()];
    const t = hearing({ handler: () => started.resolve() ?? finish.promise });
    const id = await t.approved();
    const first = t.resume(id);
    await started.promise;
    expect(await t.runtime.approvals.get(id)).toMatchObject({ status: "consumed", outcome: undefined });
    const late = t.resume(id, { orOutcome: true });
    finish.resolve("done");
    expect(await late).toEqual(await first);
  });

  test("of a call that timed out is unknown, until it succeeds after all", async () => {
    const finish = deferred();
    const t = hearing({ meta: { ...gated, timeoutMs: 10 }, handler: () => finish.promise });
    const id = await t.approved();
    expect(outcome(await t.resume(id))).toBe("TIMEOUT");
    expect((await t.resume(id, { orOutcome: true })).error.details).toEqual({ outcome: "unknown" });
    finish.resolve("done");
    await expect.poll(() => t.outcomes.map((record) => record.outcome.status)).toEqual(["unknown", "completed"]);
  });

  test("of a runner that is lost is unknown, and another runtime tells of it, once", async () => {
    const coordinator = createInMemoryApprovalCoordinator();
    const started = deferred();
    const lost = setUp({ meta: gated, approvals: { coordinator }, handler: () => started.resolve() ?? never() });
    const id = await lost.approved();
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    void lost.resume(id, { signal: stop.signal });
    await started.promise;
    const t = running(() => ({}), { approvals: { coordinator } });
    await t.runtime.flush();
    expect(t.outcomes).toEqual([]);
    for (const _ of [1, 2]) {
      t.clock.advance("1m");
      await t.runtime.flush();
    }
    expect([t.outcomes.map((record) => record.outcome.status), t.runs]).toEqual([["unknown"], []]);
  });

  test("is stored once an outage is over, and the caller has the result meanwhile", async () => {
    const real = createInMemoryApprovalCoordinator();
    let failures = 1;
    const update = (...call) => (failures-- > 0 ? Promise.reject(new Error("down")) : real.update(...call));
    const t = hearing({ approvals: { coordinator: { ...real, update } } });
    const id = await t.approved(5);
    expect((await t.resume(id)).output).toBe(5);
    await t.runtime.flush();
    expect(t.outcomes.map((record) => record.outcome.output)).toEqual([5]);
  });

  test("outlasts a long outage, and a call that never began runs then unless it was taken for lost", async () => {
    const real = createInMemoryApprovalCoordinator();
    let isDown = true;
    const update = (...call) => (isDown ? Promise.reject(new Error("down")) : real.update(...call));
    const base = os.use(({ context, next }) =>
      context.isOut ? Promise.reject(new ORPCError("UNAUTHORIZED")) : next(),
    );
    const t = setUp({ meta: gated, base, approvals: { coordinator: { ...real, update } } });
    const [ran, refused, lost] = [await t.approved(1), await t.approved(2), await t.approved(3)];
    await t.resume(ran);
    for (const id of [refused, lost]) await t.resume(id, { context: { isOut: true } });
    await t.runtime.flush();
    t.clock.advance("1m");
    const outcomeOf = async (id) => (await t.runtime.approvals.get(id)).outcome;
    expect([await outcomeOf(ran), await outcomeOf(lost)]).toMatchObject([{ status: "unknown" }, { status: "unknown" }]);

    isDown = false;
    await expect.poll(() => outcomeOf(ran)).toMatchObject({ status: "completed", output: 1 });
    await t.runtime.flush();
    expect(await outcomeOf(lost)).toMatchObject({ status: "failed", ran: false, error: { code: "UNAUTHENTICATED" } });
    expect([outcome(await t.resume(lost)), outcome(await t.resume(refused))]).toEqual([
      "APPROVAL_CONSUMED",
      "completed",
    ]);
    expect(t.runs).toEqual([1, 2]);
  });
});

describe("an expiry", () => {
  test("is told and audited once among the runtimes of a store, with nobody looking", async () => {
    const coordinator = createInMemoryApprovalCoordinator();
    const both = [hearing({ approvals: { coordinator } }), hearing({ approvals: { coordinator } })];
    const [t] = both;
    const ids = [(await t.request(1)).id, await t.approved(2)];
    await t.reject((await t.request(3)).id);
    for (const { clock } of both) clock.advance("15m");
    const told = () => both.flatMap(({ expiries }) => expiries.map(({ id }) => id)).sort();
    await expect.poll(told, { timeout: 20_000 }).toEqual(ids.toSorted());
    for (const { clock } of both) clock.advance("15m");
    await Promise.all(both.map(({ runtime }) => runtime.flush()));
    const events = both.flatMap(({ audit }) => audit.ofType("capability.approval_expired"));
    expect(events.map(({ data }) => [ids.indexOf(data.approvalId), data.wasApproved]).sort()).toEqual([
      [0, false],
      [1, true],
    ]);
    expect(told()).toHaveLength(2);
  });

  test("is audited with no hook set", async () => {
    const t = setUp({ meta: gated });
    await t.request();
    t.clock.advance("15m");
    await t.runtime.flush();
    expect(t.types().at(-1)).toBe("approval_expired");

    const unflushed = setUp({ meta: { approval: { required: true, expiresInMs: 1 } }, now: undefined });
    await unflushed.request();
    await expect.poll(() => unflushed.types().at(-1), { timeout: 20_000 }).toBe("approval_expired");
  });
});

describe("approvals.run", () => {
  test.each([[({ input }) => ({ day: input })], [async ({ input }) => ({ context: { day: input } })]])(
    "runs what is approved, once, with the context that it is given (%#)",
    async (context) => {
      const t = running(context, { handler: ({ context }) => context.day });
      await t.reject((await t.request(1)).id);
      await t.approved(2);
      await t.runtime.flush();
      expect(t.outcomes.map((record) => record.outcome)).toMatchObject([{ output: 2, automatic: true }]);
      expect([t.runs, t.runtime.inspect().approvals.runs, t.reported]).toEqual([[2], true, []]);
    },
  );

  test("finds what was approved elsewhere or earlier, and leaves what is a workflow's or not its own", async () => {
    const coordinator = createInMemoryApprovalCoordinator();
    const web = setUp({ meta: { ...gated, expose: { direct: true, workflow: true } }, approvals: { coordinator } });
    await web.approved("workflow", { surface: "workflow" });
    await web.approved("before");
    const stranger = running(() => ({}), {
      registry: web.runtime.registry.filter(() => false),
      approvals: { coordinator },
    });
    await stranger.runtime.flush();
    const workers = [1, 2].map(() =>
      running(() => ({}), { registry: web.runtime.registry, approvals: { coordinator } }),
    );
    await web.approved("after");
    await expect.poll(() => web.runs.toSorted(), { timeout: 20_000 }).toEqual(["after", "before"]);
    await Promise.all(workers.map(({ runtime }) => runtime.close()));
    await web.approved("closed");
    await Promise.all(workers.map(({ runtime }) => runtime.flush()));
    expect([web.runs.length, await web.runtime.approvals.count({ status: "approved" })]).toEqual([2, 2]);
  });

  test("has policies judge the actor that it returns, and a denial ends the request", async () => {
    const as = (role) => ({ ...requester, tenant: "a", attributes: { role } });
    const admins = definePolicy("admins", ({ actor }) => (actor.attributes.role === "admin" ? allow() : deny()));
    const t = running(() => ({ context: {}, actor: as("guest") }), { policies: [admins] });
    await t.approved(1, { actor: as("admin") });
    await t.runtime.flush();
    expect(t.outcomes).toMatchObject([{ outcome: { status: "failed", ran: false, error: { code: "POLICY_DENIED" } } }]);
    expect(t.runs).toEqual([]);
  });

  const signedIn = os.use(({ context, next }) =>
    context.user ? next() : Promise.reject(new ORPCError("UNAUTHORIZED")),
  );
  test.each([
    ["throws", () => Promise.reject(new Error("down"))],
    ["returns nothing", () => undefined],
    ["finds nobody", () => ({ context: { user: true }, actor: undefined })],
    ["gives a context that middleware refuses", () => ({})],
  ])("if its function %s, that is reported, and it is tried again after a pause", async (_, first) => {
    const answers = [first, first, () => ({ user: true })];
    const t = running(() => answers.shift()(), { base: signedIn });
    const id = await t.approved(5);
    const tries = [];
    for (const ms of [0, 999, 1, 1999, 1]) {
      await t.runtime.flush();
      t.clock.advance(ms);
      await t.runtime.flush();
      tries.push(3 - answers.length);
    }
    expect([tries, t.reported.length, (await t.outcomeOf(id)).output]).toEqual([[1, 1, 2, 2, 3], 2, 5]);
  });

  test("waits out a limit", async () => {
    const t = running(() => ({}), { meta: { ...gated, limits: [{ per: "all", max: 1, windowMs: 60_000 }] } });
    for (const n of [1, 2]) await t.approved(n).then(t.runtime.flush);
    expect(t.runs).toEqual([1]);
    t.clock.advance("1m");
    await t.runtime.flush();
    expect(t.runs).toEqual([1, 2]);
  });

  test("runs no more at once than its concurrency", async () => {
    const finish = deferred();
    const t = hearing({ approvals: { run: { context: () => ({}), concurrency: 2 } }, handler: () => finish.promise });
    for (const n of [1, 2, 3]) await t.approved(n);
    await expect.poll(() => t.runs).toEqual([1, 2]);
    finish.resolve();
    await t.runtime.flush();
    expect(t.runs).toEqual([1, 2, 3]);
  });

  test("leaves a call that is approved inline to its own caller", async () => {
    const t = running(() => ({}), { approvals: { handler: () => ({ status: "approved", approver: manager }) } });
    expect((await t.invoke(5)).output).toBe(5);
    await t.runtime.flush();
    expect(t.outcomes).toMatchObject([{ outcome: { automatic: false } }]);
  });
});

test("flush waits for the hooks and what they set off, and a hook may flush", async () => {
  const done = [];
  const slowly = (name, next) => async (record) => {
    await new Promise((resolve) => setImmediate(resolve));
    await t.runtime.flush();
    await next?.(record.id);
    done.push(name);
  };
  const t = hearing({
    approvals: {
      onRequest: slowly("request", (id) => t.approve(id)),
      onDecision: slowly("decision", (id) => t.resume(id)),
      onOutcome: slowly("outcome"),
    },
  });
  await t.request();
  await t.runtime.flush();
  expect(done).toEqual(["request", "decision", "outcome"]);
});

test("a rejection is told once, and by another runtime if its own is lost while it tells", async () => {
  const coordinator = createInMemoryApprovalCoordinator();
  const told = [];
  const t = hearing({ approvals: { coordinator, onDecision: ({ input }) => told.push(input) } });
  const lost = setUp({ meta: gated, approvals: { coordinator, onDecision: never } });
  await t.reject((await t.request("heard")).id);
  await lost.reject((await lost.request("missed")).id);
  await t.runtime.flush();
  expect(told).toEqual(["heard"]);
  for (const _ of [1, 2]) {
    t.clock.advance("1m");
    await t.runtime.flush();
  }
  expect([told, t.outcomes]).toEqual([["heard", "missed"], []]);
});

describe.each([
  ["onOutcome", async (t) => t.resume(await t.approved())],
  ["onDecision", async (t) => t.reject((await t.request()).id)],
  ["onExpire", (t) => t.request().then(() => t.clock.advance("15m"))],
])("%s that throws", (name, end) => {
  /** How often the hook has been called after each pause. */
  async function triesAfter(failures, pauses) {
    let calls = 0;
    const t = hearing({ approvals: { [name]: () => calls++ < failures && Promise.reject(new Error("down")) } });
    await end(t);
    const tries = [];
    for (const pause of pauses) {
      await t.runtime.flush();
      t.clock.advance(pause);
      await t.runtime.flush();
      tries.push(calls);
    }
    return { ...t, tries };
  }

  test("is called again after a pause, and nothing else is repeated", async () => {
    const t = await triesAfter(2, [999, 1, 1999, 1, "1h"]);
    expect([t.tries, t.reported.length]).toEqual([[1, 2, 2, 3, 3], 2]);
    expect(t.runs).toHaveLength(name === "onOutcome" ? 1 : 0);
    expect(t.audit.ofType("capability.approval_expired")).toHaveLength(name === "onExpire" ? 1 : 0);
  });

  test("every time is given up in the end, which is reported", async () => {
    const t = await triesAfter(Infinity, Array(17).fill("3h"));
    expect([t.tries.at(-1), t.reported.at(-1).message]).toEqual([15, expect.stringContaining("not be called again")]);
  });
});

test("a rejection's comment is in the result", async () => {
  const t = setUp({ meta: gated });
  const { id } = await t.request();
  await t.runtime.approvals.decide(id, { status: "rejected", approver: manager, comment: "Offer $50." });
  expect(toModelError((await t.resume(id)).error).details.comment).toBe("Offer $50.");
});

describe("an input that parses to an instance", () => {
  class Cents {
    #cents;
    constructor(cents) {
      this.#cents = cents;
    }
    read() {
      return this.#cents;
    }
  }
  class WithJson extends Cents {
    toJSON() {
      return this.read();
    }
  }
  class WithText extends Cents {
    toString() {
      return `${this.read()}c`;
    }
  }
  class WithGetter extends Cents {
    get cents() {
      return this.read();
    }
  }
  const parsing = (make) =>
    z.object({ lines: z.array(z.number().transform(make)), id: z.number().default(Math.random) });

  test.each([
    [WithJson, 500],
    [WithText, "500c"],
    [WithGetter, { cents: 500 }],
  ])("is shown, and runs as an instance of that value (%#)", async (Kind, shown) => {
    const t = hearing({ input: parsing((n) => new Kind(n * 100)) });
    const { id, input } = await t.request({ lines: [5] });
    expect(input.lines).toEqual([shown]);
    await t.approve(id);
    await t.resume(id);
    expect([t.runs[0].lines[0] instanceof Kind, t.runs[0].lines[0].read(), t.runs[0].id]).toEqual([
      true,
      500,
      input.id,
    ]);
    // An output's getters may keep a secret, so they are not stored.
    expect(await t.outcomeOf(id)).toMatchObject(Kind === WithGetter ? { outputOmitted: true } : { output: input });
  });

  test.each([[Date], [Array], [Map], [Set], [URL], [RegExp], [Uint8Array]])(
    "keeps its class where that extends %o, with or without an approval",
    async (Base) => {
      class Own extends Base {}
      const made = { Date: 5, URL: "https://example.com/", RegExp: "a", Array: "a", Uint8Array: 2 }[Base.name];
      const input = parsing(() => new Own(made));
      const [direct, t] = [setUp({ input }), setUp({ meta: gated, input })];
      await direct.invoke({ lines: [5] });
      for (const raw of [{ lines: [5] }, { lines: [5], id: 1 }]) {
        const { id } = await t.request(raw);
        await t.approve(id);
        await t.resume(id);
      }
      expect([...direct.runs, ...t.runs].map(({ lines }) => lines[0].constructor)).toEqual([Own, Own, Own]);
    },
  );

  test("is shown without its methods where those are fields", async () => {
    class Price {
      cents = 5;
      double = () => this.cents * 2;
    }
    const t = setUp({ meta: gated, input: parsing(() => new Price()) });
    expect((await t.request({ lines: [5] })).input.lines).toEqual([{ cents: 5 }]);
  });

  test("is refused by name in an actor's attributes", async () => {
    const actor = { ...manager, attributes: { org: new WithText(5) } };
    const { error } = await setUp({ meta: gated }).invoke(1, { actor });
    expect([error.code, error.message]).toEqual([
      "APPROVAL_UNSERIALIZABLE_INPUT",
      expect.stringContaining("actor.attributes"),
    ]);
  });

  test("may be the raw input too, where the schema makes it from its look", async () => {
    const t = setUp({
      meta: gated,
      input: z.object({ amount: z.instanceof(WithJson).or(z.number().transform((n) => new WithJson(n))) }),
    });
    class Row {
      constructor(readonly amount: unknown) {}
    }
    const [small, large] = [await t.request({ amount: new WithJson(5) }), await t.request(new Row(new WithJson(900)))];
    expect([small.input, large.input]).toEqual([{ amount: 5 }, { amount: 900 }]);
    expect((await t.request({ amount: new WithJson(900) })).id).toBe(large.id);
    await t.approve(large.id);
    await t.resume(large.id);
    expect(t.runs.map(({ amount }) => amount instanceof WithJson && amount.read())).toEqual([900]);
  });

  test.each([
    ["a number in its place", z.any()],
    ["a refusal", z.instanceof(WithJson)],
    ["another value", z.instanceof(WithJson).or(z.number().transform((n) => new WithJson(n * 100)))],
  ])("is never requested as a raw input whose look would give %s", async (_, input) => {
    expect(outcome(await setUp({ meta: gated, input }).invoke(new WithJson(5)))).toBe("APPROVAL_UNSERIALIZABLE_INPUT");
  });

  test("reaches redact.approvalInput as an instance", async () => {
    const redact = { approvalInput: ({ lines }) => lines[0].read() };
    const t = setUp({ meta: { ...gated, redact }, input: parsing((n) => new WithText(n)) });
    expect((await t.runtime.approvals.get((await t.request({ lines: [5] })).id)).input).toBe(5);
  });

  test("does not run if the schema now makes another", async () => {
    let rate = 100;
    const t = setUp({ meta: gated, input: parsing((n) => new WithJson(n * rate)) });
    const id = await t.approved({ lines: [5] });
    rate = 1000;
    expect([outcome(await t.resume(id)), t.runs]).toEqual(["APPROVAL_INPUT_MISMATCH", []]);
  });

  test.each([
    ["shows nothing", parsing((n) => new Cents(n))],
    ["is another each time", z.object({ id: z.any().default(() => new WithJson(Math.random())) })],
  ])("is never requested if it %s", async (_, input) => {
    expect(outcome(await setUp({ meta: gated, input }).invoke({ lines: [5] }))).toBe("APPROVAL_UNSERIALIZABLE_INPUT");
  });
});

test("paging goes on after a record that memory has forgotten", async () => {
  const t = setUp({ meta: gated });
  const ids = [];
  for (const n of [1, 2, 3]) ids.push((await t.request(n)).id);
  await t.reject(ids[1]);
  for (let n = 0; n < 1000; n++) await t.reject((await t.request(`later ${n}`)).id);
  const page = async (order) => (await t.runtime.approvals.list({ order, after: ids[1], limit: 1 }))[0].id;
  expect([await t.runtime.approvals.get(ids[1]), await page("oldest"), await page("newest")]).toEqual([
    undefined,
    ids[2],
    ids[0],
  ]);
});

test.each([
  ["the requester", { id: "requester", kind: "user", displayName: "Now" }, ["Now"]],
  ["a service of the application's own", { id: "jobs", kind: "service", displayName: "Jobs" }, [undefined]],
  ["nobody", null, []],
])("a run's context whose actor field is %s", async (_, actor, ranAs) => {
  const names = [];
  const handler = ({ context }) => void names.push(context.agent.actor.displayName);
  const t = setUp({ meta: gated, handler, approvals: { run: { context: () => ({ db: {}, actor }) } } });
  await t.approved();
  await t.runtime.flush();
  await t.runtime.close();
  expect([names, t.reported.length]).toEqual([ranAs, actor ? 0 : 1]);
});

test("an output that can only be iterated is left out, and not kept as {}", async () => {
  const t = setUp({ meta: gated, handler: () => ({ rows: { async *[Symbol.asyncIterator]() {} } }) });
  const id = await t.approved();
  await t.resume(id);
  expect((await t.runtime.approvals.get(id)).outcome).toMatchObject({ status: "completed", outputOmitted: true });
});

test.each([
  ["a method", { id: 1, save() {} }, { id: 1 }],
  ["toJSON", { id: 1, card: "SECRET", toJSON: () => ({ id: 1 }) }, { id: 1 }],
  ["a hidden toJSON", Object.defineProperty({ card: "SECRET" }, "toJSON", { value: () => ({ id: 1 }) }), { id: 1 }],
  ["boxed values", [Object(1), Object("ab")], [1, "ab"]],
  ["a file of no stated type", new Blob(["%PDF-"]), { type: "application/pdf", base64: "JVBERi0=" }],
])("an output with %s is kept as a model would be given it", async (_, output, kept) => {
  const t = setUp({ meta: gated, handler: () => output });
  const id = await t.approved();
  await t.resume(id);
  expect((await t.runtime.approvals.get(id)).outcome.output).toEqual(kept);
});

test("an outcome keeps a file as a tool's result has it, unless it is too large", async () => {
  const handler = ({ input }) => ({ invoice: new File(["a".repeat(input)], "a.pdf", { type: "application/pdf" }) });
  const t = hearing({ handler });
  const [small, large] = [await t.approved(3), await t.approved(2 ** 20)];
  for (const id of [small, large]) await t.resume(id);
  expect((await t.outcomeOf(small)).output).toEqual({
    invoice: { name: "a.pdf", type: "application/pdf", base64: "YWFh" },
  });
  expect(await t.outcomeOf(large)).toMatchObject({ status: "completed", outputOmitted: true });
});
