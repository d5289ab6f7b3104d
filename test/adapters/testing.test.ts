import { ORPCError, os } from "@orpc/server";
import { createCapabilityRegistry, createInMemoryApprovalCoordinator } from "orpc-agent";
import {
  approvalProbe,
  createAgentTestRuntime,
  fakeActor,
  testApprovalCoordinator,
  testClock,
} from "orpc-agent/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { agent, outcome } from "../support/runtime.js";

const base = os.use(({ context, next }) =>
  context.banned ? Promise.reject(new ORPCError("FORBIDDEN")) : next({ context: { via: "middleware" } }),
);
const make = (meta) =>
  base
    .meta(agent({ expose: { test: true }, ...meta }))
    .input(z.coerce.number().optional())
    .handler(({ context }) => context);
const registry = createCapabilityRegistry({
  open: make(),
  gated: make({ approval: { required: true } }),
  twice: make({ approval: { required: true, minApprovers: 2 } }),
  modelOnly: make({ expose: { aiSdk: true } }),
});

test("it calls on the test surface as a fake actor, unless a call says otherwise", async () => {
  const t = createAgentTestRuntime({ registry, context: { tenant: "a" } });
  expect((await t.invoke("open")).output).toMatchObject({
    tenant: "a",
    agent: { surface: "test", actor: fakeActor() },
  });
  expect(outcome(await t.invoke("modelOnly"))).toBe("CAPABILITY_NOT_FOUND");
  const other = await t.invoke("modelOnly", 1, {
    surface: "aiSdk",
    actor: fakeActor({ id: "other" }),
    context: { tenant: "b" },
  });
  expect(other.output).toMatchObject({ tenant: "b", agent: { actor: { id: "other" } } });
  expect((await t.describe()).map(({ id }) => id)).toEqual(["open", "gated", "twice"]);
  expect(t.audit.ofType("capability.completed")).toHaveLength(2);
  t.audit.clear();
  expect(t.audit.events()).toEqual([]);
});

test("the probe approves and rejects through the real checks, and the clock drives expiry", async () => {
  const t = createAgentTestRuntime({ registry, approvals: approvalProbe(), clock: testClock("2030-01-01T00:00:00Z") });
  for (const input of [1, 2, 3]) await t.invoke("gated", input);
  const [first, second, third] = await t.approvals.pending();
  await expect(t.approvals.approve(first.id, fakeActor())).rejects.toMatchObject({ code: "APPROVAL_SELF_APPROVAL" });
  await t.approvals.approve(first.id);
  await t.approvals.reject(second.id);
  expect([outcome(await t.resume(first.id)), outcome(await t.resume(second.id))]).toEqual([
    "completed",
    "APPROVAL_REJECTED",
  ]);
  t.clock.advance("16m");
  expect([t.clock.now(), outcome(await t.resume(third.id))]).toEqual([
    new Date("2030-01-01T00:16:00Z"),
    "APPROVAL_EXPIRED",
  ]);
  expect(() => t.clock.advance("16")).toThrow("with a unit");
});

test.each([
  ["auto-approve", "completed"],
  ["auto-reject", "APPROVAL_REJECTED"],
])("%s decides at once", async (approvals, expected) => {
  const t = createAgentTestRuntime({ registry, approvals });
  expect([outcome(await t.invoke("gated")), outcome(await t.invoke("twice"))]).toEqual([expected, expected]);
});

test("an override replaces the handler, and keeps the middleware and the schema", async () => {
  const t = createAgentTestRuntime({ registry, overrides: { open: ({ input, context }) => [input, context.via] } });
  expect((await t.invoke("open", "5")).output).toEqual([5, "middleware"]);
  expect(outcome(await t.invoke("open", 1, { context: { banned: true } }))).toBe("FORBIDDEN");
  expect(() => createAgentTestRuntime({ registry, overrides: { opne: () => 1 } })).toThrow('did you mean "open"');
  expect(() => createAgentTestRuntime({ registry, approvals: "autoapprove" })).toThrow('did you mean "auto-approve"');
});

test("the contract suite catches a coordinator that is not atomic", async () => {
  const real = createInMemoryApprovalCoordinator();
  async function consume(id, now) {
    const before = await real.get(id, now);
    const change = await real.consume(id, now);
    return change && { ...change, changed: before.status === "approved" };
  }
  const cases = [];
  testApprovalCoordinator(
    (name, run) => cases.push([name, run]),
    () => ({ ...real, consume }),
  );
  const failed = [];
  for (const [name, run] of cases) await run().catch(() => failed.push(name));
  expect(failed).toEqual([
    "coordinator consumes only what is approved, and only once",
    "coordinator lets either a cancel or a consume win, never both",
  ]);
});
