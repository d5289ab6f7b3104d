import { createHash } from "node:crypto";
import { inspect } from "node:util";
import { ORPCError, os } from "@orpc/server";
import {
  allow,
  CapabilityError,
  createAgentRuntime,
  createCapabilityRegistry,
  createInMemoryApprovalCoordinator,
  definePolicy,
  deny,
  hide,
  requireApproval,
  SURFACES,
  toModelError,
} from "orpc-agent";
import { capturedAudit } from "orpc-agent/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agent, deferred, gated, manager, never, outcome, problemsOf, requester, setUp } from "../support/runtime.js";

const GENERIC = { code: "INTERNAL_ERROR", message: "The operation failed.", retryable: false };
const atDiscovery = (evaluate) => definePolicy("discovery", evaluate, { phases: ["discovery"] });

describe("1. Nothing is reachable on a surface unless it is exposed there", () => {
  test.each(SURFACES)("exposed on %s alone", async (exposed) => {
    const t = setUp({ meta: { expose: { mcp: false, [exposed]: true } } });
    for (const surface of SURFACES) {
      expect(outcome(await t.invoke(1, { surface }))).toBe(surface === exposed ? "completed" : "CAPABILITY_NOT_FOUND");
      expect(await t.runtime.describe(surface, t.caller)).toHaveLength(surface === exposed ? 1 : 0);
    }
    expect(t.runs).toEqual([1]);
  });

  test("a procedure with no meta.agent, and the names of Object's own members", async () => {
    const runtime = createAgentRuntime({ registry: createCapabilityRegistry({ plain: os.handler(() => 1) }) });
    for (const id of ["plain", "constructor", "__proto__", "toString"]) {
      expect(outcome(await runtime.invoke(id, {}, { actor: requester, context: {} }))).toBe("CAPABILITY_NOT_FOUND");
    }
  });
});

describe("2. Every call is checked in full, whatever was listed earlier", () => {
  test("a listed capability is refused once a policy changes its mind", async () => {
    let decide = allow;
    const t = setUp({ policies: [atDiscovery(() => decide())] });
    expect(await t.runtime.describe("direct", t.caller)).toHaveLength(1);
    decide = hide;
    expect(outcome(await t.invoke())).toBe("CAPABILITY_NOT_FOUND");
  });

  test("the application's middleware still has the last word", async () => {
    const t = setUp({
      base: os.use(() => Promise.reject(new ORPCError("FORBIDDEN"))),
      policies: [definePolicy("yes", allow)],
    });
    expect(outcome(await t.invoke())).toBe("FORBIDDEN");
    expect(t.runs).toEqual([]);
  });
});

describe("3. The actor comes from the application's authentication", () => {
  test("neither the input nor the context can name another", async () => {
    const t = setUp({ handler: ({ context }) => context.agent.actor });
    const result = await t.invoke({ actor: manager }, { context: { agent: { actor: manager } } });
    expect(result.output).toEqual(requester);
  });

  test.each([
    undefined,
    null,
    "requester",
    {},
    { id: "", kind: "user" },
    { id: 1, kind: "user" },
    { id: "a", kind: "admin" },
  ])("%j is not an actor", async (actor) => {
    const t = setUp();
    expect(outcome(await t.invoke(1, { actor }))).toBe("UNAUTHENTICATED");
    await expect(t.runtime.describe("direct", { actor, context: {} })).rejects.toMatchObject({
      code: "UNAUTHENTICATED",
    });
    expect(t.types()).toEqual(["requested", "failed"]);
  });
});

describe("4. Nobody approves their own request, and no model surface can decide one", () => {
  test("the requester is refused, under any kind, and someone else can still approve", async () => {
    const t = setUp({ meta: gated });
    const { id } = await t.request();
    for (const approver of [requester, { ...requester, kind: "service" }]) {
      await expect(t.approve(id, approver)).rejects.toMatchObject({ code: "APPROVAL_SELF_APPROVAL" });
    }
    expect(await t.statusOf(id)).toBe("pending");
    expect(t.audit.ofType("capability.decision_refused")).toHaveLength(2);
    await t.approve(id);
    expect(outcome(await t.resume(id))).toBe("completed");
  });

  test("unless rejectSelfApproval is false, and then only for a runtime that says so", async () => {
    const coordinator = createInMemoryApprovalCoordinator();
    const lax = setUp({ meta: gated, approvals: { coordinator, rejectSelfApproval: false } });
    const { id } = await lax.request();
    await lax.approve(id, requester);
    expect(outcome(await setUp({ meta: gated, approvals: { coordinator } }).resume(id))).toBe("APPROVAL_SELF_APPROVAL");
    expect(outcome(await lax.resume(id))).toBe("completed");
  });

  test("an 'approve' tool cannot vote as the actor of a model's call", async () => {
    const t = setUp({ meta: gated });
    const { id } = await t.request();
    const tool = setUp({ handler: ({ context }) => t.approve(id, context.agent.actor) });
    expect(outcome(await tool.invoke(1, { actor: manager, surface: "aiSdk" }))).toBe("FORBIDDEN");
    expect(await t.statusOf(id)).toBe("pending");
    expect(outcome(await tool.invoke(1, { actor: manager, surface: "direct" }))).toBe("completed");
  });
});

describe("5. An approval covers one capability, actor and exact input, and runs at most once", () => {
  test("it does not open the gate for a new call", async () => {
    const t = setUp({ meta: gated });
    const id = await t.approved({ amount: 5 });
    const others = [
      await t.request({ amount: 6 }),
      await t.request({ amount: 5 }, { actor: manager }),
      await t.request({ amount: 5 }, { surface: "aiSdk" }),
    ];
    expect(others.map(({ status }) => status)).toEqual(["pending", "pending", "pending"]);
    expect(outcome(await t.resume(id))).toBe("completed");
    expect(outcome(await t.resume(id))).toBe("APPROVAL_CONSUMED");
    expect(t.runs).toEqual([{ amount: 5 }]);
  });

  test.each([
    ["input", "[9]"],
    ["rawInput", "[9]"],
    ["actor", { id: "other", kind: "user" }],
    ["surface", "aiSdk"],
    ["inputHash", "0"],
    ["minApprovers", 0],
    ["decisions", []],
  ])("a stored request whose %s was altered does not run", async (field, value) => {
    const real = createInMemoryApprovalCoordinator();
    const get = async (...call) => ({ ...(await real.get(...call)), [field]: value });
    const id = await setUp({ meta: gated, approvals: { coordinator: real } }).approved(5);
    const t = setUp({ meta: gated, approvals: { coordinator: { ...real, get } } });
    expect(outcome(await t.resume(id))).toBe("APPROVAL_INPUT_MISMATCH");
    expect(t.runs).toEqual([]);
  });
});

describe("6. The value that policies and approvers saw is the value that runs", () => {
  test("the caller cannot change it once the call has begun", async () => {
    const slow = definePolicy("slow", async () => allow(), { phases: ["discovery", "invocation"] });
    const t = setUp({ input: z.any(), policies: [slow] });
    const input = { nested: { amount: 5 }, at: new Date(0), bytes: Buffer.from([1]), ids: new Set([1]) };
    const running = t.invoke(input);
    input.nested.amount = 5000;
    input.at.setTime(1);
    input.bytes[0] = 2;
    input.ids.add(2);
    await running;
    expect(t.runs).toEqual([{ nested: { amount: 5 }, at: new Date(0), bytes: Buffer.from([1]), ids: new Set([1]) }]);
  });

  test("an approver cannot change it through the record", async () => {
    const t = setUp({ meta: gated });
    const record = await t.request({ amount: 5 });
    record.input.amount = 6;
    (await t.approve(record.id)).input.amount = 7;
    expect((await t.resume(record.id)).output).toEqual({ amount: 5 });
  });

  test.each([
    ["names its input", (options, input) => options.next(Object.assign(input, { amount: 9 }) && {})],
    ["takes rest arguments", (options, ...rest) => options.next(Object.assign(rest[0], { amount: 9 }) && {})],
    ["deletes a key", (options, input) => options.next(delete input.amount && {})],
  ])("middleware that %s and alters it before validation fails the call", async (_, middleware) => {
    const t = setUp({ base: os.use(middleware), input: z.object({ amount: z.number() }) });
    expect(toModelError((await t.invoke({ amount: 5 })).error)).toEqual(GENERIC);
    expect(t.runs).toEqual([]);
  });

  test("what one attempt does to its input does not reach the next", async () => {
    const seen = [];
    const handler = ({ input }) => {
      seen.push(input.items.pop());
      throw new Error("again");
    };
    await setUp({
      meta: { idempotent: true, retry: { maxAttempts: 1, backoffMs: 0, retryOn: () => true } },
      handler,
    }).invoke({ items: [1, 2] });
    expect(seen).toEqual([2, 2]);
  });
});

describe("7. Doubt denies", () => {
  const throws = () => {
    throw new Error("secret");
  };
  test.each([
    ["throws", throws],
    ["rejects", async () => throws()],
    ["stalls", never],
    ["returns nothing", () => {}],
    ["returns true", () => true],
    ["returns allow itself", () => allow],
    ["misspells a demand", () => requireApproval({ reason: "x", minApprover: 2 })],
    ["demands no approvers", () => requireApproval({ reason: "x", minApprovers: 0 })],
  ])("a policy that %s", async (_, evaluate) => {
    for (const phase of ["discovery", "invocation", "execution"]) {
      const t = setUp({
        policies: [definePolicy("doubt", evaluate, { phases: [phase] })],
        defaults: { policyTimeoutMs: 10 },
      });
      const { error } = await t.invoke();
      expect(error.code).toBe("POLICY_FAILED");
      expect(toModelError(error)).toEqual(GENERIC);
      expect(t.audit.ofType("capability.denied")[0].data.reason).toBe("policy-failed");
      expect(await t.runtime.describe("direct", t.caller)).toHaveLength(phase === "discovery" ? 0 : 1);
      expect(t.runs).toEqual([]);
    }
  });

  test.each([throws, async () => throws(), never])("a store that is down (%#)", async (down) => {
    const coordinator = { ...createInMemoryApprovalCoordinator(), create: down };
    for (const options of [
      { meta: gated, approvals: { coordinator } },
      { meta: { limits: [{ per: "all", max: 1, windowMs: 1 }] }, limits: { charge: down } },
    ]) {
      const t = setUp({ ...options, defaults: { timeoutMs: 10 } });
      expect((await t.invoke()).error).toMatchObject({ code: "STORE_UNAVAILABLE", retryable: true });
      expect(t.runs).toEqual([]);
    }
  });

  test("a misspelt option, at start-up or on a call", async () => {
    expect(problemsOf(() => setUp({ polices: [] }))).toEqual(['polices is unknown; did you mean "policies"?']);
    const t = setUp({ meta: { ...gated, expose: { direct: true } } });
    expect((await t.invoke(1, { surfce: "mcp" })).error.message).toContain('did you mean "surface"');
    expect((await t.invoke(1, { surface: "MCP" })).error.message).toContain('did you mean "mcp"');
    const id = await t.approved();
    expect((await t.resume(id, { expectActor: manager })).error.message).toContain('did you mean "expectedActor"');
    expect(t.runs).toEqual([]);
  });
});

describe("8. Unknown, unexposed and hidden capabilities look the same from outside", () => {
  test("to the byte, even with bad input, while audit has the true reason", async () => {
    const make = (meta) =>
      os
        .meta(agent(meta))
        .input(z.number())
        .handler(() => 1);
    const router = {
      unexposed: make({ expose: {} }),
      hidden: make({ policies: [atDiscovery(hide)] }),
      denied: make({ policies: [atDiscovery(() => deny("NO", "No."))] }),
    };
    const audit = capturedAudit();
    const runtime = createAgentRuntime({
      registry: createCapabilityRegistry(router),
      audit,
      defaults: { maxInputBytes: 50 },
    });
    const views = new Set();
    for (const input of ["not a number", "x".repeat(100)]) {
      for (const id of ["unknown", "unexposed", "hidden", "denied"]) {
        const { executionId, ...result } = await runtime.invoke(id, input, { actor: requester, context: {} });
        views.add(inspect(result, { showHidden: true }) + JSON.stringify(toModelError(result.error)));
      }
    }
    expect(views.size).toBe(1);
    expect(
      audit
        .ofType("capability.denied")
        .slice(0, 4)
        .map(({ data }) => data.reason),
    ).toEqual(["unknown", "not-exposed", "hidden", "hidden"]);
  });
});

describe("9. Internal messages, causes and stacks never reach a model", () => {
  const secret = "postgres://app:hunter2@db/shop";
  const declaring = os.errors({
    INTERNAL_SERVER_ERROR: {},
    BAD_GATEWAY: {},
    DOWN: { status: 503, message: "Try later." },
    SOLD_OUT: { data: z.object({ left: z.number() }) },
    CONFLICT: {},
  });
  const seenByModel = async (thrown) =>
    toModelError((await setUp({ base: declaring, handler: () => Promise.reject(thrown) }).invoke()).error);

  test.each([
    new Error(secret),
    secret,
    undefined,
    { code: "FORBIDDEN", status: 403, message: secret },
    new ORPCError("INTERNAL_SERVER_ERROR", { message: secret }),
    new ORPCError("SERVICE_UNAVAILABLE", { message: secret }),
    new ORPCError("UNDECLARED", { message: secret, defined: true }),
    new CapabilityError({ code: "EXECUTION_FAILED", publicMessage: secret, details: { secret } }),
  ])("a fault is only the generic failure (%#)", async (thrown) => {
    expect(await seenByModel(thrown)).toEqual(GENERIC);
  });

  test("a declared or 4xx error keeps its code, and only declared data", async () => {
    const told = (message, details) => ({ code: "EXECUTION_FAILED", message, retryable: false, details });
    expect(
      await seenByModel(new ORPCError("NOT_FOUND", { message: "No order.", data: secret, cause: secret })),
    ).toEqual(told("No order.", { code: "NOT_FOUND" }));
    expect(await seenByModel(new ORPCError("CONFLICT", { data: secret }))).toEqual(
      told("Conflict", { code: "CONFLICT" }),
    );
    expect(await seenByModel(new ORPCError("SOLD_OUT", { message: "Two left.", data: { left: 2, secret } }))).toEqual(
      told("Two left.", { code: "SOLD_OUT", data: { left: 2 } }),
    );
  });

  test("a declared 500-class error has only its declared message", async () => {
    expect((await seenByModel(new ORPCError("DOWN", { status: 503, message: secret }))).message).toBe("Try later.");
    expect((await seenByModel(new ORPCError("BAD_GATEWAY", { message: secret }))).message).toBe("Bad Gateway");
  });

  test("an invalid output, a failing redaction and a schema that throws", async () => {
    const throws = () => {
      throw new Error(secret);
    };
    for (const [options, code] of [
      [{ output: z.number() }, "OUTPUT_INVALID"],
      [{ meta: { redact: { output: throws } } }, "INTERNAL_ERROR"],
      [{ input: z.string().transform(async () => throws()) }, "INTERNAL_ERROR"],
    ]) {
      const { error } = await setUp(options).invoke(secret);
      expect([error.code, toModelError(error)]).toEqual([code, GENERIC]);
    }
  });
});

describe("10. Audit events hold no payloads, nor anything a payload can be guessed from", () => {
  test("not through inputs, outputs, errors, reasons or comments", async () => {
    const policies = [
      definePolicy("quoting", ({ input }) =>
        input === "deny-SECRET" ? deny("NO", input) : requireApproval({ reason: input }),
      ),
    ];
    const handler = ({ input }) =>
      input === "throw-SECRET" ? Promise.reject(new ORPCError("CONFLICT", { message: input })) : input;
    const t = setUp({ input: z.string(), policies, handler });
    await t.invoke("deny-SECRET");
    await t.invoke({ SECRET: 1 });
    for (const input of ["ok-SECRET", "throw-SECRET"]) {
      const { id } = await t.request(input, { idempotencyKey: input });
      await t.runtime.approvals.decide(id, { status: "approved", approver: manager, comment: input });
      await t.resume(id);
    }
    expect(new Set(t.types())).toEqual(
      new Set(["requested", "denied", "failed", "approval_requested", "approved", "started", "completed"]),
    );
    expect(inspect(t.audit.events(), { depth: null })).not.toContain("SECRET");
  });

  test("a four-digit PIN cannot be found by hashing guesses, even through another runtime", async () => {
    const victim = setUp({ meta: gated });
    const record = await victim.request({ pin: "4821" });
    const guesser = setUp();
    const guesses = new Set();
    for (let number = 0; number < 10_000; number++) {
      const guess = { pin: String(number).padStart(4, "0") };
      await guesser.invoke(guess);
      guesses.add(createHash("sha256").update(JSON.stringify(guess)).digest("hex"));
    }
    for (const { inputHash } of guesser.audit.events()) guesses.add(inputHash);
    expect(guesses.size).toBe(20_000);
    expect(victim.audit.events().map(({ inputHash }) => inputHash)).toEqual([record.inputHash, record.inputHash]);
    expect(guesses.has(record.inputHash)).toBe(false);
  });
});

describe("11. A write is retried only when declared idempotent", () => {
  const retry = { maxAttempts: 2, backoffMs: 1 };
  const flaky = () => Promise.reject(new CapabilityError({ code: "EXECUTION_FAILED", retryable: true }));

  test.each(["write", "destructive", "external"])("%s", async (sideEffect) => {
    expect(problemsOf(() => setUp({ meta: { sideEffect, retry } }))[0]).toContain("idempotent: true");
    const once = setUp({ meta: { sideEffect }, handler: flaky });
    const thrice = setUp({ meta: { sideEffect, retry, idempotent: true }, handler: flaky });
    await Promise.all([once.invoke(), thrice.invoke()]);
    expect([once.runs.length, thrice.runs.length]).toEqual([1, 3]);
  });

  test.each(["none", "read"])("%s needs no such declaration", async (sideEffect) => {
    const t = setUp({ meta: { sideEffect, retry }, handler: flaky });
    await t.invoke();
    expect(t.runs).toHaveLength(3);
  });
});

describe("12. Every call is bounded in time and ends in exactly one result", () => {
  const stalls = {
    validation: [{ input: z.any().refine(never) }, "TIMEOUT"],
    policy: [{ policies: [definePolicy("stalls", never)] }, "POLICY_FAILED"],
    "inline approval": [{ meta: gated, approvals: { handler: never } }, "APPROVAL_EXPIRED"],
    "strict audit": [{ audit: { sinks: [never], strict: true } }, "AUDIT_UNAVAILABLE"],
    middleware: [{ base: os.use(never) }, "TIMEOUT"],
    handler: [{ handler: never }, "TIMEOUT"],
    "output validation": [{ output: z.any().refine(never) }, "TIMEOUT"],
    redaction: [{ meta: { redact: { output: never } } }, "TIMEOUT"],
    "back-off": [
      {
        meta: { idempotent: true, retry: { maxAttempts: 1, backoffMs: 2 ** 30, retryOn: () => true } },
        handler: () => Promise.reject(),
      },
      "TIMEOUT",
    ],
  };

  test.each(Object.entries(stalls))("a stall in %s times out, or is cancelled", async (_, [options, code]) => {
    const defaults = { timeoutMs: 15, policyTimeoutMs: 15, approvalExpiresInMs: 15 };
    expect(outcome(await setUp({ ...options, defaults }).invoke(1))).toBe(code);
    const cancelled = await setUp(options).invoke(1, { signal: AbortSignal.timeout(15) });
    expect([cancelled.status, cancelled.error.code]).toEqual(["cancelled", "CANCELLED"]);
  });

  test("a write that commits after its timeout has an unknown outcome, and audit records the late result", async () => {
    const commit = deferred();
    const t = setUp({ meta: { timeoutMs: 10 }, handler: () => commit.promise });
    const { error } = await t.invoke();
    expect(toModelError(error)).toMatchObject({
      code: "TIMEOUT",
      retryable: false,
      details: { outcome: "unknown" },
      message: expect.stringContaining("outcome is unknown"),
    });
    commit.resolve();
    await expect.poll(t.types).toEqual(["requested", "started", "failed", "settled_late"]);
    expect(
      t.audit
        .events()
        .slice(2)
        .map(({ data }) => data),
    ).toMatchObject([{ executedBeforeFailure: true }, { outcome: "completed" }]);
  });

  test("middleware that wakes after the timeout does not start the handler", async () => {
    const [wake, done] = [deferred(), deferred()];
    const t = setUp({
      meta: { timeoutMs: 10 },
      base: os.use(({ next }) => wake.promise.then(() => next()).finally(done.resolve)),
    });
    expect((await t.invoke()).error).toMatchObject({ code: "TIMEOUT", retryable: true });
    wake.resolve();
    await done.promise;
    expect(t.runs).toEqual([]);
  });

  test("10,000 calls in flight on one signal all finish, with no warning", async () => {
    const warnings = [];
    const onWarning = (warning) => warnings.push(warning);
    process.on("warning", onWarning);
    const gate = deferred();
    const t = setUp({
      policies: [definePolicy("async", async () => allow())],
      handler: ({ input }) => gate.promise.then(() => input),
    });
    const { signal } = new AbortController();
    const calls = Array.from({ length: 10_000 }, (_, index) => t.invoke(index, { signal }));
    await expect.poll(() => t.runs.length, { timeout: 20_000 }).toBe(10_000);
    gate.resolve();
    expect((await Promise.all(calls)).every(({ output }, index) => output === index)).toBe(true);
    expect(t.audit.ofType("capability.completed")).toHaveLength(10_000);
    process.off("warning", onWarning);
    expect(warnings).toEqual([]);
  });
});
