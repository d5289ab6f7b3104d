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

const REASONS = [
  "Arrived damaged",
  "Wrong size",
  "Jamais reçu, désolé",
  "The box was open, and two parts were missing.",
];

/** 1,000 different calls, parsed from JSON as a request's would be, so that nothing gains from seeing one twice. */
const CALLS = Array.from({ length: 1000 }, (_, n) => {
  const id = `customer_${n % 97}`;
  const fields = {
    orderId: `order_${n * 7919}`,
    amount: 1 + ((n * 37) % 900) / 4,
    reason: REASONS[n % REASONS.length],
  };
  return JSON.parse(JSON.stringify([fields, { actor: { id, kind: "user" }, context: { userId: id } }]));
});

/** Gives a function that calls `work(input, caller)` with the next of those each time. */
export function varied(work) {
  let next = 0;
  return () => {
    const [input, caller] = CALLS[next++ % CALLS.length];
    return work(input, caller);
  };
}

export const manyProcedures = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`tool${index}`, procedure()]));
