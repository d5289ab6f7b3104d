import { strict as assert } from "node:assert";
import { call } from "@orpc/server";
import { generateText, tool, zodSchema } from "ai";
import { toAISDKTools } from "orpc-agent/ai-sdk";
import { governed, handWritten, nextInput } from "../hand-written.mjs";
import { measure, reportRatio } from "../measure.mjs";
import { caller, manyProcedures, refund } from "../workload.mjs";

const router = manyProcedures(300);
const runtime = governed(router);

const building = await measure({
  bare: () => call(refund, nextInput(), { context: caller.context }),
  tools: () => toAISDKTools(runtime, caller),
});
reportRatio("toAISDKTools for 300 capabilities, to a bare call", building.tools, building.bare, { atMost: 30 });

let input;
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

async function step(tools, telemetry) {
  input = nextInput();
  const [{ output }] = (await generateText({ model, tools, telemetry, prompt: "Refund it." })).toolResults;
  assert.equal((output.data ?? output).refunded, input.amount);
}

// The best that can be done by hand: the tools are made once, and so is each one's JSON Schema.
const byHand = Object.fromEntries(
  handWritten(router).map(({ name, description, inputSchema, execute }) => [
    name,
    tool({ description, inputSchema: zodSchema(inputSchema), execute }),
  ]),
);
const built = await toAISDKTools(runtime, caller);

// With no `messages`, the adapter registers an integration for the whole process. The others must not pay for it.
const unheard = { integrations: [] };
const chat = { ...caller, messages: [{ role: "user", content: "Refund it." }] };

const contenders = {
  byHand: () => step(byHand, unheard),
  withMessages: async () => step(await toAISDKTools(runtime, chat), unheard),
  first: async () => step(await toAISDKTools(runtime, caller)),
  later: () => step(built),
};
// V8 optimises a path this long only after thousands of steps.
await measure(contenders, { rounds: 10, roundMs: 250 });
const steps = await measure(contenders, { rounds: 31, roundMs: 50 });
const goal = { atMost: 1.05 };
reportRatio("A step with 300 tools, building them included, to one by hand", steps.first, steps.byHand, goal);
reportRatio("The same, when the tools are given the messages", steps.withMessages, steps.byHand, goal);
reportRatio("A new run with the same tools, to one by hand", steps.later, steps.byHand, goal);
