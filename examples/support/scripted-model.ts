// Stands in for a language model: it makes the same calls every time, and then repeats what it was last told.
import { MockLanguageModelV4 } from "ai/test";

const CALLS = [
  { toolName: "orders_get", input: { orderId: "order_1001" } },
  { toolName: "orders_get", input: { orderId: "order_2001" } },
  { toolName: "orders_refund", input: { orderId: "order_1001", amount: 480, reason: "Arrived broken" } },
];

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

export const scriptedModel = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const step = prompt.filter(({ role }) => role === "tool").length;
    const call = CALLS[step];
    if (call) {
      const { toolName, input } = call;
      const content = [
        { type: "tool-call" as const, toolCallId: `call_${step}`, toolName, input: JSON.stringify(input) },
      ];
      return { content, finishReason: { unified: "tool-calls", raw: undefined }, usage, warnings: [] };
    }
    const last = prompt.at(-1);
    const told = last?.role === "user" && last.content.find((part) => part.type === "text")?.text;
    const text = told ? `An update for you. ${told}` : "I cannot see order_2001. Your refund is waiting for a manager.";
    return {
      content: [{ type: "text", text }],
      finishReason: { unified: "stop", raw: undefined },
      usage,
      warnings: [],
    };
  },
});
