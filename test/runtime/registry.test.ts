import { oc } from "@orpc/contract";
import { call, eventIterator, implement, os, unlazyRouter } from "@orpc/server";
import {
  agentMeta,
  agentProcedure,
  allow,
  createAgentRuntime,
  createCapabilityRegistry,
  definePolicy,
} from "orpc-agent";
import { expect, test } from "vitest";
import { z } from "zod";
import { agent, isOrpc2, problemsOf, requester, setUp } from "../support/runtime.js";

const make = (meta) => os.meta(agent(meta)).handler(() => "done");
const registryProblems = (router) => problemsOf(() => createCapabilityRegistry(router));

test("ids are dotted paths, and inspect says what is left out", () => {
  const registry = createCapabilityRegistry({
    orders: { refund: make(), dark: make({ expose: { mcp: false } }), plain: os.handler(() => 1) },
    version: "1",
  });
  expect(registry.ids()).toEqual(["orders.refund", "orders.dark"]);
  expect(registry.get("orders.refund")).toMatchObject({ path: ["orders", "refund"], meta: { tags: [] } });
  expect(registry.inspect()).toMatchObject({ excluded: ["orders.plain"], unexposed: ["orders.dark"] });
});

test("filter takes a query or a predicate", () => {
  const registry = createCapabilityRegistry({
    a: make({ tags: ["x"], risk: "high" }),
    b: make({ tags: ["y"], expose: { mcp: true } }),
    c: make({ sideEffect: "read" }),
  });
  expect(registry.filter({ tags: ["x", "y"] }).ids()).toEqual(["a", "b"]);
  expect(registry.filter({ surface: "aiSdk", sideEffect: "write" }).ids()).toEqual(["a"]);
  expect(registry.filter({ ids: ["a", "c"], risk: ["low"] }).ids()).toEqual(["c"]);
  expect(registry.filter(({ id }) => id === "b").ids()).toEqual(["b"]);
  expect(() => registry.filter({ tag: ["x"] })).toThrow('did you mean "tags"');
});

test("it is immutable, and leaves the application's own objects alone", async () => {
  const meta = agent({ approval: { required: true } });
  const procedure = os.meta(meta).handler(() => "plain");
  const registry = createCapabilityRegistry({ procedure });
  meta.agent.approval.required = false;
  expect(registry.get("procedure").meta.approval.required).toBe(true);
  expect(() => Object.assign(registry.get("procedure").meta.expose, { mcp: true })).toThrow(TypeError);
  expect(() => registry.capabilities().pop()).toThrow(TypeError);
  expect(await call(procedure)).toBe("plain");
  expect(agentProcedure(os)).toBe(os);
});

test("a contract-first router works, with its middleware", async () => {
  const contract = { orders: { get: oc.meta(agent()).input(z.object({ id: z.coerce.number() })) } };
  const server = implement(contract).use(({ next }) => next({ context: { tenant: "a" } }));
  const router = server.router({
    orders: { get: server.orders.get.handler(({ input, context, path }) => [input, context.tenant, path]) },
  });
  const runtime = createAgentRuntime({ registry: createCapabilityRegistry(router) });
  const { output } = await runtime.invoke("orders.get", { id: "7" }, { actor: requester, context: {} });
  expect(output).toEqual([{ id: 7 }, "a", ["orders", "get"]]);
  expect(registryProblems(contract)).toEqual([expect.stringMatching(/^orders\.get .*no handler/)]);
});

test("a procedure whose meta.agent is not its contract's is refused by name", async () => {
  const contract = { orders: { refund: oc.meta(agent({ approval: { required: true } })), get: oc } };
  const server = implement(contract);
  const orders = { refund: make(), get: make() };
  const refused = [expect.stringMatching(/orders\.refund: meta\.agent differs from its contract's in approval;/)];
  expect(registryProblems(server.router({ orders }))).toEqual(refused);
  expect(registryProblems({ shop: { orders: server.orders.router(orders) } })).toEqual(refused);
  // In oRPC 2 an implemented procedure has no `meta` method.
  if (!isOrpc2) {
    const overridden = server.orders.refund.handler(() => 1).meta(agent());
    expect(registryProblems(server.router({ orders: { ...orders, refund: overridden } }))).toEqual(refused);
  }
  // Resolving a router makes it forget its contract.
  const resolved = await unlazyRouter(server.router({ orders }));
  expect(problemsOf(() => createCapabilityRegistry(resolved, { contract }))).toEqual(refused);
  const lazy = server.router({ orders: os.lazy(async () => ({ default: orders })) });
  expect(registryProblems(lazy)).toEqual([expect.stringMatching(/^orders is lazy.*\(resolved, \{ contract \}\)/)]);
  expect(problemsOf(() => createCapabilityRegistry({ shop: resolved }, { contract }))).toEqual([
    expect.stringMatching(/^contract has none of the router's procedures, such as shop\.orders\.refund;/),
  ]);

  const agreeing = server.router({ orders: { ...orders, refund: make({ approval: { required: true } }) } });
  expect(createCapabilityRegistry(agreeing).ids()).toEqual(["orders.refund", "orders.get"]);
});

test("one error lists every problem", () => {
  const router = {
    missing: os.meta({ agent: { description: "x" } }).handler(() => 1),
    misspelt: make({ aproval: { required: true }, risk: "hihg", expose: { aisdk: true, mcp: "yes" } }),
    forever: make({ timeoutMs: Infinity, retry: { maxAttempts: 1 } }),
    streaming: os
      .meta(agent())
      .output(eventIterator(z.number()))
      .handler(() => {}),
    generator: os.meta(agent()).handler(async function* () {}),
    later: os.lazy(async () => ({ default: {} })),
    a: { b: make() },
    a_b: make(),
  };
  expect(registryProblems(router)).toEqual([
    expect.stringMatching(/^later is lazy.*unlazyRouter/),
    "missing: meta.agent.expose is required",
    "missing: meta.agent.sideEffect is required",
    "missing: meta.agent.risk is required",
    'misspelt: meta.agent.expose.aisdk is unknown; did you mean "aiSdk"?',
    'misspelt: meta.agent.expose.mcp must be true or false, not "yes"',
    expect.stringMatching(/risk must be one of .*did you mean "high"/),
    'misspelt: meta.agent.aproval is unknown; did you mean "approval"?',
    expect.stringMatching(/^forever: meta.agent.timeoutMs .*timer/),
    expect.stringMatching(/^forever: meta.agent.retry would repeat a write/),
    expect.stringMatching(/^streaming: .*event iterator/),
    expect.stringMatching(/^generator: .*event iterator/),
    expect.stringMatching(/^a_b: .*collides with that of a\.b/),
  ]);
});

test("agentMeta puts nothing but `agent` in a procedure's meta", () => {
  const op = os.meta(agentMeta(agent().agent)).handler(() => 1);
  expect([op["~orpc"].meta, createCapabilityRegistry({ op }).ids()]).toEqual([agent(), ["op"]]);
});

test("a lazy router works once it is resolved as the error says", async () => {
  const router = await unlazyRouter({ later: os.lazy(async () => ({ default: { op: make() } })) });
  expect(createCapabilityRegistry(router).ids()).toEqual(["later.op"]);
});

test.each([2 ** 31, Infinity, Number.NaN, 0, -1, "30s", null])(
  "a timeout of %s is refused, not taken as instant",
  async (timeoutMs) => {
    expect(registryProblems({ op: make({ timeoutMs }) })).toEqual([expect.stringContaining("timeoutMs must be")]);
    expect(problemsOf(() => setUp({ defaults: { timeoutMs, policyTimeoutMs: timeoutMs } }))).toHaveLength(2);
    const t = setUp();
    expect((await t.invoke(1, { timeoutMs })).error.message).toContain("timeoutMs must be");
    expect(t.runs).toEqual([]);
  },
);

test("an unknown phase names the right one", () => {
  expect(() => definePolicy("p", allow, { phases: ["invoke"] })).toThrow('did you mean "invocation"');
  expect(() => definePolicy("p", allow, { phase: "execution" })).toThrow('did you mean "phases"');
  expect(() => definePolicy("p", allow, { phases: [] })).toThrow("never run");
  expect(
    registryProblems({ op: make({ policies: [{ name: "p", evaluate: allow, phases: ["invoke"] }, allow] }) }),
  ).toEqual([
    expect.stringContaining('did you mean "invocation"'),
    expect.stringContaining("wrap it with definePolicy"),
  ]);
});

test.each(["x".repeat(81), "with space"])("the id %s is refused with the fix, which works", (id) => {
  expect(registryProblems({ [id]: make() })).toEqual([
    expect.stringContaining("set meta.agent.adapters.aiSdk.toolName"),
  ]);
  expect(createCapabilityRegistry({ [id]: make({ adapters: { aiSdk: { toolName: "short" } } }) }).ids()).toEqual([id]);
  expect(createCapabilityRegistry({ [id]: make({ expose: { direct: true } }) }).ids()).toEqual([id]);
});

test("things that are not routers are named", () => {
  const cyclic = {};
  cyclic.self = cyclic;
  const direct = () => make({ expose: { direct: true } });
  expect(registryProblems(undefined)[0]).toContain("must be an object");
  expect(registryProblems(make())[0]).toContain("lone procedure");
  expect(registryProblems(Promise.resolve({}))[0]).toContain("await it");
  expect(registryProblems(cyclic)[0]).toContain("contains itself");
  expect(registryProblems({ op: { "~orpc": { orderedMiddlewares: [] } } })[0]).toContain(
    `not an oRPC ${isOrpc2 ? 2 : 1}.x procedure`,
  );
  expect(registryProblems({ op: os.meta({ agent: null }).handler(() => 1) })[0]).toContain("must be an object");
  expect(registryProblems({ "a.b": direct(), a: { b: direct() } })[0]).toContain("two procedures have this id");
});

test("the runtime lists every problem with its options", () => {
  const options = {
    registry: { op: make() },
    approvals: { coordinator: {}, handlr: allow },
    audit: { sinks: [], strict: true },
    defaults: { timeout: 1 },
    now: Date.now,
  };
  expect(problemsOf(() => createAgentRuntime(options))).toEqual([
    expect.stringContaining("createCapabilityRegistry(router)"),
    expect.stringContaining("approvals.coordinator must be an object with the methods"),
    expect.stringContaining('did you mean "handler"'),
    "audit.strict needs at least one sink",
    expect.stringContaining('did you mean "timeoutMs"'),
    "now must be a function that returns a Date",
  ]);
});

test("the defaults are the documented ones", () => {
  expect(setUp({ defaults: { timeoutMs: undefined } }).runtime.inspect()).toMatchObject({
    defaults: {
      timeoutMs: 30_000,
      policyTimeoutMs: 5000,
      approvalExpiresInMs: 900_000,
      maxPendingApprovals: 100,
      maxInputBytes: 8_388_608,
      maxInputValues: 500_000,
      maxInputDepth: 64,
      policyConcurrency: 16,
      discoveryBudgetMs: 30_000,
    },
    approvals: { rejectSelfApproval: true },
    audit: { strict: false },
  });
});
