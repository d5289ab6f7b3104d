// Stands in for a language model. It knows two requests, and reports each tool's result.
import { MockLanguageModelV4, simulateReadableStream } from "ai/test";
import type { ToolResult } from "orpc-agent/ai-sdk";
import type { Order } from "./shop.js";

type Prompt = Parameters<MockLanguageModelV4["doStream"]>[0]["prompt"];
type Move = string | { toolName: string; input: object };

function report(result: ToolResult<Order> | undefined): string {
  if (!result) return "All right, I have left it as it is.";
  if (result.status === "approval-required") return "I have asked a manager, and will tell you when they answer.";
  if (result.status === "error") return `Sorry. ${result.error.message} ${Object(result.error.details).comment ?? ""}`;
  const { item, refunded, cancelled } = result.data;
  return `Done. ${item}: ${cancelled ? "cancelled" : "not cancelled"}, $${refunded} refunded.`;
}

function nextMove(prompt: Prompt): Move {
  const part = prompt.at(-1)?.content.at(-1);
  if (typeof part === "object" && part.type === "tool-result")
    return report(part.output.type === "json" ? (part.output.value as unknown as ToolResult<Order>) : undefined);
  const text = typeof part === "object" && part.type === "text" ? part.text : "";
  const orderId = /order_\d+/.exec(text)?.[0];
  const amount = Number(/\$(\d+)/.exec(text)?.[1]);
  if (orderId && /cancel/i.test(text)) return { toolName: "orders_cancel", input: { orderId } };
  if (orderId && amount) return { toolName: "orders_refund", input: { orderId, amount } };
  return "I am only a script. Try “Cancel order_1002” or “Refund $400 of order_1001”.";
}

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

function chunksOf(move: Move) {
  const id = crypto.randomUUID();
  const finish = (unified: "stop" | "tool-calls") =>
    ({ type: "finish", finishReason: { unified, raw: undefined }, usage }) as const;
  if (typeof move !== "string") {
    const call = {
      type: "tool-call",
      toolCallId: id,
      toolName: move.toolName,
      input: JSON.stringify(move.input),
    } as const;
    return [call, finish("tool-calls")];
  }
  return [
    { type: "text-start", id },
    { type: "text-delta", id, delta: move },
    { type: "text-end", id },
    finish("stop"),
  ] as const;
}

export const model = new MockLanguageModelV4({
  doStream: async ({ prompt }) => ({ stream: simulateReadableStream({ chunks: [...chunksOf(nextMove(prompt))] }) }),
});
