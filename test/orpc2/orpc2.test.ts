// What only oRPC 2 has. The runtime's own tests run on both versions.
import { call, defineMeta, ORPCError, os } from "@orpc/server";
import { agentMeta, createCapabilityRegistry, toModelError } from "orpc-agent";
import { expect, test } from "vitest";
import { z } from "zod";
import { agent, gated, outcome, setUp } from "../support/runtime.js";

test("settings come from agentMeta, a plain object or the application's own plugin, and the last wins", () => {
  const [own] = defineMeta("agent", (incoming) => incoming);
  const [low, high] = [agent().agent, agent({ risk: "high" }).agent];
  const router = {
    plugin: os.meta({ agent: low }).meta(agentMeta(high)),
    plain: os.meta(agentMeta(low)).meta({ agent: high }),
    own: os.meta({ agent: low }).meta(own(high)),
  };
  const procedures = Object.entries(router).map(([name, builder]) => [name, builder.handler(() => 1)]);
  const registry = createCapabilityRegistry(os.meta(agentMeta(low)).router(Object.fromEntries(procedures)));
  expect(registry.capabilities().map(({ meta }) => meta.risk)).toEqual(["high", "high", "high"]);
  expect(registry.get("plugin").procedure["~orpc"].meta).toEqual({ agent: high });
});

test("with several input schemas, all are checked and published, and each middleware sees its own stage", async () => {
  const seen = [];
  const spy = ({ next }, input) => seen.push(structuredClone(input)) && next();
  const base = os
    .use(spy)
    .input(z.looseObject({ org: z.string().trim() }))
    .use(spy)
    .input(z.object({ amount: z.number().transform((n) => n * 100), note: z.string().optional() }))
    .use(spy);
  const t = setUp({ base, meta: gated });
  const input = { org: " a ", amount: 5 };
  expect([outcome(await t.invoke({ amount: 5 })), outcome(await t.invoke({ org: "a" }))]).toEqual(
    Array(2).fill("INPUT_INVALID"),
  );
  const { id, input: shown } = await t.request(input);
  await t.approve(id);
  expect([shown, (await t.resume(id)).output]).toEqual(Array(2).fill({ amount: 500 }));
  const governed = seen.splice(0);
  await call(t.runtime.registry.get("op").procedure, input);
  expect(governed).toEqual(seen);

  const [{ inputSchema }] = await t.runtime.describe("aiSdk", t.caller);
  expect([Object.keys(inputSchema.properties), inputSchema.required]).toEqual([
    ["org", "amount", "note"],
    ["org", "amount"],
  ]);
});

test("every output schema is checked", async () => {
  const base = os.output(z.number().min(1)).output(z.number().max(3));
  const t = setUp({ base });
  const outcomes = await Promise.all([0, 2, 4].map((n) => t.invoke(n).then(outcome)));
  expect(outcomes).toEqual(["OUTPUT_INVALID", "completed", "OUTPUT_INVALID"]);
});

test("an error that a handler returns is a failure that the caller is told, unless it is a server's fault", async () => {
  const t = setUp({ handler: ({ input }) => new ORPCError(input, { message: "Why." }) });
  const told = async (code) => toModelError((await t.invoke(code)).error);
  expect(await told("SOLD_OUT")).toMatchObject({ message: "Why.", details: { code: "SOLD_OUT" } });
  expect((await told("BAD_GATEWAY")).message).toBe("Bad Gateway");
});

test("a handler gets its input as the second argument too", async () => {
  const op = os.meta(agent()).input(z.coerce.number());
  const t = setUp({ registry: createCapabilityRegistry({ op: op.handler((_, input) => input) }) });
  expect((await t.invoke("7")).output).toBe(7);
});
