import { rmSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { runExample } from "../support/docs.js";
import { install, scriptedModel } from "./support/ai-sdk.js";
import { alice, approvals, capability, createOffice, LISTED, PNG, report, user } from "./support/office.mjs";

describe.each([
  ["ai5", "v2"],
  ["ai6", "v3"],
  ["ai", "v4"],
])("%s", (name, version) => {
  let app: Awaited<ReturnType<typeof install>>;
  beforeAll(async () => {
    app = await install(name);
  });
  afterAll(() => rmSync(app.folder, { recursive: true }));

  async function converse(loop, office, steps, options = {}, settings = {}) {
    const model = scriptedModel(version, steps);
    const tools = await app.toAISDKTools(office.runtime, { ...alice, ...options });
    const run = await app.ai[loop]({ model, tools, prompt: "Go.", stopWhen: app.ai.stepCountIs(9), ...settings });
    const parts = [];
    if (loop === "streamText") for await (const part of run.fullStream) parts.push(part);
    return { model, parts, results: model.outputs().map(({ value }) => value) };
  }

  describe.each(["generateText", "streamText"])("%s", (loop) => {
    test("lists what the caller may know of, and every result lets the loop go on", async () => {
      const office = createOffice(app.core);
      const calls = [
        ["whoami"],
        ["notes_echo", { text: 5 }],
        ["crash"],
        ["day", { input: "2027-03-14T01:00:00+01:00" }],
        ["count", { to: 2 }],
        ["notes_erase", ""],
      ];
      const { model, results } = await converse(
        loop,
        office,
        calls.map((call) => [call]),
        { correlationId: "chat_1" },
      );
      expect(model.requests[0].tools.map((tool) => tool.name)).toEqual(LISTED);
      expect(model.requests[0].tools.every((tool) => tool.inputSchema.type === "object")).toBe(true);
      expect(model.outputs().every(({ type }) => type === "json")).toBe(true);
      expect(results).toEqual([
        { status: "ok", data: { id: "user_1", surface: "aiSdk", correlationId: "chat_1", tenant: "north" } },
        { status: "error", error: expect.objectContaining({ code: "INPUT_INVALID" }) },
        { status: "error", error: { code: "INTERNAL_ERROR", message: "The operation failed.", retryable: false } },
        { status: "ok", data: { day: "2027-03-14T00:00:00.000Z", big: "1180591620717411303424", set: [14] } },
        { status: "ok", data: [1, 2] },
        { status: "ok", data: null },
      ]);
      await office.runtime.flush();
      expect(new Set(office.events.map((event) => event.correlationId))).toEqual(new Set(["chat_1"]));
    });

    test("of three gated calls in one step, only the approved one runs, and only for its requester", async () => {
      const office = createOffice(app.core);
      const asked = await converse(loop, office, [[1, 2, 3].map((dollars) => ["pay", { dollars }])], { approvals });
      const [second] = (await office.runtime.approvals.list()).filter(({ input }) => input.dollars === 200);
      expect(asked.results).toContainEqual({
        status: "approval-required",
        approvalId: second.id,
        message: expect.stringContaining("approvals_resume"),
        expiresAt: second.expiresAt.toISOString(),
        url: `https://example.com/approvals/${second.id}`,
      });
      await office.approve(second.id);
      const resumes = [asked.results.map(({ approvalId }) => ["approvals_resume", { approvalId }])];
      const outcomes = async (actor) =>
        (await converse(loop, office, resumes, { approvals, actor })).results
          .map((result) => result.error?.code ?? "ok")
          .sort();
      expect(await outcomes(user("user_2"))).toEqual(Array(3).fill("APPROVAL_NOT_FOUND"));
      expect(await outcomes(alice.actor)).toEqual(["APPROVAL_PENDING", "APPROVAL_PENDING", "ok"]);
      expect(office.state.paid).toEqual([200]);
    });

    test("the loop's abort signal reaches the handler", async () => {
      const office = createOffice(app.core);
      const stop = new AbortController();
      const running = converse(loop, office, [[["hang"]]], {}, { abortSignal: stop.signal }).catch(() => {});
      await vi.waitFor(() => expect(office.state.started).toBe(1), { timeout: 30_000 });
      stop.abort();
      await running;
      expect(office.state.aborted).toBe(1);
    });
  });

  test("a stream gives preliminary results", async () => {
    const { parts } = await converse("streamText", createOffice(app.core), [[["count", { to: 2 }]]]);
    const results = parts.filter(({ type }) => type === "tool-result");
    expect(results.slice(0, 2).map(({ preliminary, output }) => [preliminary, output])).toEqual([
      [true, { status: "streaming", index: 0, chunk: 1 }],
      [true, { status: "streaming", index: 1, chunk: 2 }],
    ]);
    expect(results.filter(({ preliminary }) => !preliminary)).toMatchObject([
      { output: { status: "ok", data: [1, 2] } },
    ]);
  });

  const serving = (router) => ({
    runtime: app.core.createAgentRuntime({ registry: app.core.createCapabilityRegistry(router), onError() {} }),
  });

  test("a stream past maxResultBytes runs to its end, and the model hears so", async () => {
    let sent = 0;
    const send = capability({ sideEffect: "write", stream: { maxChunks: 9 } }).handler(async function* () {
      while (sent < 9) yield `Letter ${++sent}`;
    });
    const { results } = await converse("streamText", serving({ send }), [[["send"]]], { maxResultBytes: 30 });
    expect([results[0].error.code, sent]).toEqual(["RESULT_TOO_LARGE", 9]);
  });

  test("files reach the model as parts of their own, and the application whole", async () => {
    const { model, parts } = await converse("streamText", serving({ report }), [[["report"]]]);
    const [{ type, value }] = model.outputs();
    const [{ text }, ...files] = value;
    expect([type, JSON.parse(text).data.chart]).toEqual([
      "content",
      { name: "chart.png", type: "image/png", attachment: 1 },
    ]);
    const kinds = { v2: ["media", "media"], v3: ["image-data", "file-data"], v4: ["file", "file"] }[version];
    expect(files.map(({ type, mediaType, data }) => [type, mediaType, data.data ?? data])).toEqual([
      [kinds[0], "image/png", PNG.toString("base64")],
      [kinds[1], "application/pdf", btoa("%PDF-1.7")],
    ]);
    expect(parts.find(({ type }) => type === "tool-result").output.data.chart.base64).toBe(PNG.toString("base64"));
  });

  test("a hidden tool, or a name that every object has, is no tool", async () => {
    const { model } = await converse("generateText", createOffice(app.core), [[["secret"], ["constructor"]]]);
    expect(model.outputs().map(({ type }) => type)).toEqual(["error-text", "error-text"]);
  });

  test("the tools fit this version's types, and the context is inferred", async () => {
    const code = `
      import { os } from "@orpc/server";
      import { generateText, type LanguageModel, streamText, type ToolSet } from "ai";
      import { agentProcedure, createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
      import { toAISDKTools } from "orpc-agent/ai-sdk";

      const ping = agentProcedure(os.$context<{ tenant: string }>())
        .meta({ agent: { description: "Ping.", expose: { aiSdk: true }, sideEffect: "none", risk: "low" } })
        .handler(() => "pong");
      const runtime = createAgentRuntime({ registry: createCapabilityRegistry({ ping }) });
      const actor = { id: "user_1", kind: "user" } as const;
      const tools = (await toAISDKTools(runtime, { actor, context: { tenant: "north" } })) satisfies ToolSet;
      export async function unused(model: LanguageModel) {
        // @ts-expect-error The context lacks its tenant.
        await toAISDKTools(runtime, { actor, context: {} });
        streamText({ model, tools, prompt: "" });
        const [result] = (await generateText({ model, tools, prompt: "" })).staticToolResults;
        // @ts-expect-error A result has data only once its status is known.
        result?.output.data;
        return result?.output.status === "approval-required" && result.output.approvalId.length;
      }
      console.log(Object.keys(tools).join());`;
    expect(await runExample(code, { within: app.folder })).toBe("ping\n");
  });
});
