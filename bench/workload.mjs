// The procedure that the library's figures are ratios to: one middleware, Zod input and output, three fields.
import { ORPCError, os } from "@orpc/server";
import { z } from "zod";

export const base = os.$context().use(({ context, next }) => {
  if (!context.userId) throw new ORPCError("UNAUTHORIZED");
  return next({ context: { tenant: "shop" } });
});

const agent = {
  description: "Refund an order.",
  expose: { direct: true, aiSdk: true, mcp: true },
  sideEffect: "write",
  risk: "high",
};

export const procedure = (meta) =>
  base
    .meta({ agent: { ...agent, ...meta } })
    .input(z.object({ orderId: z.string(), amount: z.number().positive(), reason: z.string() }))
    .output(z.object({ orderId: z.string(), refunded: z.number() }))
    .handler(({ input }) => ({ orderId: input.orderId, refunded: input.amount }));

export const refund = procedure();
export const input = { orderId: "order_1001", amount: 25, reason: "Arrived damaged" };
export const caller = { actor: { id: "customer_1", kind: "user" }, context: { userId: "customer_1" } };

export const manyProcedures = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`tool${index}`, procedure()]));
