import type { MastraModelConfig } from "@mastra/core/llm";
import { nextMove } from "./script.js";

export const model = {
  specificationVersion: "v2",
  provider: "test",
  modelId: "scripted",
  supportedUrls: {},
  async doGenerate({ prompt, tools }: { prompt: object[]; tools: { name: string }[] }) {
    const results = prompt.map(Object).flatMap(({ role, content }) => (role === "tool" ? content : []));
    const { call, text } = nextMove(
      tools.map(({ name }) => name),
      results.map(({ output }) => JSON.stringify(output.value)),
    );
    const part = call
      ? { type: "tool-call", toolCallId: call.id, toolName: call.name, input: call.json }
      : { type: "text", text };
    return { content: [part], finishReason: call ? "tool-calls" : "stop", usage: {}, warnings: [] };
  },
} as unknown as MastraModelConfig;
