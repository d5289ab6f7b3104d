import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy, hide } from "orpc-agent";
import type { AgentStore } from "orpc-agent/postgres";
import { router, type Session } from "./router.js";

const billingIsForAdmins = definePolicy<{ session: Session }>(
  "billing-is-for-admins",
  async ({ capability, context }) =>
    capability.id.startsWith("billing.") && !context.session.user?.isAdmin ? hide() : allow(),
  { phases: ["discovery"] },
);

export const createRuntime = (store?: AgentStore) =>
  createAgentRuntime({
    registry: createCapabilityRegistry(router),
    policies: [billingIsForAdmins],
    approvals: { coordinator: store?.approvals },
    audit: store && { sinks: [store.audit], strict: true },
    limits: store?.limits,
  });
