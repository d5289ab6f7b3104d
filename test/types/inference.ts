// Checked by the compiler, in types.test.ts, and never run.
import { oc } from "@orpc/contract";
import { eventIterator, implement, os } from "@orpc/server";
import {
  type AgentContext,
  type AgentMeta,
  agentProcedure,
  allow,
  type CapabilityId,
  createAgentRuntime,
  createCapabilityRegistry,
  definePolicy,
  unwrap,
} from "orpc-agent";
import { createAgentTestRuntime } from "orpc-agent/testing";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const agent = { description: "x", expose: { aiSdk: true }, sideEffect: "read", risk: "low" } satisfies AgentMeta;
const base = agentProcedure(os.$context<{ token: string }>().use(({ next }) => next({ context: { userId: 1 } })));

const refund = base
  .meta({
    agent: {
      ...agent,
      redact: { output: (output: { cents: number }) => output },
      limits: [
        { per: ({ actor }) => actor.id, max: 1, windowMs: 1, cost: (input: { amount: number }) => input.amount },
      ],
    },
  })
  .input(z.object({ amount: z.string().transform(Number) }))
  .handler(({ input, context }) => {
    expectTypeOf(context.userId).toEqualTypeOf<number>();
    expectTypeOf(context.agent).toEqualTypeOf<AgentContext | undefined>();
    return { cents: input.amount };
  });
const ticks = agentProcedure(os.$context<{ db: number }>())
  .meta({ agent })
  .output(eventIterator(z.number()))
  .handler(async function* () {
    yield 1;
  });
const contract = { ping: oc.$meta<{ agent?: AgentMeta }>({}).meta({ agent }).input(z.string()).output(z.boolean()) };
const server = implement(contract);
const router = { orders: { refund }, ticks, contracted: server.router({ ping: server.ping.handler(() => true) }) };

// @ts-expect-error: risk is required
base.meta({ agent: { description: "x", expose: {}, sideEffect: "read" } });
// @ts-expect-error: no such surface
base.meta({ agent: { ...agent, expose: { http: true } } });
// @ts-expect-error: misspelt
base.meta({ agent: { ...agent, aproval: { required: true } } });

const registry = createCapabilityRegistry(router);
const runtime = createAgentRuntime({ registry });
const actor = { id: "a", kind: "user" } as const;
const caller = { actor, context: { token: "t", db: 1 } };

expectTypeOf<CapabilityId<typeof router>>().toEqualTypeOf<"orders.refund" | "ticks" | "contracted.ping">();
expectTypeOf(
  unwrap(await runtime.invoke("orders.refund", { amount: "5" }, { actor, context: { token: "t" } })),
).toEqualTypeOf<{ cents: number }>();
expectTypeOf(unwrap(await runtime.invoke("contracted.ping", "x", { actor, context: {} }))).toEqualTypeOf<boolean>();
expectTypeOf(unwrap(await runtime.invoke("ticks", undefined, caller))).toEqualTypeOf<number[]>();
expectTypeOf(unwrap(await runtime.invoke("any" as string, Symbol(), caller))).toEqualTypeOf<unknown>();
for await (const event of runtime.stream("ticks", undefined, caller)) {
  if (event.status === "chunk") expectTypeOf(event.chunk).toEqualTypeOf<number>();
}

// @ts-expect-error: no such id
await runtime.invoke("orders.refnud", { amount: "5" }, caller);
// @ts-expect-error: the input is the schema's input, not its output
await runtime.invoke("orders.refund", { amount: 5 }, caller);
// @ts-expect-error: this procedure's context needs a token
await runtime.invoke("orders.refund", { amount: "5" }, { actor, context: { db: 1 } });
// @ts-expect-error: any procedure might be resumed, so the context must suit them all
await runtime.resume("id", { context: { token: "t" } });
// @ts-expect-error: a result must be narrowed first
(await runtime.invoke("ticks", undefined, caller)).output;

definePolicy<{ token: string }, { amount: number }>("typed", ({ context, input }) => {
  expectTypeOf(context.token).toEqualTypeOf<string>();
  // @ts-expect-error: read-only
  input.amount = 1;
  return allow();
});
definePolicy("untyped", ({ input }) => (expectTypeOf(input).toEqualTypeOf<unknown>() ? allow() : allow()));
// @ts-expect-error: there is no input at discovery
definePolicy("discovery", ({ input }) => (input ? allow() : allow()), { phases: ["discovery"] });
definePolicy("both", (request) => (request.phase !== "discovery" && request.input ? allow() : allow()), {
  phases: ["discovery", "invocation"],
});
// @ts-expect-error: a policy must decide
definePolicy("silent", () => {});

const t = createAgentTestRuntime({ registry, overrides: { "orders.refund": () => ({ cents: 1 }) } });
expectTypeOf(unwrap(await t.invoke("orders.refund", { amount: "5" }))).toEqualTypeOf<{ cents: number }>();
// @ts-expect-error: no such id
createAgentTestRuntime({ registry, overrides: { "orders.refnud": () => 1 } });
