// A webhook that is signed as Standard Webhooks (standardwebhooks.com) lays down.
import { createHmac } from "node:crypto";
import type { ApprovalNotifier } from "../../core/index.js";
import { optionRules as is } from "../../core/internal.js";
import { type ApprovalNotice, type NotifierOptions, noticeOf } from "./notice.js";
import { httpUrl, postJson } from "./post.js";

const MIN_KEY_BYTES = 24;
const SECRET = /^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/;

export interface WebhookNotifierOptions extends NotifierOptions {
  /** `whsec_` and the base64 of at least 24 random bytes. While you change it, give both the old and the new. */
  secret: string | readonly string[];
}

/** The body of the webhook. */
export interface ApprovalWebhook {
  type: "approval.requested";
  timestamp: string;
  data: ApprovalNotice;
}

const keyOf = (secret: unknown) => Buffer.from(SECRET.exec(String(secret).trim())?.[1] ?? "", "base64");

const secretRule: is.Rule = (value, at) => {
  const secrets = [value].flat();
  if (secrets.length > 0 && secrets.every((secret) => keyOf(secret).length >= MIN_KEY_BYTES)) return [];
  const recipe = 'echo "whsec_$(openssl rand -base64 32)"';
  return [`${at} must be "whsec_" and the base64 of at least ${MIN_KEY_BYTES} bytes; make one with: ${recipe}`];
};
const optionsRule = is.shape({ url: httpUrl, consoleUrl: httpUrl, secret: secretRule }, ["url", "secret"]);

/** Posts each request that waits for an approver. A repeat has the same `webhook-id`. */
export function createWebhookNotifier(options: WebhookNotifierOptions): ApprovalNotifier {
  is.assertValid("webhook notifier options", options, optionsRule);
  const { url, consoleUrl } = options;
  const keys = [options.secret].flat().map(keyOf);
  return async function webhook(record, { signal }) {
    const data = await noticeOf(record, consoleUrl);
    const payload: ApprovalWebhook = { type: "approval.requested", timestamp: data.requestedAt, data };
    const body = JSON.stringify(payload);
    const id = `msg_${record.id}`;
    // The receiver compares this with its own clock, so it is the time of this attempt.
    const timestamp = String(Math.floor(Date.now() / 1000));
    const sign = (key: Buffer) =>
      `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
    await postJson(url, body, signal, {
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": keys.map(sign).join(" "),
    });
  };
}
