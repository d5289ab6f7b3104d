// Checked by the compiler, in types.test.ts, and never run.
import { os } from "@orpc/server";
import { generateText, type InferUITools, type LanguageModel } from "ai";
import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { type AISDKTools, type ToolFile, toAISDKTools } from "orpc-agent/ai-sdk";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const router = {
  orders: {
    refund: os
      .input(z.object({ amount: z.string().transform(Number), by: z.date().optional() }))
      .handler(({ input }) => ({ cents: BigInt(input.amount), at: new Date(), tags: new Set(["a"]) })),
    list: os.handler(() => [{ id: "a" }]),
    find: os.input(z.union([z.object({ id: z.string() }), z.object({ n: z.number() })])).handler(() => {}),
  },
  chart: os.input(z.date().optional()).handler(() => new Blob()),
  ticks: os.handler(async function* () {
    yield 1;
  }),
};
const runtime = createAgentRuntime({ registry: createCapabilityRegistry(router) });
const caller = { actor: { id: "a", kind: "user" }, context: {} } as const;
const tools = await toAISDKTools(runtime, caller);

type Tools = InferUITools<typeof tools>;
type Data<TName extends keyof Tools> = Extract<Tools[TName]["output"], { status: "ok" }>["data"];

expectTypeOf(tools).toEqualTypeOf<AISDKTools<typeof router>>();
expectTypeOf<Tools["orders_refund"]["input"]>().toEqualTypeOf<{ amount: string; by?: string | undefined }>();
expectTypeOf<Data<"orders_refund">>().toEqualTypeOf<{ cents: string; at: string; tags: string[] }>();
expectTypeOf<Data<"orders_list">>().toEqualTypeOf<{ id: string }[]>();
expectTypeOf<Tools["orders_list"]["output"]["status"]>().toEqualTypeOf<"ok" | "approval-required" | "error">();
expectTypeOf<Tools["orders_find"]["input"]>().toEqualTypeOf<{ input: { id: string } | { n: number } }>();
expectTypeOf<Data<"orders_find">>().toEqualTypeOf<null>();
expectTypeOf<Tools["chart"]["input"]>().toEqualTypeOf<{ input?: string }>();
expectTypeOf<Data<"chart">>().toEqualTypeOf<ToolFile>();
expectTypeOf<Data<"ticks">>().toEqualTypeOf<number[]>();
expectTypeOf<Extract<Tools["ticks"]["output"], { status: "streaming" }>["chunk"]>().toEqualTypeOf<number>();

declare const model: LanguageModel;
await generateText({ model, tools, prompt: "", activeTools: ["orders_refund", "approvals_resume"] });
// @ts-expect-error: misspelt
await generateText({ model, tools, prompt: "", activeTools: ["orders_refnud"] });
// @ts-expect-error: misspelt
tools.orders_refnud;

const strict = await toAISDKTools(runtime, { ...caller, schemaProfile: "openai-strict" });
expectTypeOf<InferUITools<typeof strict>["orders_refund"]["input"]>().toEqualTypeOf<unknown>();
// @ts-expect-error: misspelt
strict.orders_refnud;

// Names that the types cannot know.
(await toAISDKTools(runtime, { ...caller, toolNaming: (id) => id.replace(".", "-") }))["orders-refund"];
const loose: AISDKTools = tools;
loose.renamed;
