// A small shop's back end: ordinary oRPC procedures with their own authentication, and `meta.agent` on top.
import { randomUUID } from "node:crypto";
import { ORPCError, os } from "@orpc/server";
import { agentProcedure } from "orpc-agent";
import { z } from "zod";
import type { Order, Orders } from "./orders.js";

export interface ShopContext {
  /** The signed-in customer, if there is one. */
  customerId: string | undefined;
  /** Those of the branch that they are signed in to. */
  orders: Orders;
}

const signedIn = os.$context<ShopContext>().use(({ context: { customerId }, next }) => {
  if (!customerId) throw new ORPCError("UNAUTHORIZED", { message: "Sign in first." });
  return next({ context: { customerId } });
});
const base = agentProcedure(signedIn);

const everyModel = { aiSdk: true, mcp: true };
const OrderId = z.string().describe("Such as order_1001");
const withoutCard = ({ cardNumber, ...order }: Order) => ({ ...order, cardEnding: cardNumber.slice(-4) });

function ownOrder({ orders, customerId }: ShopContext, id: string): Order {
  const order = orders.get(id);
  if (!order || order.customerId !== customerId) throw new ORPCError("NOT_FOUND", { message: "No such order." });
  return order;
}

const list = base
  .meta({ agent: { description: "List the customer's orders.", expose: everyModel, sideEffect: "read", risk: "low" } })
  .handler(({ context }) => context.orders.ofCustomer(context.customerId).map(({ id, item }) => ({ id, item })));

const get = base
  .meta({
    agent: {
      description: "Read one order.",
      expose: everyModel,
      sideEffect: "read",
      risk: "medium",
      redact: { output: withoutCard },
    },
  })
  .input(z.object({ orderId: OrderId }))
  .handler(({ context, input }) => ownOrder(context, input.orderId));

const refund = base
  .meta({
    agent: {
      description: "Refund part or all of an order. A large refund waits for a manager's approval.",
      expose: everyModel,
      sideEffect: "write",
      risk: "high",
      limits: [{ per: "actor", max: 2000, windowMs: 86_400_000, cost: ({ amount }: { amount: number }) => amount }],
    },
  })
  .input(z.object({ orderId: OrderId, amount: z.number().positive().describe("In dollars"), reason: z.string() }))
  .output(z.object({ orderId: z.string(), refunded: z.number() }))
  .handler(({ context, input }) => {
    const { id } = ownOrder(context, input.orderId);
    if (!context.orders.refund(id, input.amount, context.agent?.idempotencyKey ?? randomUUID())) {
      throw new ORPCError("CONFLICT", { message: "That is more than is left to refund." });
    }
    return { orderId: id, refunded: ownOrder(context, id).refunded };
  });

/** It has no `meta.agent`, so no agent can reach it. */
const erase = base.input(z.object({ orderId: OrderId })).handler(({ context, input }) => {
  context.orders.erase(ownOrder(context, input.orderId).id);
});

export const router = { orders: { list, get, refund, erase } };
