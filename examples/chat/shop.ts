// The application: two procedures, and who must agree before a model may call each.
import { ORPCError, os } from "@orpc/server";
import { type Actor, agentProcedure } from "orpc-agent";
import { z } from "zod";
import type { Documents } from "./documents.js";

export const customer: Actor = { id: "customer_1", kind: "user" };
export const manager: Actor = { id: "manager", kind: "user" };

export interface Order {
  item: string;
  total: number;
  refunded: number;
  cancelled: boolean;
}

export const ORDERS: Record<string, Order> = {
  order_1001: { item: "Espresso machine", total: 480, refunded: 0, cancelled: false },
  order_1002: { item: "Coffee beans", total: 18, refunded: 0, cancelled: false },
};

export type ShopContext = { orders: Documents<Order> };

const base = agentProcedure(os.$context<ShopContext>());
const write = { expose: { aiSdk: true }, sideEffect: "write", risk: "high" } as const;
const orderId = z.string().regex(/^order_\d+$/);

function change({ orders }: ShopContext, id: string, changes: (order: Order) => Partial<Order>): Order {
  const order = orders.get(id);
  if (!order) throw new ORPCError("NOT_FOUND", { message: "There is no such order." });
  return orders.set(id, { ...order, ...changes(order) });
}

const cancel = base
  .meta({ agent: { ...write, description: "Cancel an order.", approval: { required: true, by: "requester" } } })
  .input(z.object({ orderId }))
  .handler(({ input, context }) => change(context, input.orderId, () => ({ cancelled: true })));

const refund = base
  .meta({ agent: { ...write, description: "Refund part or all of an order.", approval: { required: true } } })
  .input(z.object({ orderId, amount: z.number().positive() }))
  .handler(({ input, context }) =>
    change(context, input.orderId, ({ total, refunded }) => {
      if (refunded + input.amount <= total) return { refunded: refunded + input.amount };
      throw new ORPCError("CONFLICT", { message: "That is more than is left to refund." });
    }),
  );

export const router = { orders: { cancel, refund } };
