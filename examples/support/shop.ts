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
import { openOrders } from "./orders.js";
import { router, type ShopContext } from "./router.js";

// The shop has two branches. One customer buys from both, and each has its own manager.
export const customer: Actor = { id: "customer_1", kind: "user", tenant: "north" };
export const manager: Actor = { id: "manager", kind: "user", tenant: "north", attributes: { role: "manager" } };
export const southCustomer: Actor = { ...customer, tenant: "south" };
export const southManager: Actor = { ...manager, id: "south_manager", tenant: "south" };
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

interface ShopOptions {
  /**
   * The SQLite file for approvals, the audit trail and the refund budget. Orders are kept beside it.
   * By default nothing outlives the process.
   */
  path?: string;
  approvals?: ApprovalOptions;
  /** Also hears each audit event. */
  audit?: AuditSink;
}

export async function createShop({ path = ":memory:", approvals, audit }: ShopOptions = {}) {
  const store = await createSqliteStore({ path });
  const ordersOf = openOrders(path === ":memory:" ? path : `${path}.orders`);
  const runtime = createAgentRuntime({
    registry: createCapabilityRegistry(router),
    policies: [ownOrdersOnly, largeRefunds],
    approvals: { coordinator: store.approvals, authorize: (_record, approver) => isManager(approver), ...approvals },
    audit: audit ? [store.audit, audit] : store.audit,
    limits: store.limits,
    defaults: { limits: [{ per: "tenant", max: 600, windowMs: 60_000 }] },
  });
  const contextFor = ({ id, tenant = "" }: Actor): ShopContext => ({ customerId: id, orders: ordersOf(tenant) });
  return { runtime, store, contextFor };
}
