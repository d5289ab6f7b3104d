export type { ApprovalNotifier } from "../../core/index.js";
export type { ApprovalNotice } from "./notice.js";
export { createSlackNotifier, type SlackNotifierOptions } from "./slack.js";
export { type ApprovalWebhook, createWebhookNotifier, type WebhookNotifierOptions } from "./webhook.js";
