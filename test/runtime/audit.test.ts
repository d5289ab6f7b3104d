import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { allow, definePolicy } from "orpc-agent";
import { capturedAudit } from "orpc-agent/testing";
import { expect, test } from "vitest";
import { root } from "../support/docs.js";
import { deferred, gated, never, outcome, requester, setUp } from "../support/runtime.js";

test("a call leaves requested, started and completed, with one subject", async () => {
  const t = setUp();
  const { executionId } = await t.invoke(1, {
    correlationId: "run",
    actor: { ...requester, displayName: "R", attributes: { a: 1 } },
  });
  const subject = {
    timestamp: t.clock.now(),
    surface: "direct",
    actor: requester,
    executionId,
    capabilityId: "op",
    correlationId: "run",
    inputHash: expect.stringMatching(/^[0-9a-f]{64}$/),
  };
  expect(t.audit.events()).toEqual([
    { ...subject, type: "capability.requested", data: {} },
    { ...subject, type: "capability.started", data: { sideEffect: "write", risk: "low", policyDecisions: [] } },
    { ...subject, type: "capability.completed", data: { durationMs: expect.any(Number), attempts: 1 } },
  ]);
});

test("an approval's events share the correlation id and the input hash", async () => {
  const t = setUp({ meta: gated });
  await t.resume(await t.approved(1, { correlationId: "run" }));
  expect(t.types()).toEqual(["requested", "approval_requested", "approved", "requested", "started", "completed"]);
  expect(new Set(t.audit.events().map(({ correlationId, inputHash }) => correlationId + inputHash)).size).toBe(1);
  expect(t.audit.ofType("capability.approved")[0].data.approver).toEqual({ id: "manager", kind: "user" });
});

test("an id that names nothing is cut short", async () => {
  const t = setUp();
  await t.runtime.invoke("x".repeat(100_000), 1, t.caller);
  expect(t.audit.events()[0].capabilityId).toHaveLength(128);
});

async function hashOf(input, hashKey = "shared") {
  const sink = capturedAudit();
  await setUp({ audit: { sinks: [sink], hashKey } }).invoke(input);
  return sink.events()[0].inputHash;
}

test("with a shared key, hashes agree between runtimes, whatever the order of keys", async () => {
  for (const text of ["short", "long ".repeat(10_000)]) {
    expect(
      await hashOf([
        { a: 1, text },
        { text, a: 2 },
      ]),
    ).toBe(
      await hashOf([
        { text, a: 1 },
        { text, a: 2 },
      ]),
    );
    expect(await hashOf(text)).not.toBe(await hashOf(text, "other"));
  }
});

test("different values have different hashes", async () => {
  const long = "x".repeat(20_000);
  const values = [
    undefined,
    null,
    "null",
    0,
    -0,
    "0",
    0n,
    Number.NaN,
    true,
    "true",
    [],
    {},
    [[]],
    [undefined],
    { a: undefined },
    ["a", "b"],
    ["ab"],
    { a: "b" },
    { ab: "" },
    new Date(0),
    new Date(1),
    new Set([1]),
    [1],
    new Map([[1, 2]]),
    [[1, 2]],
    new Uint8Array([1]),
    new Int8Array([1]),
    "\ud800",
    "\ufffd",
    "Ā",
    "\0",
    `${long}\ud800`,
    `${long}\ufffd`,
    `${long}a`,
    `a${long}`,
    [{ a: 1 }, { b: 1 }],
    [{ a: 1 }, { a: 1 }],
  ];
  expect(new Set(await Promise.all(values.map((value) => hashOf(value)))).size).toBe(values.length);
  const reversed = (value) =>
    Array.isArray(value)
      ? value.map(reversed)
      : value && typeof value === "object"
        ? Object.fromEntries(
            Object.entries(value)
              .reverse()
              .map(([key, field]) => [key, reversed(field)]),
          )
        : value;
  await fc.assert(
    fc.asyncProperty(fc.jsonValue(), async (value) => (await hashOf(reversed(value))) === (await hashOf(value))),
    { seed: 1 },
  );
});

test("a failing sink fails no call, starves no other sink, and is reported", async () => {
  const good = capturedAudit();
  const heard = [];
  const sinks = [() => JSON.parse("{"), () => Promise.reject(new Error("down")), good];
  const t = setUp({ audit: { sinks, onSinkError: (error, event) => heard.push([error.name, event.type]) } });
  expect(outcome(await t.invoke())).toBe("completed");
  await t.runtime.flush();
  expect([good.events().length, heard.length, heard[0], t.reported]).toEqual([
    3,
    6,
    ["SyntaxError", "capability.requested"],
    [],
  ]);

  const unheard = setUp({ audit: { sinks, onSinkError: () => Promise.reject(new Error("also down")) } });
  await unheard.invoke();
  await unheard.runtime.flush();
  expect(unheard.reported.map(({ message }) => message)).toEqual([
    ...Array(2).fill("An audit sink failed on capability.requested"),
    ...Array(2).fill("An audit sink failed on 2 more events"),
  ]);
});

test("a call does not wait for a sink, and flush does", async () => {
  expect(outcome(await setUp({ audit: never }).invoke())).toBe("completed");
  const stored = [];
  const t = setUp({ audit: (event) => new Promise((resolve) => setTimeout(() => resolve(stored.push(event)), 10)) });
  await t.invoke();
  await t.runtime.flush();
  expect(stored).toHaveLength(3);
});

test("in strict mode the handler waits for capability.started, and never runs without it", async () => {
  const writes = [];
  const sink = ({ type }) => type === "capability.started" && writes[writes.push(deferred()) - 1].promise;
  const t = setUp({ audit: { sinks: [sink], strict: true } });
  const calls = [t.invoke(1), t.invoke(2)];
  await expect.poll(() => writes.length).toBe(2);
  expect(t.runs).toEqual([]);
  writes[0].reject(new Error("disk full"));
  writes[1].resolve();
  expect((await calls[0]).error).toMatchObject({ code: "AUDIT_UNAVAILABLE", retryable: true });
  await calls[1];
  expect(t.runs).toEqual([2]);
});

test("a process that ends by itself loses no event, is not kept alive, and hears of a failing sink", () => {
  const program = `
    import { os } from "@orpc/server";
    import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
    console.error = (message) => console.log(message);
    const limits = [{ per: "all", max: 1, windowMs: 86_400_000 }];
    const op = os.meta({ agent: { description: "x", expose: { direct: true }, sideEffect: "read", risk: "low", timeoutMs: 2 ** 30, limits } }).handler(() => 1);
    const slow = (event) => new Promise((done) => setTimeout(() => done(console.log(event.type)), 20));
    const broken = ({ type }) => type === "capability.started" && Promise.reject(new Error("down"));
    createAgentRuntime({ registry: createCapabilityRegistry({ op }), audit: [slow, broken] }).invoke("op", 1, { actor: { id: "a", kind: "user" }, context: {} });`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", program], {
    cwd: root,
    encoding: "utf8",
    timeout: 30_000,
  });
  expect(printed).toBe(
    "orpc-agent: An audit sink failed on capability.started:\ncapability.requested\ncapability.started\ncapability.completed\n",
  );
});

test("the code of an allowance is recorded", async () => {
  const t = setUp({ policies: [definePolicy("owner", () => allow("OWN_ORDER"))] });
  await t.invoke();
  const [decision] = t.audit.ofType("capability.started")[0].data.policyDecisions;
  expect(decision).toEqual({ policy: "owner", phase: "invocation", decision: "allow", code: "OWN_ORDER" });
});
