import { ORPCError, os } from "@orpc/server";
import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, deny, requireApproval } from "orpc-agent";
import { toAISDKTools } from "orpc-agent/ai-sdk";
import { describe, expect, test } from "vitest";
import { agent, deferred, gated, isOrpc2, manager, outcome, requester, setUp } from "../support/runtime.js";

const inTenant = (actor, tenant, attributes) => ({ ...actor, tenant, ...(attributes && { attributes }) });
const inWorkspace = (workspace) => ({ ...requester, attributes: { workspace } });
const adminsOnly = definePolicy("admins", ({ actor }) => (actor.attributes?.role === "admin" ? allow() : deny()));

describe("sharing a request", () => {
  test("takes the same whole actor and correlation id", async () => {
    const t = setUp({ meta: gated });
    const callers = [
      {},
      { correlationId: "a" },
      { correlationId: "b" },
      { actor: inWorkspace("a") },
      { actor: inWorkspace("b") },
      { actor: inWorkspace({ ids: [1n] }) },
      { actor: inTenant(requester, "a") },
      { actor: inTenant(requester, "b") },
      { actor: { ...requester, displayName: "a" } },
    ];
    const ask = () => Promise.all(callers.map(async (call) => (await t.request(1, call)).id));
    const ids = await ask();
    expect(new Set(ids).size).toBe(callers.length);
    expect(await ask()).toEqual(ids);
    const withOrder = (attributes) => t.request(1, { actor: { ...requester, attributes } });
    expect((await withOrder({ a: 1, b: 2 })).id).toBe((await withOrder({ b: 2, a: 1 })).id);
  });

  test.each([
    ["attributes", inWorkspace("a"), inWorkspace("b")],
    ["having attributes at all", inWorkspace("a"), requester],
    ["tenant", inTenant(requester, "a"), inTenant(requester, "b")],
    ["having a tenant at all", inTenant(requester, "a"), requester],
  ])("what is approved in one workspace never runs in another, told apart by %s", async (_, here, there) => {
    const t = setUp({ meta: gated, handler: ({ context }) => context.workspace });
    const callAs = async (actor, name, input) => {
      const context = { workspace: actor === here ? "here" : "there" };
      const tools = await toAISDKTools(t.runtime, { actor, context, approvals: { resumeTool: true } });
      return tools[name].execute(input, { toolCallId: "call", messages: [] });
    };
    const { approvalId } = await callAs(here, "op", {});
    await t.approve(approvalId);
    expect((await callAs(there, "op", {})).approvalId).not.toBe(approvalId);
    expect((await callAs(there, "approvals_resume", { approvalId })).error.code).toBe("APPROVAL_NOT_FOUND");
    expect((await callAs(here, "approvals_resume", { approvalId })).data).toBe("here");
    expect((await callAs(there, "approvals_resume", { approvalId })).error.code).toBe("APPROVAL_NOT_FOUND");
  });

  test.each([null, "", " ", 7, {}])("the tenant %j is refused, never dropped", async (tenant) => {
    const t = setUp({ meta: gated });
    expect(outcome(await t.invoke(1, { actor: inTenant(requester, tenant) }))).toBe("UNAUTHENTICATED");
    const { id } = await t.request();
    await expect(t.approve(id, inTenant(manager, tenant))).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  });
});

describe("resuming", () => {
  test.each(["actor", "expectedActor"])("policies judge the %s as they now stand", async (option) => {
    const t = setUp({ meta: gated, policies: [adminsOnly], handler: ({ context }) => context.agent.actor });
    const id = await t.approved(1, { actor: inTenant(requester, "a", { role: "admin" }) });
    expect(outcome(await t.resume(id, { [option]: inTenant(requester, "a", { role: "guest" }) }))).toBe(
      "POLICY_DENIED",
    );
    const restored = inTenant(requester, "a", { role: "admin", since: 2 });
    expect((await t.resume(id, { [option]: restored })).output).toEqual(restored);
  });

  test("other attributes with no tenant are refused, the approval stays usable, and onError says why", async () => {
    const t = setUp({ meta: gated, policies: [adminsOnly] });
    const id = await t.approved(1, { actor: { ...requester, attributes: { role: "admin" } } });
    const demoted = { ...requester, attributes: { role: "guest" } };
    expect(outcome(await t.resume(id, { expectedActor: demoted }))).toBe("APPROVAL_NOT_FOUND");
    expect(t.reported.map(({ message }) => message)).toEqual([
      expect.stringMatching(/attributes differ.*actor\.tenant/),
    ]);
    expect(outcome(await t.resume(id, { expectedActor: requester }))).toBe("completed");
  });

  test("a stronger demand on a changed actor replaces the approval", async () => {
    const byRole = definePolicy("p", ({ actor }) =>
      requireApproval({ reason: "x", approvalType: actor.attributes.role }),
    );
    const t = setUp({ policies: [byRole] });
    const before = { actor: inTenant(requester, "a", { role: "senior" }) };
    const id = await t.approved(1, before);
    const { approval } = await t.resume(id, { actor: inTenant(requester, "a", { role: "junior" }) });
    expect([approval.types, await t.statusOf(id)]).toEqual([["senior", "junior"], "cancelled"]);
    const again = await t.request(1, before);
    expect([again.id === approval.id, again.actor]).toEqual([false, before.actor]);
  });

  test("middleware that refuses leaves the approval usable, and it still runs once", async () => {
    const base = os.use(({ context, next }) =>
      context.signedIn ? next() : Promise.reject(new ORPCError("UNAUTHORIZED")),
    );
    const t = setUp({ base, meta: { ...gated, limits: [{ per: "all", max: 20, windowMs: 1000 }] } });
    const id = await t.approved();
    expect(outcome(await t.resume(id))).toBe("UNAUTHENTICATED");
    expect(await t.runtime.approvals.get(id)).toMatchObject({ status: "approved", outcome: undefined });
    const results = await Promise.all(Array.from({ length: 20 }, () => t.resume(id, { context: { signedIn: true } })));
    expect([results.filter(({ status }) => status === "completed").length, t.runs.length]).toEqual([1, 1]);
  });

  test("middleware that fails or times out cannot start the handler afterwards", async () => {
    for (const refuse of [() => Promise.reject(new Error("no")), () => new Promise(() => {})]) {
      const held = deferred();
      const base = os.use(({ next }) => {
        held.resolve(next);
        return refuse();
      });
      const t = setUp({ base, meta: { ...gated, timeoutMs: 20 } });
      const id = await t.approved();
      expect((await t.resume(id)).status).toBe("failed");
      await (await held.promise)().catch(() => {});
      expect([t.runs, await t.statusOf(id)]).toEqual([[], "approved"]);
    }
  });

  test("middleware that answers in the handler's place spends the approval", async () => {
    const t = setUp({
      base: os.use((_options, _input, output) => output(isOrpc2 ? { output: "cached" } : "cached")),
      meta: gated,
    });
    const id = await t.approved();
    expect([(await t.resume(id)).output, outcome(await t.resume(id))]).toEqual(["cached", "APPROVAL_CONSUMED"]);
  });
});

describe("approvers", () => {
  test.each([
    [inTenant(manager, "a"), "approved"],
    [manager, "approved"],
    [inTenant(manager, "b"), "FORBIDDEN"],
    [inTenant(requester, "b"), "APPROVAL_SELF_APPROVAL"],
    [requester, "APPROVAL_SELF_APPROVAL"],
  ])("%j on a request of tenant a: %s", async (approver, expected) => {
    const t = setUp({ meta: gated });
    const { id } = await t.request(1, { actor: inTenant(requester, "a") });
    const result = await t.approve(id, approver).catch(({ code }) => ({ status: code }));
    expect(result.status).toBe(expected);
  });

  test("one with a tenant cannot reject or withdraw what is outside it", async () => {
    const t = setUp({ meta: gated });
    const outsider = inTenant(manager, "b");
    for (const actor of [requester, inTenant(requester, "a")]) {
      const { id } = await t.request(1, { actor });
      await expect(t.reject(id, outsider)).rejects.toMatchObject({ code: "FORBIDDEN" });
      await expect(t.runtime.approvals.cancel(id, { by: outsider })).rejects.toMatchObject({ code: "FORBIDDEN" });
      expect(await t.statusOf(id)).toBe("pending");
    }
  });
});

describe("limits", () => {
  const limit = (per) => [{ per, max: 1, windowMs: 1000 }];
  const actors = [
    inTenant(requester, "a"),
    inTenant(manager, "a"),
    inTenant(requester, "b"),
    requester,
    manager,
    inTenant(requester, "a"),
  ];

  test.each([
    ["actor", [true, true, true, true, true, false]],
    ["tenant", [true, false, true, true, false, false]],
  ])("per %s", async (per, expected) => {
    const t = setUp({ meta: { limits: limit(per) } });
    const ran = [];
    for (const actor of actors) ran.push(outcome(await t.invoke(1, { actor })) === "completed");
    expect(ran).toEqual(expected);
  });

  test("defaults.limits counts all capabilities together, and all or none with a capability's own", async () => {
    const make = (meta) => os.meta(agent(meta)).handler(() => 1);
    const runtime = createAgentRuntime({
      registry: createCapabilityRegistry({ rationed: make({ limits: limit("all") }), free: make() }),
      defaults: { limits: [{ per: "tenant", max: 2, windowMs: 60_000 }] },
      now: () => new Date(0),
    });
    const results = [];
    for (const [id, tenant] of [
      ["rationed", "a"],
      ["rationed", "a"],
      ["free", "a"],
      ["free", "a"],
      ["free", "b"],
    ]) {
      results.push(outcome(await runtime.invoke(id, 1, { actor: inTenant(requester, tenant), context: {} })));
    }
    expect(results).toEqual(["completed", "RATE_LIMITED", "completed", "RATE_LIMITED", "completed"]);
    expect(() => setUp({ defaults: { limits: limit("tenants") } })).toThrow('did you mean "tenant"');
  });
});
