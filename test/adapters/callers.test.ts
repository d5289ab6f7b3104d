// What every adapter must hold to when one person calls from several places, or their rights change.
import * as core from "orpc-agent";
import { toAISDKTools } from "orpc-agent/ai-sdk";
import { createMCPServer } from "orpc-agent/mcp";
import { toTools } from "orpc-agent/tools";
import { describe, expect, test } from "vitest";
import { CLIENTS, connect, overPipes } from "./support/mcp.js";
import { capability, manager, user } from "./support/office.mjs";
import { runtimeOf } from "./support/tool.js";

const approvals = { resumeTool: true };

/** Each gives the tools of a caller as `{ descriptions, call }`. */
const ADAPTERS = {
  toTools: (runtime) => async (actor) => {
    const tools = await toTools(runtime, { actor, context: {}, approvals });
    return {
      descriptions: tools.map(({ description }) => description),
      call: (name, args) => tools.find((tool) => tool.name === name).execute(args, { toolCallId: "call_7" }),
    };
  },
  "the AI SDK": (runtime) => async (actor) => {
    const tools = await toAISDKTools(runtime, { actor, context: {}, approvals });
    return {
      descriptions: Object.values(tools).map(({ description }) => description),
      call: (name, args) => tools[name].execute(args, { toolCallId: "call_7", messages: [] }),
    };
  },
  MCP(runtime) {
    let present: unknown;
    const mcp = createMCPServer(runtime, { createContext: () => ({ actor: present, context: {} }), approvals });
    const connecting = overPipes(mcp).then((pipes) => connect(CLIENTS["version 2"], pipes));
    return async (actor) => {
      const { client } = await connecting;
      present = actor;
      const { tools } = await client.request({ method: "tools/list" });
      async function call(name, args) {
        present = actor;
        const _meta = { "claudecode/toolUseId": "call_7" };
        return (await client.callTool({ name, arguments: args, _meta })).structuredContent;
      }
      return { descriptions: tools.map(({ description }) => description), call };
    };
  },
};

describe.each(Object.entries(ADAPTERS))("through %s", (_, adapt) => {
  function setUp() {
    const runs = [];
    const byRole = ({ actor: { attributes } }) =>
      ({ guest: core.deny(), owner: core.allow() })[attributes?.role] ?? core.requireApproval({ reason: "Staff ask." });
    const policies = [core.definePolicy("role", byRole, { phases: ["discovery", "invocation"] })];
    const pay = capability({ sideEffect: "write", policies }).handler(({ context }) => runs.push(context.agent.actor));
    const runtime = runtimeOf({ pay }, { onError() {} });
    const decide = (id, status = "approved", comment = undefined) =>
      runtime.approvals.decide(id, { status, comment, approver: manager });
    return { runs, runtime, decide, as: adapt(runtime) };
  }

  test.each([
    ["workspace", (workspace) => ({ ...user("user_1"), attributes: { workspace } })],
    ["tenant", (tenant) => ({ ...user("user_1"), tenant })],
  ])("nothing approved for one %s runs in another, or is shown there", async (_place, actorIn) => {
    const { runs, decide, as } = setUp();
    const [north, south] = [await as(actorIn("north")), await as(actorIn("south"))];
    const { approvalId } = await north.call("pay");
    expect((await south.call("pay")).approvalId).not.toBe(approvalId);
    await decide(approvalId);
    const resume = async ({ call }) => (await call("approvals_resume", { approvalId })).error?.code ?? "ok";
    expect([await resume(south), await resume(north), await resume(south)]).toEqual([
      "APPROVAL_NOT_FOUND",
      "ok",
      "APPROVAL_NOT_FOUND",
    ]);
    expect(runs).toEqual([actorIn("north")]);
  });

  const withRole = (role) => ({ ...user("user_1"), tenant: "north", attributes: { role } });

  test("a caller who was demoted meanwhile cannot resume", async () => {
    const { runs, decide, as } = setUp();
    const { approvalId } = await (await as(withRole("staff"))).call("pay");
    await decide(approvalId);
    const { status } = await (await as(withRole("guest"))).call("approvals_resume", { approvalId });
    expect([status, runs]).toEqual(["error", []]);
  });

  test("a description says that approval is needed, to just those who need it", async () => {
    const { as } = setUp();
    expect((await as(withRole("staff"))).descriptions[0]).toMatch(/^A test tool.\s+Needs approval/);
    expect((await as(withRole("owner"))).descriptions[0]).toBe("A test tool.");
  });

  test("the call's id reaches the request, and a rejection's comment the model", async () => {
    const { runtime, decide, as } = setUp();
    const { call } = await as(withRole("staff"));
    const { approvalId } = await call("pay");
    expect((await runtime.approvals.get(approvalId)).toolCallId).toBe("call_7");
    await decide(approvalId, "rejected", "Pay half.");
    expect((await call("approvals_resume", { approvalId })).error.details.comment).toBe("Pay half.");
  });
});
