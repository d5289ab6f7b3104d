// A message for Slack's incoming webhooks. Whatever a model or a user wrote goes in `plain_text`, and nowhere else.
import type { ApprovalNotifier } from "../../core/index.js";
import { optionRules as is } from "../../core/internal.js";
import { type ApprovalNotice, type NotifierOptions, noticeOf } from "./notice.js";
import { httpUrl, postJson } from "./post.js";

export type SlackNotifierOptions = NotifierOptions;

/** Slack refuses a whole message if one section has more. */
const MAX_SECTION = 3000;
const CUT = "… (cut short)";
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/** What could break a line, or turn the text around. */
const DISGUISING = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const escaped = (text: string) => text.replace(/[&<>]/g, (character) => ENTITIES[character] as string);
const oneLine = (text: string) =>
  text.replace(DISGUISING, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

function plainSection(lines: readonly string[]) {
  let text = escaped(lines.map(oneLine).join("\n"));
  if (text.length > MAX_SECTION) {
    const kept = text.slice(0, MAX_SECTION - CUT.length);
    text = kept.replace(/&\w*$/, "").toWellFormed() + CUT;
  }
  return { type: "section", text: { type: "plain_text", text, emoji: false } };
}

function inputLines({ input, inputOmitted }: ApprovalNotice): string[] {
  if (inputOmitted) return ["The input is too large to show here."];
  return input === undefined ? [] : `Input: ${JSON.stringify(input, null, 2)}`.split("\n");
}

function messageOf(notice: ApprovalNotice) {
  const { capabilityId, status, actor, reasons, risk, expiresAt, url } = notice;
  const state =
    status === "pending" ? "needs approval" : `needed approval, and was ${status === "rejected" ? status : "approved"}`;
  const title = `${capabilityId} ${state}`;
  const name = actor.displayName ? `${actor.displayName} (${actor.id})` : actor.id;
  const sections = [
    [title, `Risk: ${risk}. Expires: ${expiresAt}`, `For: ${name}${actor.tenant ? `, in ${actor.tenant}` : ""}`],
    reasons.map((reason) => `Reason: ${reason}`),
    inputLines(notice),
  ];
  const link = url && `<${escaped(url).replaceAll("|", "%7C")}|Open the request>`;
  return {
    // For a phone's notification. It holds only what the application's own code says.
    text: escaped(title),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      ...sections.filter((lines) => lines.length > 0).map(plainSection),
      ...(link ? [{ type: "section", text: { type: "mrkdwn", text: link, verbatim: true } }] : []),
    ],
  };
}

const optionsRule = is.shape({ url: httpUrl, consoleUrl: httpUrl }, ["url"]);

/** Posts each request that waits for an approver to the channel of an incoming webhook. */
export function createSlackNotifier(options: SlackNotifierOptions): ApprovalNotifier {
  is.assertValid("Slack notifier options", options, optionsRule);
  const { url, consoleUrl } = options;
  return async function slack(record, { signal }) {
    await postJson(url, JSON.stringify(messageOf(await noticeOf(record, consoleUrl))), signal);
  };
}
