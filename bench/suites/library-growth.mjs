// Ten times the job should cost about ten times the processor time. Work that is quadratic would cost a hundred.
import { os } from "@orpc/server";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, unwrap } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import { createMCPServer } from "orpc-agent/mcp";
import { createSqliteStore } from "orpc-agent/sqlite";
import { toTools } from "orpc-agent/tools";
import * as v from "valibot";
import { z } from "zod";
import { compareSchemas } from "../../dist/inventory/drift/schemas.js";
import { reportRatio } from "../measure.mjs";
import { fillAudit } from "../stores.mjs";
import { caller, input, manyProcedures, procedure, refund } from "../workload.mjs";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const wide = (count, make) => Object.fromEntries(times(count, (index) => [`field${index}`, make(index)]));
const rows = (count) => ({ rows: times(count, (id) => ({ id, name: `Row ${id}`, at: "2026-03-01T10:00:00Z" })) });
const Rows = z.object({ rows: z.array(z.object({ id: z.number(), name: z.string(), at: z.date() })) });
const Tree = z.lazy(() => z.union([z.object({ left: Tree }), z.object({ right: Tree }), z.date()]));
const branch = (depth) => (depth === 0 ? "2026-03-01" : { right: branch(depth - 1) });
const approver = { id: "manager", kind: "user" };
const gated = { approval: { required: true } };

const runtimeOf = (router, options) =>
  createAgentRuntime({ registry: createCapabilityRegistry(router), audit: () => {}, ...options });
const taking = (schema, meta, handler = () => true) => ({
  op: os
    .meta({ agent: { ...refund["~orpc"].meta.agent, ...meta } })
    .input(schema)
    .handler(handler),
});
const stored = (store) => ({ approvals: { coordinator: store.approvals }, audit: store.audit, limits: store.limits });
const memoryStore = () => createSqliteStore({ path: ":memory:" });

async function toolCall(router, args, { expected = "ok", ...options } = {}) {
  const [tool] = await toTools(runtimeOf(router), { ...caller, ...options });
  return async () => {
    const result = await tool.execute(args);
    if (result.status !== expected) throw new Error(JSON.stringify(result));
  };
}

function approvalOf(runtime, value) {
  return async () => {
    const { approval } = await runtime.invoke("op", value, caller);
    await runtime.approvals.decide(approval.id, { status: "approved", approver });
    unwrap(await runtime.resume(approval.id, { context: caller.context }));
  };
}

async function answered(answering) {
  const response = await answering;
  const text = await response.text();
  if (!response.ok || text.includes('"error"')) throw new Error(text);
}

function consolePage(runtime, path, options) {
  const site = createConsole(runtime, { authenticate: () => approver, authorize: () => true, ...options });
  const call = { method: "POST", headers: { "content-type": "application/json" }, body: '{"json":{}}' };
  return () => answered(site(new Request(`http://localhost/api/${path}`, path === "export" ? {} : call)));
}

async function pending(count, options) {
  const runtime = runtimeOf({ op: procedure(gated) }, options);
  await Promise.all(
    times(count, (id) => runtime.invoke("op", input, { ...caller, actor: { id: `${id}`, kind: "user" } })),
  );
  return runtime;
}

async function filled(count) {
  const store = await memoryStore();
  await fillAudit(store, count);
  return store;
}

const valibotRows = v.object({ rows: v.array(v.object({ id: v.number(), name: v.string(), at: v.date() })) });
const actions = (count, most) =>
  z.toJSONSchema(
    z.discriminatedUnion(
      "kind",
      times(count, (index) => z.object({ kind: z.literal(index), n: z.number().max(most) })),
    ),
  );
const askLater = (phase) => (index) => definePolicy(`p${index}`, async () => allow(), { phases: [phase] });

/** Each takes the usual size, and prepares the work for a size. */
const JOBS = {
  "tool call, Zod rows with dates": [1000, (n) => toolCall(taking(Rows), rows(n))],
  "tool call, the same under openai-strict": [
    1000,
    (n) => toolCall(taking(Rows), rows(n), { schemaProfile: "openai-strict" }),
  ],
  "tool call, ArkType rows": [
    1000,
    (n) => toolCall(taking(type({ rows: type({ id: "number", name: "string.trim", at: "Date" }).array() })), rows(n)),
  ],
  "tool call, Valibot rows": [1000, (n) => toolCall(taking(toStandardJsonSchema(valibotRows)), rows(n))],
  // Past 5,000 of these Zod stops at the first fault, so both sizes stay below that.
  "tool call, invalid rows": [
    490,
    (n) => toolCall(taking(Rows), { rows: times(n, () => ({})) }, { expected: "error" }),
  ],
  "tool call, numbers that each fail a check": [
    20_000,
    (n) => toolCall(taking(z.array(z.number().min(1))), { input: times(n, () => 0) }, { expected: "error" }),
  ],
  "tool call, a wide record": [1000, (n) => toolCall(taking(z.record(z.string(), z.number())), wide(n, Number))],
  "tool call, nested unions": [6, (n) => toolCall(taking(z.array(Tree)), { input: times(20, () => branch(n)) })],
  "tool call, a long output": [
    1000,
    (n, output = rows(n)) =>
      toolCall(
        taking(z.void(), {}, () => output),
        {},
      ),
  ],
  "a stream's chunks": [
    1000,
    (n) =>
      toolCall(
        taking(z.void(), { stream: { maxChunks: n } }, async function* () {
          yield* times(n, String);
        }),
        {},
      ),
  ],
  "first tool set, a schema's fields": [
    100,
    (n) => () => toTools(runtimeOf(taking(z.object(wide(n, () => z.date().optional())))), caller),
  ],
  "first tool set, capabilities": [30, (n) => () => toTools(runtimeOf(manyProcedures(n)), caller)],
  "describe under an async policy, capabilities": [
    300,
    (n, runtime = runtimeOf(manyProcedures(n), { policies: times(1, askLater("discovery")) })) =>
      () =>
        runtime.describe("mcp", caller),
  ],
  "invoke, async policies": [
    10,
    (n, runtime = runtimeOf({ refund }, { policies: times(n, askLater("invocation")) })) =>
      async () =>
        unwrap(await runtime.invoke("refund", input, caller)),
  ],
  "approval in memory, rows": [1000, (n) => approvalOf(runtimeOf(taking(z.any(), gated)), rows(n))],
  "approval in SQLite, rows": [
    1000,
    async (n) => approvalOf(runtimeOf(taking(z.any(), gated), stored(await memoryStore())), rows(n)),
  ],
  "calls at once under a limit in SQLite": [
    100,
    async (n) => {
      const limits = [{ per: "all", max: 1e12, windowMs: 3_600_000 }];
      const runtime = runtimeOf({ op: procedure({ limits }) }, stored(await memoryStore()));
      return () => Promise.all(times(n, () => runtime.invoke("op", input, caller).then(unwrap))).then(runtime.flush);
    },
  ],
  "MCP call over HTTP, rows in and out": [
    1000,
    (n) => {
      const mcp = createMCPServer(runtimeOf(taking(Rows, {}, ({ input }) => input)), { createContext: () => caller });
      const body = JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "op", arguments: rows(n) },
      });
      const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
      return () => answered(mcp.fetch(new Request("http://localhost/mcp", { method: "POST", headers, body })));
    },
  ],
  "inbox in memory, others' requests": [
    2000,
    async (n) => consolePage(await pending(n), "approvals/list", { authorize: () => false }),
  ],
  "inbox in SQLite, others' requests": [
    500,
    async (n) =>
      consolePage(await pending(n, stored(await memoryStore())), "approvals/list", { authorize: () => false }),
  ],
  "catalogue, capabilities": [30, (n) => consolePage(runtimeOf(manyProcedures(n)), "catalogue")],
  "drift check, a union's alternatives": [
    50,
    (n, before = actions(n, 5), after = actions(n, 4)) =>
      () =>
        compareSchemas("input", before, after),
  ],
  "console export, events": [2000, async (n) => consolePage(runtimeOf({}), "export", { store: await filled(n) })],
  "verifyAudit, events": [2000, async (n) => (await filled(n)).verifyAudit],
};

/** The least of a few rounds, each long enough for the processor clock. */
async function cpuMs(work) {
  await work();
  const rounds = [];
  for (let round = 0; round < 4; round++) {
    const start = process.cpuUsage();
    let runs = 0;
    let ms = 0;
    for (; ms < 60; runs++) {
      await work();
      const { user, system } = process.cpuUsage(start);
      ms = (user + system) / 1000;
    }
    rounds.push(ms / runs);
  }
  return Math.min(...rounds);
}

for (const [name, [size, prepare]] of Object.entries(JOBS)) {
  const usual = await cpuMs(await prepare(size));
  reportRatio(`${name}: ${10 * size} against ${size}`, await cpuMs(await prepare(10 * size)), usual, { atMost: 25 });
}
