import { ORPCError, os } from "@orpc/server";
import { createCapabilityRegistry, definePolicy, requireApproval } from "orpc-agent";
import { createAgentTestRuntime } from "orpc-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { agent, gated, manager, outcome, requester, setUp } from "../support/runtime.js";

const confirmed = { approval: { by: "requester" } };
const demanding = (demand) => definePolicy("demanding", () => requireApproval({ reason: "Because.", ...demand }));

function confirming(options) {
  const t = setUp({ meta: confirmed, ...options });
  onTestFinished(() => t.runtime.close());
  const answer = (id, status = "approved", more = {}) => t.runtime.confirm(id, { status, ...t.caller, ...more });
  return { ...t, answer };
}

test.each([[{}], [{ meta: {}, policies: [demanding({ by: "requester" })] }]])(
  "a yes runs the call once, and a replay gives the same result (%#)",
  async (options) => {
    const t = confirming({ ...options, approvals: { authorize: () => false } });
    const request = await t.request(5, { toolCallId: "call_1" });
    expect(request).toMatchObject({ waitingFor: "requester", minApprovers: 0, toolCallId: "call_1" });
    const results = await Promise.all([1, 2, 3].map(() => t.answer(request.id)));
    expect([results.map(({ output }) => output), t.runs]).toEqual([[5, 5, 5], [5]]);
    expect((await t.answer(request.id, "rejected")).output).toBe(5);
    expect(t.audit.ofType("capability.approved").map(({ data }) => data.by)).toEqual(["requester"]);
    expect(t.audit.ofType("capability.requested")[0].data.toolCallId).toBe("call_1");
  },
);

test("a no is audited, keeps its comment, and cannot be turned into a yes", async () => {
  const t = confirming();
  const { id } = await t.request();
  const { error } = await t.answer(id, "rejected", { comment: "The other order." });
  expect(error).toMatchObject({ code: "APPROVAL_REJECTED", details: { comment: "The other order." } });
  expect(t.audit.ofType("capability.rejected")[0].data).toEqual({
    approvalId: id,
    approver: requester,
    by: "requester",
  });
  expect([outcome(await t.answer(id)), t.runs]).toEqual(["APPROVAL_REJECTED", []]);
});

test("nobody else can confirm, and a requester cannot confirm what needs someone else", async () => {
  const t = confirming();
  const { id } = await t.request();
  for (const actor of [manager, { ...requester, tenant: "other" }, { ...requester, kind: "service" }]) {
    expect(outcome(await t.answer(id, "approved", { actor }))).toBe("APPROVAL_NOT_FOUND");
    await expect(t.approve(id, actor)).rejects.toThrow();
  }
  expect(outcome(await t.answer(id, "approved", { actor: undefined }))).toBe("UNAUTHENTICATED");
  expect([outcome(await t.answer(id, "yes")), await t.statusOf(id)]).toEqual(["INTERNAL_ERROR", "pending"]);

  const other = confirming({ meta: gated, approvals: { rejectSelfApproval: false } });
  expect((await other.answer((await other.request()).id)).approval).toMatchObject({ status: "pending", decisions: [] });
});

test.each([
  [{ policies: [demanding()] }],
  [{ meta: gated, policies: [demanding({ by: "requester" })] }],
  [{ meta: { approval: { by: "requester", minApprovers: 1 } }, approvals: { rejectSelfApproval: false } }],
])("a call that needs both gets both, in either order (%#)", async (options) => {
  const t = confirming(options);
  const [first, second] = [await t.request(1), await t.request(2)];
  await t.answer(first.id);
  expect((await t.answer(first.id)).approval).toMatchObject({ status: "pending", waitingFor: "approver" });
  expect((await t.approve(second.id)).waitingFor).toBe("requester");
  expect([outcome(await t.resume(first.id)), outcome(await t.resume(second.id))]).toEqual(
    Array(2).fill("APPROVAL_PENDING"),
  );
  await t.approve(first.id);
  expect([(await t.resume(first.id)).output, (await t.answer(second.id)).output]).toEqual([1, 2]);
});

test("a confirmation does not stand in for an approval that is demanded later, nor the reverse", async () => {
  for (const [before, voter, after] of [
    ["requester", requester, "approver"],
    ["approver", manager, "requester"],
  ]) {
    let by = before;
    const t = confirming({ meta: {}, policies: [definePolicy("p", () => requireApproval({ reason: "x", by }))] });
    const { id } = await t.request();
    await t.approve(id, voter);
    by = after;
    expect((await t.resume(id)).approval).toMatchObject({ needsConfirmation: true, minApprovers: 1, decisions: [] });
  }
});

test("a no that comes after the last vote still keeps the call from running", async () => {
  const t = confirming();
  const { id } = await t.request();
  await t.approve(id, requester);
  expect([outcome(await t.answer(id, "rejected")), outcome(await t.resume(id))]).toEqual(
    Array(2).fill("APPROVAL_CANCELLED"),
  );
});

test("each tool call is confirmed on its own, and can be found by its id", async () => {
  const t = confirming();
  const ids = [];
  for (const toolCallId of ["a", "b", "a"]) ids.push((await t.request(1, { toolCallId })).id);
  expect([ids[0] === ids[1], ids[0] === ids[2]]).toEqual([false, true]);
  expect((await t.runtime.approvals.list({ toolCallId: "b" })).map(({ id }) => id)).toEqual([ids[1]]);
});

test("a model cannot confirm through a capability, however that names the user", async () => {
  const make = (meta, handler) => os.meta(agent(meta)).handler(handler);
  const registry = createCapabilityRegistry({
    op: make(confirmed, () => "ran"),
    decide: make({}, ({ input }) => t.approve(input, { ...requester }).catch((error) => error)),
    confirm: make({}, async ({ input }) => (await t.answer(input)).error),
  });
  const t = confirming({ registry });
  const { id } = await t.request();
  const through = async (name, surface) => (await t.runtime.invoke(name, id, { ...t.caller, surface })).output;
  expect([(await through("decide", "aiSdk")).code, (await through("confirm", "aiSdk")).code]).toEqual([
    "FORBIDDEN",
    "FORBIDDEN",
  ]);
  expect((await through("decide", "direct")).status).toBe("approved");
});

test("with approvals.run a yes runs in place, and one that was told of a failure does not run later", async () => {
  const base = os.use(({ context, next }) => (context.from ? next() : Promise.reject(new ORPCError("UNAUTHORIZED"))));
  const run = { context: () => ({ from: "runner" }) };
  const t = confirming({ base, handler: ({ context }) => context.from, approvals: { run } });
  const { id } = await t.request();
  expect(outcome(await t.answer(id))).toBe("UNAUTHENTICATED");
  t.clock.advance("5m");
  await t.runtime.flush();
  expect((await t.answer(id, "approved", { context: { from: "chat" } })).output).toBe("chat");
  expect((await t.runtime.approvals.get(id)).outcome.automatic).toBe(false);
});

test.each([undefined, 2])("the test runtime answers for the requester too (%s approvers)", async (minApprovers) => {
  const op = os.meta(agent({ approval: { by: "requester", minApprovers } })).handler(() => 1);
  const invoke = (approvals) =>
    createAgentTestRuntime({ registry: createCapabilityRegistry({ op }), approvals }).invoke("op", 1, {
      surface: "direct",
    });
  expect([outcome(await invoke("auto-approve")), outcome(await invoke("auto-reject"))]).toEqual([
    "completed",
    "APPROVAL_REJECTED",
  ]);
});
