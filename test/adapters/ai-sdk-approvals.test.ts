import { rmSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { deferred } from "../support/runtime.js";
import { install, scriptedModel } from "./support/ai-sdk.js";
import { createBank } from "./support/bank.js";
import { alice, capability, manager, user } from "./support/office.mjs";

function installed(name) {
  const app = {};
  beforeAll(async () => void Object.assign(app, await install(name)));
  afterAll(() => rmSync(app.folder, { recursive: true }));
  return app;
}

const ASK = { id: "1", role: "user", parts: [{ type: "text", text: "Go." }] };
const toolParts = (messages) => messages.at(-1).parts.filter(({ type }) => type.startsWith("tool-"));
const resultsOf = (messages) =>
  toolParts(messages).map(({ output, state }) => output?.error?.code ?? output?.status ?? state);

/** What `useChat` sends once the user has pressed a button. `change` edits the part, as a client could. */
function answered(messages, approval, change = {}) {
  const copy = structuredClone(messages);
  const part = toolParts(copy).findLast(({ state }) => state === "approval-requested");
  Object.assign(part, { state: "approval-responded", approval: { ...part.approval, ...approval }, ...change });
  return copy;
}

describe.each([
  ["ai6", "v3"],
  ["ai", "v4"],
])("a chat on %s", (name, version) => {
  const app = installed(name);

  /** One request to a chat's route, whose model makes these calls. Gives the messages that the page then has. */
  async function post({ runtime }, messages, calls = [], options = {}) {
    const { convertToModelMessages, streamText } = app.ai;
    const tools = await app.toAISDKTools(runtime, { ...alice, correlationId: "chat_1", messages, ...options });
    const model = scriptedModel(version, [calls]);
    const run = streamText({ model, tools, messages: await convertToModelMessages(messages, { tools }) });
    const finished = deferred();
    const onFinish = (end) => finished.resolve(end.messages);
    for await (const chunk of run.toUIMessageStream({ originalMessages: structuredClone(messages), onFinish })) {
      expect(chunk.type, chunk.errorText).not.toBe("error");
    }
    return Object.assign(await finished.promise, { model });
  }
  const history = (messages) => [...messages];
  const ask = async (bank, ...calls) => history(await post(bank, [ASK], calls));

  test("the user confirms with the SDK's own part, and a replay runs nothing more", async () => {
    const bank = createBank(app.core);
    const asked = await ask(bank, ["send", { amount: 5 }]);
    expect([resultsOf(asked), bank.runs]).toEqual([["approval-requested"], []]);
    expect(await bank.runtime.approvals.list()).toMatchObject([{ waitingFor: "requester", toolCallId: "call_1_0" }]);
    const yes = answered(asked, { approved: true });
    const replies = [...(await Promise.all([post(bank, yes), post(bank, yes)])), await post(bank, yes)];
    for (const reply of replies) expect(toolParts(reply)[0].output).toEqual({ status: "ok", data: { runs: 1 } });
    expect(bank.runs).toEqual(["send 5"]);
    expect((await bank.eventsOf("requested"))[0].data.toolCallId).toBe("call_1_0");
  });

  test("a policy asks for only some calls, and the others run at once", async () => {
    const bank = createBank(app.core);
    const asked = await ask(bank, ["tip", { amount: 1 }], ["tip", { amount: 9 }], ["tip", {}], ["lend", { amount: 1 }]);
    expect(resultsOf(asked)).toEqual(["ok", "approval-requested", "INPUT_INVALID", "approval-required"]);
    await post(bank, answered(asked, { approved: true }));
    expect(bank.runs).toEqual(["tip 1", "tip 9"]);
  });

  test.each(["UI", "model"])("a no is audited from %s messages, and no later yes undoes it", async (form) => {
    const bank = createBank(app.core);
    const asked = await ask(bank, ["send", { amount: 5 }]);
    const no = answered(asked, { approved: false, reason: "Too much." });
    await post(bank, no, [], form === "UI" ? {} : { messages: await app.ai.convertToModelMessages(no) });
    expect(await bank.eventsOf("rejected")).toMatchObject([{ data: { by: "requester" } }]);
    expect((await bank.runtime.approvals.list())[0].decisions).toMatchObject([{ comment: "Too much." }]);
    expect(resultsOf(await post(bank, answered(asked, { approved: true })))).toEqual(["APPROVAL_REJECTED"]);
    expect(bank.runs).toEqual([]);
  });

  test.each([
    ["at once", []],
    // Version 6 itself refuses such a history.
    ...(name === "ai" ? [["with the user's next message", [{ ...ASK, id: "2" }]]] : []),
  ])("a no that is sent %s is audited with no `messages` option", async (_, later) => {
    const bank = createBank(app.core);
    const unwired = { messages: undefined };
    const asked = history(await post(bank, [ASK], [["send", { amount: 5 }]], unwired));
    const no = await app.ai.convertToModelMessages([...answered(asked, { approved: false }), ...later]);
    const { send } = await app.toAISDKTools(bank.runtime, { ...alice, correlationId: "chat_1" });
    await app.ai.generateText({ model: scriptedModel(version, []), tools: { send: { ...send } }, prompt: no });
    expect(await bank.eventsOf("rejected")).toMatchObject([{ data: { by: "requester" } }]);
    const yes = answered(asked, { approved: true });
    expect([resultsOf(await post(bank, yes, [], unwired)), bank.faults]).toEqual([["APPROVAL_REJECTED"], []]);
  });

  test.each([
    ["other arguments", { input: { amount: 900 } }, {}],
    ["another call's id", { toolCallId: "call_9" }, {}],
    ["a tool that needs no confirmation", { type: "tool-save" }, {}],
    ["a tool that needs a manager", { type: "tool-lend" }, {}],
    ["another chat", {}, { correlationId: "chat_2" }],
    ["no chat", {}, { correlationId: undefined }],
    ["another user", {}, { actor: user("user_2") }],
    ["another tenant", {}, { actor: { ...alice.actor, tenant: "south" } }],
    ["another workspace", {}, { actor: { ...alice.actor, attributes: { workspace: "south" } } }],
  ])("a yes for %s runs nothing, however often it is sent", async (_, change, options) => {
    const bank = createBank(app.core);
    const forged = answered(await ask(bank, ["send", { amount: 5 }]), { approved: true }, change);
    for (const _attempt of [1, 2]) expect(resultsOf(await post(bank, forged, [], options))).not.toContain("ok");
    expect(bank.runs).toEqual([]);
    expect(await bank.runtime.approvals.list()).toMatchObject([{ status: "pending", decisions: [] }]);
  });

  test.each(["false", 1])("an answer of %j is no yes", async (approved) => {
    const bank = createBank(app.core);
    const asked = await ask(bank, ["send", { amount: 5 }]);
    // Version 6 itself refuses such a history.
    for (const type of ["tool-send", "tool-save"])
      await post(bank, answered(asked, { approved }, { type })).catch(() => {});
    expect([bank.runs, await bank.runtime.approvals.list()]).toMatchObject([[], [{ decisions: [] }]]);
  });

  test("an old yes confirms no later call to which the provider gave the same id", async () => {
    const bank = createBank(app.core);
    const yes = answered(await ask(bank, ["send", { amount: 5 }]), { approved: true });
    await post(bank, yes);
    const again = await ask(bank, ["send", { amount: 900 }]);
    await post(bank, yes);
    expect(bank.runs).toEqual(["send 5"]);
    await post(bank, answered(again, { approved: true }));
    expect(bank.runs).toEqual(["send 5", "send 900"]);
  });

  test.each([
    ["yes", true, { status: "ok", data: { runs: 1 } }, ["send 5"]],
    ["no", false, undefined, []],
  ])("a replayed %s does not answer a later call with the same id and input", async (_, approved, output, runs) => {
    const bank = createBank(app.core);
    const old = answered(await ask(bank, ["send", { amount: 5 }]), { approved });
    await post(bank, old);
    const again = await ask(bank, ["send", { amount: 5 }]);
    const replay = await post(bank, old);
    expect([toolParts(replay)[0].output, bank.runs]).toEqual([output, runs]);
    expect((await bank.runtime.approvals.list())[1]).toMatchObject({ status: "pending", decisions: [] });
    await post(bank, answered(again, { approved: true }));
    expect(bank.runs).toEqual([...runs, "send 5"]);
  });

  test("the model cannot confirm, by resuming or by calling again", async () => {
    const bank = createBank(app.core);
    await ask(bank, ["send", { amount: 5 }]);
    const [{ id: approvalId }] = await bank.runtime.approvals.list();
    const calls = [
      ["approvals_resume", { approvalId, status: "approved" }],
      ["send", { amount: 5, approved: true }],
    ];
    const reply = await post(bank, [ASK], calls, { approvals: { resumeTool: true } });
    expect([resultsOf(reply), bank.runs]).toEqual([["APPROVAL_PENDING", "approval-requested"], []]);
  });

  test("a call that needs both gets both, runs by itself, and the chat goes on", async () => {
    const ended = deferred();
    const bank = createBank(app.core, { run: { context: () => ({}) }, onOutcome: ended.resolve });
    onTestFinished(() => bank.runtime.close());
    const waiting = history(
      await post(bank, answered(await ask(bank, ["send", { amount: 5000 }]), { approved: true })),
    );
    const { approvalId, message } = toolParts(waiting)[0].output;
    expect([message, bank.runs]).toEqual([expect.stringMatching(/needs approval.*it runs by itself/), []]);
    expect(await app.outcomeMessage(bank.runtime, await bank.runtime.approvals.get(approvalId))).toBeUndefined();
    await bank.decide(approvalId);
    const news = await app.outcomeMessage(bank.runtime, await ended.promise);
    const { model } = await post(bank, [...waiting, news]);
    expect(model.outputs().at(-1).value).toEqual({ status: "ok", data: { runs: 1 } });
    const late = await post(bank, [ASK], [["approvals_resume", { approvalId }]], { approvals: { resumeTool: true } });
    expect([toolParts(late)[0].output.data, bank.runs]).toEqual([{ runs: 1 }, ["send 5000"]]);
  });

  test("a call goes on to the manager whom a policy asks for only after the yes", async () => {
    const bank = createBank(app.core);
    const reply = await post(bank, answered(await ask(bank, ["wire", { amount: 5000 }]), { approved: true }));
    const { waitingFor } = await bank.runtime.approvals.get(toolParts(reply)[0].output.approvalId);
    expect([waitingFor, bank.runs]).toEqual(["approver", []]);
  });

  test("a yes that answered two requests for one call is replayed to the later one", async () => {
    const bank = createBank(app.core);
    const yes = answered(await ask(bank, ["wire", { amount: 5000 }]), { approved: true });
    const [{ output }] = toolParts(await post(bank, yes));
    await bank.decide(output.approvalId);
    expect([resultsOf(await post(bank, yes)), resultsOf(await post(bank, yes))]).toEqual([["ok"], ["ok"]]);
    expect(bank.runs).toEqual(["wire 5000"]);
  });

  test("a chat can be told that a request was cancelled", async () => {
    const bank = createBank(app.core);
    const [{ output }] = toolParts(await ask(bank, ["lend", { amount: 5 }]));
    const news = await app.outcomeMessage(bank.runtime, await bank.runtime.approvals.cancel(output.approvalId));
    expect(news.parts[0].output.error.code).toBe("APPROVAL_CANCELLED");
  });

  test("a chat gets news of a manager's no, with the comment, but not of what it saw happen", async () => {
    const bank = createBank(app.core, { run: { context: () => ({}) } });
    onTestFinished(() => bank.runtime.close());
    const [{ output }] = toolParts(await ask(bank, ["lend", { amount: 5 }]));
    await bank.decide(output.approvalId, "rejected", "Ask for less.");
    await post(bank, answered(await ask(bank, ["send", { amount: 1 }]), { approved: true }));
    await post(bank, answered(await ask(bank, ["send", { amount: 2 }]), { approved: false }));
    const news = await Promise.all(
      (await bank.runtime.approvals.list()).map((each) => app.outcomeMessage(bank.runtime, each)),
    );
    expect(news.map((each) => each?.parts[0].output.error)).toMatchObject([
      { code: "APPROVAL_REJECTED", details: { comment: "Ask for less." } },
      undefined,
      undefined,
    ]);
  });
});

describe("ai 7 with its telemetry off", () => {
  const app = installed("ai");

  test("a route that could not hear a no is told so, once", async () => {
    const bank = createBank(app.core);
    const faultsAfter = async (amount, options) => {
      const tools = await app.toAISDKTools(bank.runtime, { ...alice, ...options });
      const model = scriptedModel("v4", [[["send", { amount }]]]);
      await app.ai.generateText({ model, tools, prompt: "Go.", telemetry: { isEnabled: false } });
      return bank.faults.length;
    };
    expect([await faultsAfter(1, { messages: [] }), await faultsAfter(2), await faultsAfter(3)]).toEqual([0, 1, 1]);
    expect(bank.faults[0].message).toContain("no `messages`");
  });
});

describe.each([
  ["ai5", "v2"],
  ["ai6", "v3"],
  ["ai", "v4"],
])("news of a request on %s, with no resume tool", (name, version) => {
  const app = installed(name);

  /** What the model is given of an approved call's output, in a route that validates its history as the SDK advises. */
  async function hear(output, toolsFrom = (tools) => tools) {
    const op = capability({ approval: { required: true } }).handler(() => output);
    const runtime = app.core.createAgentRuntime({ registry: app.core.createCapabilityRegistry({ op }) });
    const tools = toolsFrom(await app.toAISDKTools(runtime, alice));
    const { approvalId } = await tools.op.execute({}, {});
    await runtime.approvals.decide(approvalId, { status: "approved", approver: manager });
    await runtime.resume(approvalId, { context: {} });
    const news = await app.outcomeMessage(runtime, await runtime.approvals.get(approvalId));
    const valid = await app.ai.validateUIMessages({ messages: [ASK, news], tools });
    const messages = await app.ai.convertToModelMessages(valid, { tools });
    const model = scriptedModel(version, [[["approvals_resume", { approvalId }]]]);
    await app.ai.generateText({ model, tools, messages, stopWhen: app.ai.stepCountIs(2) });
    expect(model.requests.map((request) => request.tools.map((tool) => tool.name))).toEqual([["op"], ["op"]]);
    const [given, imitated] = model.outputs();
    expect(JSON.stringify(imitated)).toContain("error");
    return given;
  }

  test("reaches the model, even among other tools", async () => {
    expect((await hear("Refunded.", (tools) => ({ ...tools }))).value).toEqual({ status: "ok", data: "Refunded." });
  });

  test("gives a file as a part of its own", async () => {
    const { value } = await hear(new Blob(["picture"], { type: "image/png" }));
    expect(value).toMatchObject([{ text: expect.stringContaining('"attachment":1') }, { mediaType: "image/png" }]);
  });
});

describe("ai5, which has no approval parts", () => {
  const app = installed("ai5");

  test("the page's own id for an answer is kept, and one that is too long is refused", async () => {
    const { runtime, runs } = createBank(app.core);
    const { approvalId } = await (await app.toAISDKTools(runtime, alice)).send.execute({ amount: 5 }, {});
    const confirm = (answerId) => runtime.confirm(approvalId, { status: "approved", answerId, ...alice });
    expect([(await confirm("x".repeat(201))).status, runs]).toEqual(["failed", []]);
    await confirm("click_1");
    expect((await runtime.approvals.get(approvalId)).decisions).toMatchObject([{ answerId: "click_1" }]);
  });

  test("the call waits for the user to confirm it elsewhere", async () => {
    const { runtime, runs } = createBank(app.core);
    const tools = await app.toAISDKTools(runtime, alice);
    const model = scriptedModel("v2", [[["send", { amount: 5 }]]]);
    const [{ output }] = (await app.ai.generateText({ model, tools, prompt: "Go." })).toolResults;
    expect([output.message, runs]).toEqual([expect.stringContaining("the user's own confirmation"), []]);
    await runtime.confirm(output.approvalId, { status: "approved", ...alice });
    expect(runs).toEqual(["send 5"]);
  });
});
