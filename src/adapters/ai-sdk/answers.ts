// Reads the user's answers to the SDK's approval requests out of a chat's history. A client wrote that history, so
// an answer counts only for a request that the store holds.
import type { ModelMessage, UIMessage } from "ai";

export interface ChatAnswer {
  toolName: string;
  toolCallId: string;
  input: unknown;
  approved: boolean;
  reason: unknown;
  /** The SDK's id for its question, which is new each time, even if the call's id is not. */
  approvalId: unknown;
}

/** The fields of the parts that matter here, in either form of message. Version 5 of the SDK has no such types. */
interface ChatPart extends Partial<ChatAnswer> {
  type: string;
  state?: string;
  approval?: { id?: string; approved?: boolean; reason?: string };
}

export type ChatHistory = readonly (UIMessage | ModelMessage)[];

const listed = (parts: unknown): ChatPart[] => (Array.isArray(parts) ? parts.map(Object) : []);
const contentOf = (message: unknown) => listed(Object(message).content);

/** What `useChat` sends: the answers that the server has not yet acted on. */
const inUIMessages = (history: ChatHistory) =>
  history
    .flatMap((message) => listed(Object(message).parts))
    .filter(({ state }) => state === "approval-responded")
    .map(({ type, toolName = String(type).replace(/^tool-/, ""), toolCallId, input, approval }) => ({
      toolName,
      toolCallId,
      input,
      approved: approval?.approved,
      reason: approval?.reason,
      approvalId: approval?.id,
    }));

/**
 * What the SDK itself acts on: the answers in the last message. A "yes" that has its result there is spent.
 * A "no" also counts if the user has written since, as long as the model has not.
 */
function inModelMessages(history: ChatHistory) {
  const last = contentOf(history.at(-1));
  const unanswered = history.slice(history.findLastIndex((message) => Object(message).role === "assistant") + 1, -1);
  const earlier = unanswered.flatMap(contentOf).filter(({ approved }) => approved === false);
  const responses = [...earlier, ...last].filter(({ type }) => type === "tool-approval-response");
  if (responses.length === 0) return [];
  const parts = history.flatMap((message) => (Object(message).role === "assistant" ? contentOf(message) : []));
  const index = (all: ChatPart[], type: string, key: "approvalId" | "toolCallId") =>
    new Map(all.filter((part) => part.type === type).map((part) => [part[key], part]));
  const requests = index(parts, "tool-approval-request", "approvalId");
  const calls = index(parts, "tool-call", "toolCallId");
  const results = index(last, "tool-result", "toolCallId");
  return responses.flatMap(({ approvalId, approved, reason }) => {
    const call = calls.get(requests.get(approvalId)?.toolCallId);
    return call && !(approved && results.has(call.toolCallId)) ? [{ ...call, approved, reason, approvalId }] : [];
  });
}

export const answersIn = (history: ChatHistory = []) =>
  [...inUIMessages(history), ...inModelMessages(history)].filter(
    ({ toolCallId }) => typeof toolCallId === "string",
  ) as ChatAnswer[];
