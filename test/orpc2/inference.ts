// Checked by the compiler, in types.test.ts, and never run.
import { asyncIteratorObject, os } from "@orpc/server";
import {
  type AgentContext,
  type AgentMeta,
  agentMeta,
  agentProcedure,
  type CapabilityId,
  createAgentRuntime,
  createCapabilityRegistry,
  unwrap,
} from "orpc-agent";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const agent = { description: "x", expose: { aiSdk: true }, sideEffect: "read", risk: "low" } satisfies AgentMeta;
const base = agentProcedure(os.$context<{ token: string }>().use(({ next }) => next({ context: { userId: 1 } })));

const refund = base
  .input(z.object({ amount: z.string().transform(Number) }))
  .meta(agentMeta(agent))
  .handler(({ input, context }) => {
    expectTypeOf(context.userId).toEqualTypeOf<number>();
    expectTypeOf(context.agent).toEqualTypeOf<AgentContext | undefined>();
    return { cents: input.amount };
  });
const ticks = agentProcedure(os.$context<{ db: number }>())
  .meta({ agent })
  .output(asyncIteratorObject(z.number()))
  .handler(async function* ({ context }) {
    expectTypeOf(context.agent).toEqualTypeOf<AgentContext | undefined>();
    yield context.db;
  });
const router = { orders: { refund }, ticks };

// @ts-expect-error: risk is required
base.meta({ agent: { description: "x", expose: {}, sideEffect: "read" } });

const runtime = createAgentRuntime({ registry: createCapabilityRegistry(router) });
const actor = { id: "a", kind: "user" } as const;
const caller = { actor, context: { token: "t", db: 1 } };

expectTypeOf<CapabilityId<typeof router>>().toEqualTypeOf<"orders.refund" | "ticks">();
expectTypeOf(unwrap(await runtime.invoke("orders.refund", { amount: "5" }, caller))).toEqualTypeOf<{ cents: number }>();
expectTypeOf(unwrap(await runtime.invoke("ticks", undefined, caller))).toEqualTypeOf<number[]>();
// @ts-expect-error: the input is the schema's input, not its output
await runtime.invoke("orders.refund", { amount: 5 }, caller);
// @ts-expect-error: this procedure's context needs a token
await runtime.invoke("orders.refund", { amount: "5" }, { actor, context: { db: 1 } });
