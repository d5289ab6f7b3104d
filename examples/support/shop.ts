// What agents may do in the shop, and who may approve the rest.
import {
  type Actor,
  type ApprovalOptions,
  type AuditSink,
  allow,
  createAgentRuntime,
  createCapabilityRegistry,
  definePolicy,
  deny,
  requireApproval,
} from "orpc-agent";
import { createSqliteStore } from "orpc-agent/sqlite";
import { type Order, router, type ShopContext } from "./router.js";

export const customer: Actor = { id: "customer_1", kind: "user" };
export const manager: Actor = { id: "manager", kind: "user", attributes: { role: "manager" } };
export const isManager = (actor: Actor) => actor.attributes?.role === "manager";

const ownOrdersOnly = definePolicy<ShopContext, { orderId?: string } | undefined>(
  "own-orders-only",
  ({ actor, context, input }) =>
    input?.orderId === undefined || context.orders.get(input.orderId)?.customerId === actor.id
      ? allow()
      : deny("NOT_YOUR_ORDER", "That is not one of this customer's orders."),
);

const largeRefunds = definePolicy<ShopContext, { amount: number }>("large-refunds", ({ capability, input }) =>
  capability.id === "orders.refund" && input.amount > 100
    ? requireApproval({ reason: "Refunds over $100 need a manager.", approvalType: "manager" })
    : allow(),
);

const ORDERS: Order[] = [
  {
    id: "order_1001",
    customerId: "customer_1",
    item: "Espresso machine",
    total: 480,
    refunded: 0,
    cardNumber: "4242424242424242",
  },
  {
    id: "order_1002",
    customerId: "customer_1",
    item: "Coffee beans",
    total: 18,
    refunded: 0,
    cardNumber: "4242424242424242",
  },
  {
    id: "order_2001",
    customerId: "customer_2",
    item: "Grinder",
    total: 150,
    refunded: 0,
    cardNumber: "5555555555554444",
  },
];

interface ShopOptions {
  /** The SQLite file for approvals, the audit trail and the refund budget. By default nothing outlives the process. */
  path?: string;
  approvals?: ApprovalOptions;
  /** Also hears each audit event. */
  audit?: AuditSink;
}

export async function createShop({ path = ":memory:", approvals, audit }: ShopOptions = {}) {
  const store = await createSqliteStore({ path });
  const orders = new Map(ORDERS.map((order) => [order.id, { ...order }]));
  const runtime = createAgentRuntime({
    registry: createCapabilityRegistry(router),
    policies: [ownOrdersOnly, largeRefunds],
    approvals: { coordinator: store.approvals, authorize: (_record, approver) => isManager(approver), ...approvals },
    audit: audit ? [store.audit, audit] : store.audit,
    limits: store.limits,
  });
  const contextFor = (actor: Actor): ShopContext => ({ customerId: actor.id, orders });
  return { runtime, store, orders, contextFor };
}
