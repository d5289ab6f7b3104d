import * as core from "orpc-agent";
import { toTools } from "orpc-agent/tools";
import { expect, test, vi } from "vitest";
import { alice, approvals, capability, createOffice, LISTED, user } from "./support/office.mjs";
import { breaches } from "./support/providers.js";
import { runtimeOf } from "./support/tool.js";

const byName = async (runtime, options) =>
  Object.fromEntries((await toTools(runtime, { ...alice, ...options })).map((tool) => [tool.name, tool]));
const names = async (runtime, options) => Object.keys(await byName(runtime, options));

async function resultOf(output) {
  const { give } = await byName(runtimeOf({ give: capability().handler(() => output) }, { onError: () => {} }));
  return give.execute({});
}

test("an output is JSON-safe, with nothing dropped", async () => {
  const shared = { n: 1 };
  const loop = { shared };
  loop.self = loop;
  const forms = [
    [new Date(0), "1970-01-01T00:00:00.000Z"],
    [-(2n ** 64n), "-18446744073709551616"],
    [new Set([1n]), ["1"]],
    [new Map([[{ id: 1 }, new Set()]]), [[{ id: 1 }, []]]],
    [
      [Number.NaN, -Infinity, undefined],
      ["NaN", "-Infinity", null],
    ],
    [
      [Buffer.from("hi"), Uint8Array.of(0, 104, 105).subarray(1), Uint8Array.of(104, 105).buffer],
      ["aGk=", "aGk=", "aGk="],
    ],
    [BigInt64Array.of(1n), ["1"]],
    [
      [new URL("https://example.com/"), /a/g],
      ["https://example.com/", "/a/g"],
    ],
    [new File(["hi"], "a.txt", { type: "text/plain" }), { name: "a.txt", type: "text/plain", base64: "aGk=" }],
    [
      [shared, loop],
      [{ n: 1 }, { shared: { n: 1 }, self: "[Circular]" }],
    ],
    [JSON.parse('{"__proto__":1}'), JSON.parse('{"__proto__":1}')],
    ["half \uD83D", "half \uFFFD"],
  ];
  expect(await resultOf(forms.map(([value]) => value))).toStrictEqual({
    status: "ok",
    data: forms.map(([, json]) => json),
  });
});

test("an output that cannot be read says that the call ran", async () => {
  const toJSON = () => {
    throw new Error("hunter2");
  };
  const error = { code: "INTERNAL_ERROR", message: "The call ran, but its result cannot be shown.", retryable: false };
  expect(await resultOf({ toJSON })).toEqual({ status: "error", error });
});

test("scope, filter and toolNaming shape the list, each for its own request", async () => {
  const { runtime } = createOffice(core);
  const scope = { tags: ["notes"], ids: ["pay"] };
  expect(await names(runtime, { scope, toolNaming: (id) => id.replace(".", "-") })).toEqual(["notes-echo", "pay"]);
  expect(await names(runtime, { scope, toolNaming: (id) => id.replace(".", "__") })).toEqual(["notes__echo", "pay"]);
  expect(await names(runtime, { filter: ({ requiresApproval }) => requiresApproval })).toEqual(["pay"]);
  expect(await names(runtime)).toEqual(LISTED);
});

test("a name that providers would refuse, or that is taken, fails at start-up with the fix", async () => {
  const tool = (meta) => capability(meta).handler(() => {});
  const long = "x".repeat(81);
  for (const id of [long, "with space"])
    expect(() => runtimeOf({ [id]: tool() })).toThrow(/set meta.agent.adapters.aiSdk.toolName/);
  const renamed = tool({ expose: { aiSdk: true }, adapters: { aiSdk: { toolName: "short" } } });
  expect(await names(runtimeOf({ [long]: renamed }), { toolNaming: () => "other" })).toEqual(["short"]);
  const runtime = runtimeOf({ approvals: { resume: tool() }, other: tool() });
  await expect(names(runtime, { toolNaming: (id) => id })).rejects.toThrow(/approvals.resume: .*toolName/);
  await expect(names(runtime, { toolNaming: () => "same" })).rejects.toThrow(/collides/);
  await expect(names(runtime, { approvals })).rejects.toThrow(/takes the name approvals_resume/);
});

test("bad options are refused, all listed, and a bad actor gets no tools", async () => {
  const { runtime } = createOffice(core);
  await expect(
    toTools(runtime.registry, { context: {}, schemaProfile: "openai", filter: async () => false }),
  ).rejects.toThrow(/createAgentRuntime[\s\S]*openai-strict[\s\S]*synchronous[\s\S]*actor is required/);
  await expect(names(runtime, { actor: { id: "" } })).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
});

test("tool sets share neither their caller nor their schemas", async () => {
  const { runtime } = createOffice(core);
  const actor = user("user_1");
  const first = await byName(runtime, { actor });
  actor.id = "user_2";
  first.pay.inputSchema.properties.dollars.type = "string";
  const second = await byName(runtime, { actor });
  expect(second.pay.inputSchema.properties.dollars.type).toBe("number");
  expect([(await first.whoami.execute()).data.id, (await second.whoami.execute()).data.id]).toEqual([
    "user_1",
    "user_2",
  ]);
});

test.each(["the tool set's", "the call's"])("%s signal cancels a call", async (whose) => {
  const { runtime, state } = createOffice(core);
  const [set, call] = [new AbortController(), new AbortController()];
  const running = (await byName(runtime, { signal: set.signal })).hang.execute({}, { signal: call.signal });
  await vi.waitFor(() => expect(state.started).toBe(1), { timeout: 30_000 });
  (whose === "the call's" ? call : set).abort();
  expect([(await running).error.code, state.aborted]).toEqual(["CANCELLED", 1]);
});

test("approvals_resume runs nothing that was asked for on another surface, and takes any argument calmly", async () => {
  const { runtime, approve, state } = createOffice(core);
  const { approval } = await runtime.invoke("pay", { dollars: 1 }, { ...alice, surface: "mcp" });
  await approve(approval.id);
  const { approvals_resume } = await byName(runtime, { approvals });
  for (const args of [{ approvalId: approval.id }, { approvalId: {} }, {}, null]) {
    expect((await approvals_resume.execute(args)).error.code).toBe("APPROVAL_NOT_FOUND");
  }
  expect(state.paid).toEqual([]);
});

test.each(["openai-strict", "gemini"])("approvals_resume keeps to %s too", async (schemaProfile) => {
  const { approvals_resume } = await byName(createOffice(core).runtime, { approvals, schemaProfile });
  expect(breaches(approvals_resume.inputSchema, schemaProfile)).toEqual([]);
});

test("a link that fails is reported, and the model still gets the request", async () => {
  const { runtime, faults } = createOffice(core);
  const { pay } = await byName(runtime, { approvals: { url: () => Promise.reject(new Error("down")) } });
  expect(Object.keys(await pay.execute({ dollars: 1 }))).toEqual(["status", "approvalId", "message", "expiresAt"]);
  expect(faults.map(({ cause }) => cause.message)).toEqual(["down"]);
});

test("a failure that the model is not told of reaches onError, and one that it is told of does not", async () => {
  const reported = [];
  const thrown = new TypeError("db is undefined");
  const broken = capability().handler(() => Promise.reject(thrown));
  const runtime = runtimeOf({ broken }, { onError: (error) => reported.push(error) });
  const tools = await byName(runtime);
  expect((await tools.broken.execute({})).error.code).toBe("INTERNAL_ERROR");
  expect((await tools.broken.execute({}, { signal: AbortSignal.abort() })).error.code).toBe("CANCELLED");
  expect(reported.map((error) => error.cause.cause)).toEqual([thrown]);
});

test("an output's key named __proto__ stays data", async () => {
  const json = '{"a":1,"__proto__":{"b":2},"c":3}';
  expect(JSON.stringify((await resultOf(JSON.parse(json))).data)).toBe(json);
});

test("an output that JSON would show as empty is shown whole, or is an error", async () => {
  expect((await resultOf(new Headers({ a: "b" }))).data).toEqual([["a", "b"]]);
  for (const output of [{ rows: Promise.resolve([]) }, new ReadableStream()]) {
    expect((await resultOf(output)).error.message).toBe("The call ran, but its result cannot be shown.");
  }
});
