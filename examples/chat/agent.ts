// All that the chat needs to know of governance is below the imports.
import { type ApprovalRecord, createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { outcomeMessage, toAISDKTools } from "orpc-agent/ai-sdk";
import { createWebhookNotifier } from "orpc-agent/notify";
import { createChats } from "./chats.js";
import { context, store, webhook } from "./settings.js";
import { router } from "./shop.js";

const hooks = { onOutcome: goOn, onDecision: goOn, onExpire: goOn, notify: [createWebhookNotifier(webhook)] };
export const runtime = createAgentRuntime({
  registry: createCapabilityRegistry(router),
  approvals: { coordinator: store.approvals, run: { context: () => context }, ...hooks },
  audit: store.audit,
});
export const chats = createChats(({ id, actor }) => toAISDKTools(runtime, { actor, context, correlationId: id }));
async function goOn(record: ApprovalRecord): Promise<void> {
  const news = await outcomeMessage(runtime, record);
  if (news && record.correlationId) await chats.add({ id: record.correlationId, actor: record.actor }, news);
}
