// A runtime with a day of made-up traffic and a few open requests, for pictures of the console.
import { os } from "@orpc/server";
import {
  agentProcedure,
  allow,
  createAgentRuntime,
  createCapabilityRegistry,
  definePolicy,
  deny,
  requireApproval,
} from "orpc-agent";
import { z } from "zod";

const MINUTE = 60_000;
const expose = { aiSdk: true, mcp: true };
const capability = (agent, input, handler = () => ({ ok: true })) =>
  agentProcedure(os)
    .meta({ agent: { expose, ...agent } })
    .input(z.object(input))
    .handler(handler);

const gate = (name, applies, demand) =>
  definePolicy(name, ({ input }) => (applies(input) ? requireApproval(demand) : allow()));

const router = {
  orders: {
    get: capability(
      { description: "Read one order.", sideEffect: "read", risk: "low" },
      { orderId: z.string() },
      ({ input }) => {
        if (input.orderId === "broken") throw new Error("The warehouse is down");
      },
    ),
    refund: capability(
      {
        description: "Refund part or all of an order.",
        sideEffect: "write",
        risk: "high",
        tags: ["billing"],
        policies: [
          gate("large-refunds", ({ amount }) => amount > 100, {
            reason: "Refunds over $100 need a manager.",
            approvalType: "manager",
          }),
        ],
        limits: [{ per: "actor", max: 2000, windowMs: 1440 * MINUTE, cost: ({ amount }) => amount }],
        redact: { approvalInput: (input) => ({ ...input, card: `•••• ${input.card.slice(-4)}` }) },
      },
      { orderId: z.string(), amount: z.number(), card: z.string(), reason: z.string() },
    ),
  },
  customers: {
    erase: capability(
      {
        description: "Erase a customer and their history.",
        expose: { workflow: true },
        sideEffect: "destructive",
        risk: "critical",
        approval: { required: true, type: "privacy", minApprovers: 2, expiresInMs: 240 * MINUTE },
      },
      { customerId: z.string(), keep: z.array(z.string()), notBefore: z.date() },
    ),
  },
  files: {
    edit: capability(
      {
        description: "Replace text in a file.",
        sideEffect: "write",
        risk: "medium",
        policies: [gate("protected-paths", () => true, { reason: "Changes under src/billing need a review." })],
      },
      { file_path: z.string(), old_string: z.string(), new_string: z.string() },
    ),
  },
  shell: {
    run: capability(
      { description: "Run a shell command.", sideEffect: "external", risk: "high", approval: { required: true } },
      { command: z.string(), cwd: z.string() },
    ),
  },
};

const ownOrdersOnly = definePolicy("own-orders-only", ({ input }) => (input.orderId === "other" ? deny() : allow()));
const user = (id) => ({ id, kind: "user" });
export const manager = user("manager");

const BEFORE = `export function refundable(order: Order): number {
  const days = daysSince(order.deliveredAt);
  if (days > 14) return 0;
  return order.total;
}`;
const AFTER = BEFORE.replace("14", "30").replace("order.total", "order.total - order.refunded");

export async function createDemo(store) {
  let behindMs = 0;
  const runtime = createAgentRuntime({
    registry: createCapabilityRegistry(router),
    policies: [ownOrdersOnly],
    approvals: { coordinator: store.approvals },
    audit: store.audit,
    now: () => new Date(Date.now() - behindMs),
  });
  const call = (id, input, actor, surface = "mcp") =>
    runtime.invoke(id, input, { actor, context: {}, surface, correlationId: `chat_${actor.id}` });
  const refund = (amount, actor, reason) =>
    call("orders.refund", { orderId: `order_${1000 + amount}`, amount, card: "4242424242424242", reason }, actor);

  for (let turn = 1, left = 1430; left > 15; turn++, left -= 2.2 + 1.7 * Math.sin(left / 210) + (turn % 5) * 0.2) {
    behindMs = left * MINUTE;
    const actor = user(`customer_${turn % 9}`);
    if (turn % 13 > 0) {
      await call("orders.get", { orderId: turn % 17 ? (turn % 41 ? "order_1001" : "broken") : "other" }, actor);
      continue;
    }
    const { approval } = await refund(101 + (turn % 90), actor, "Arrived late");
    await runtime.approvals.decide(approval.id, { status: turn % 4 ? "approved" : "rejected", approver: manager });
    if (turn % 4) await runtime.resume(approval.id, { context: {} });
  }

  const coder = { id: "coding_agent", kind: "automation" };
  const open = [
    () => refund(480, user("customer_1"), "The espresso machine arrived with a cracked boiler."),
    () => call("files.edit", { file_path: "src/billing/refunds.ts", old_string: BEFORE, new_string: AFTER }, coder),
    () => call("shell.run", { command: "npm run migrate -- --env production\u200b", cwd: "/srv/shop" }, coder),
    () =>
      call(
        "customers.erase",
        { customerId: "customer_7", keep: ["invoices", "tax records"], notBefore: new Date(Date.UTC(2030, 0)) },
        { id: "privacy_workflow", kind: "service" },
        "workflow",
      ),
    () => refund(150, user("customer_2"), "The wrong grinder was sent."),
  ];
  for (const [index, ask] of open.entries()) {
    behindMs = (open.length - index) * 1.3 * MINUTE;
    await ask();
  }
  behindMs = 0;
  await runtime.flush();
  return runtime;
}
