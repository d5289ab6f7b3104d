// The shop, and the part that a model plays in every recipe: it makes these calls, and then says how each one ended.
import { createShop, customer } from "../../../examples/support/shop.js";

const shop = await createShop();
export const { runtime } = shop;
export const actor = customer;
export const context = shop.contextFor(customer);

const CALLS = [
  { name: "orders_list", args: {} },
  { name: "orders_get", args: { orderId: "order_2001" } },
  { name: "orders_refund", args: { orderId: "order_1001", amount: 5, reason: "Late" } },
  { name: "orders_refund", args: { orderId: "order_1001", amount: 400, reason: "Broken" } },
];

/** The next move, given the tools offered and the results so far, as JSON. */
export function nextMove(offered: string[], results: string[]) {
  const call = CALLS[results.length];
  if (call) return { call: { ...call, id: `call_${results.length}`, json: JSON.stringify(call.args) } };
  const outcomes = results.map((json) => JSON.parse(json)).map(({ status, error }) => error?.code ?? status);
  return { text: JSON.stringify({ offered, outcomes, refunded: context.orders.get("order_1001")?.refunded }) };
}
