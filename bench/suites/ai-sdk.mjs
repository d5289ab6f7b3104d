import { strict as assert } from "node:assert";
import { call } from "@orpc/server";
import { generateText, tool } from "ai";
import { allow, createAgentRuntime, createCapabilityRegistry, definePolicy } from "orpc-agent";
import { toAISDKTools } from "orpc-agent/ai-sdk";
import { handWritten } from "../hand-written.mjs";
import { measure, reportRatio } from "../measure.mjs";
import { caller, input, manyProcedures, refund } from "../workload.mjs";

const router = manyProcedures(300);
const runtime = createAgentRuntime({
  registry: createCapabilityRegistry(router),
  policies: [definePolicy("everyone", () => allow(), { phases: ["discovery"] })],
});

const building = await measure({
  bare: () => call(refund, input, { context: caller.context }),
  tools: () => toAISDKTools(runtime, caller),
});
reportRatio("toAISDKTools for 300 capabilities, to a bare call", building.tools, building.bare, { atMost: 30 });

const model = {
  specificationVersion: "v4",
  provider: "bench",
  modelId: "scripted",
  supportedUrls: {},
  doGenerate: async () => ({
    content: [{ type: "tool-call", toolCallId: "call_1", toolName: "tool7", input: JSON.stringify(input) }],
    finishReason: { unified: "tool-calls" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  }),
};

const plain = handWritten(router);
const byHand = () => Object.fromEntries(plain.map(({ name, ...definition }) => [name, tool(definition)]));
async function step(tools) {
  const [{ output }] = (await generateText({ model, tools, prompt: "Refund it." })).toolResults;
  assert.equal((output.data ?? output).refunded, input.amount);
}

const steps = await measure({
  byHand: () => step(byHand()),
  governed: async () => step(await toAISDKTools(runtime, caller)),
});
reportRatio("One generateText step with 300 tools, to the same tools by hand", steps.governed, steps.byHand, {
  atMost: 0.25,
});
