// A plain `useChat` page. From orpc-agent it takes only types.
import { useChat } from "@ai-sdk/react";
import {
  DefaultChatTransport,
  type InferUITools,
  isStaticToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  type ToolUIPart,
  type UIDataTypes,
  type UIMessage,
} from "ai";
import type { AISDKTools, ToolResult } from "orpc-agent/ai-sdk";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import type { router } from "./shop.js";

type ShopTools = InferUITools<AISDKTools<typeof router>>;
type ShopMessage = UIMessage<unknown, UIDataTypes, ShopTools>;
type Call = ToolUIPart<ShopTools>;

const SUGGESTIONS = ["Cancel order_1002", "Refund $400 of order_1001"];
const RESULTS = { ok: "Done", "approval-required": "Sent to a manager", error: "Not done" };

location.hash ||= crypto.randomUUID();
const api = `/chats/${location.hash.slice(1)}`;
// The server keeps the history, so only the last message is sent.
const transport = new DefaultChatTransport<ShopMessage>({
  api,
  prepareSendMessagesRequest: ({ messages }) => ({ body: messages.at(-1) ?? {} }),
});

function titleOf(call: Call): string {
  if (call.type === "tool-orders_cancel") return `Cancel ${call.input?.orderId}`;
  return call.type === "tool-orders_refund" ? `Refund $${call.input?.amount} of ${call.input?.orderId}` : call.type;
}

function stateOf(call: Call): string {
  if (call.state === "output-available") return RESULTS[call.output.status];
  if (call.state === "approval-requested") return "Not answered";
  if (call.state === "output-denied") return "Declined";
  return call.state === "output-error" ? RESULTS.error : "Working…";
}

type Answer = (response: { id: string; approved: boolean }) => unknown;

/** `useChat` takes an answer only for the last message, so the others get no `answer`. */
function CallCard({ call, answer }: { call: Call; answer: Answer | false }) {
  return (
    <div className="call">
      <strong>{titleOf(call)}</strong>
      {call.state === "approval-requested" && answer ? (
        <menu>
          <button type="button" onClick={() => answer({ id: call.approval.id, approved: true })}>
            Confirm
          </button>
          <button type="button" onClick={() => answer({ id: call.approval.id, approved: false })}>
            Decline
          </button>
        </menu>
      ) : (
        <p>{stateOf(call)}</p>
      )}
    </div>
  );
}

/** How a request to the manager ended. */
function NewsCard({ result }: { result: ToolResult }) {
  return (
    <div className="call">
      <strong>The request to the manager</strong>
      <p>{RESULTS[result.status]}</p>
    </div>
  );
}

function ChatPage() {
  const { messages, setMessages, sendMessage, addToolApprovalResponse, status, error } = useChat<ShopMessage>({
    transport,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });

  // The server adds to the chat by itself when a manager answers.
  const [saved, setSaved] = useState<ShopMessage[]>();
  const isBusy = !saved || status === "submitted" || status === "streaming";
  useEffect(() => {
    const events = new EventSource(api);
    events.onmessage = ({ data }) => setSaved(JSON.parse(data));
    return () => events.close();
  }, []);
  useEffect(() => {
    if (!isBusy && saved.some(({ id }) => !messages.some((shown) => shown.id === id))) setMessages(saved);
  }, [saved, messages, isBusy, setMessages]);

  return (
    <>
      <h1>Shop chat</h1>
      <div role="log">
        {messages.map(({ id, role, parts }) => (
          <div key={id} className={role}>
            {parts.map((part) => {
              if (part.type === "text") return <p key={part.text}>{part.text}</p>;
              if (part.type === "dynamic-tool")
                return <NewsCard key={part.toolCallId} result={part.output as ToolResult} />;
              return (
                isStaticToolUIPart(part) && (
                  <CallCard
                    key={part.toolCallId}
                    call={part}
                    answer={id === messages.at(-1)?.id && addToolApprovalResponse}
                  />
                )
              );
            })}
          </div>
        ))}
      </div>
      {error && <p role="alert">That was not sent: {error.message}</p>}
      <form action={(form) => void sendMessage({ text: String(form.get("text")) })}>
        <input name="text" aria-label="Message" autoComplete="off" required />
        <button type="submit" disabled={isBusy}>
          Send
        </button>
      </form>
      <menu>
        {SUGGESTIONS.map((text) => (
          <button key={text} type="button" disabled={isBusy} onClick={() => sendMessage({ text })}>
            {text}
          </button>
        ))}
      </menu>
    </>
  );
}

createRoot(document.getElementById("chat") as HTMLElement).render(<ChatPage />);
