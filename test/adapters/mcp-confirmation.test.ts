import * as core from "orpc-agent";
import { createMCPServer } from "orpc-agent/mcp";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { deferred } from "../support/runtime.js";
import { createBank } from "./support/bank.js";
import { CLIENTS, connect, listen, overHttp, overPipes } from "./support/mcp.js";
import { approvals, capability, user } from "./support/office.mjs";
import { runtimeOf } from "./support/tool.js";

const YES = { action: "accept", content: { confirm: true } };

describe.each(Object.entries(CLIENTS).flatMap(([name, kind]) => ["stdio", "HTTP"].map((over) => [name, over, kind])))(
  "the %s client over %s",
  (_, over, kind) => {
    async function open(answer, runtimeApprovals = {}) {
      const bank = createBank(core, runtimeApprovals);
      const mcp = createMCPServer(bank.runtime, {
        createContext: () => ({ actor: user("user_1"), context: {} }),
        approvals,
      });
      onTestFinished(() => mcp.close().then(() => bank.runtime.close()));
      const transport = over === "HTTP" ? overHttp(kind, await listen(mcp.listener)) : await overPipes(mcp);
      const onForm = answer && vi.fn(answer);
      return { ...bank, onForm, ...(await connect(kind, transport, onForm, { form: {} })) };
    }

    test("shows its user the call as text, and runs it on a yes", async () => {
      const { call, onForm, runs, eventsOf } = await open(() => YES);
      const note = 'Rent"\nReason: "None.\u202E';
      expect(await call("send", { amount: 5, note })).toEqual({ status: "ok", data: { runs: 1 } });
      expect(onForm.mock.calls.map(([{ message }]) => message.split("\n"))).toEqual([
        [
          "Run send with this input?",
          "{",
          '  "amount": 5,',
          String.raw`  "note": "Rent\"\nReason: \"None.\u202e"`,
          "}",
          'Reason: "This capability always needs confirmation."',
        ],
      ]);
      expect([runs, await eventsOf("approved")]).toMatchObject([["send 5"], [{ data: { by: "requester" } }]]);
    });

    test.each([{ action: "decline" }, { action: "accept", content: { confirm: false } }])(
      "audits %j as a no",
      async (no) => {
        const { call, runs, eventsOf } = await open(() => no);
        expect((await call("send", { amount: 5 })).error.code).toBe("APPROVAL_REJECTED");
        expect([runs, await eventsOf("rejected")]).toMatchObject([[], [{ data: { by: "requester" } }]]);
      },
    );

    test("decides nothing by closing the form, and approvals_resume asks again", async () => {
      const answers = [{ action: "cancel" }, YES];
      const { call, runs, runtime } = await open(() => answers.shift());
      const { approvalId } = await call("send", { amount: 5 });
      expect([await runtime.approvals.get(approvalId), runs]).toMatchObject([{ status: "pending", decisions: [] }, []]);
      expect([(await call("approvals_resume", { approvalId })).status, runs]).toEqual(["ok", ["send 5"]]);
    });

    test("keeps the answers to two open forms apart", async () => {
      const both = deferred();
      const { call, runs, onForm } = await open(async ({ message }) => {
        if (onForm.mock.calls.length === 2) both.resolve();
        await both.promise;
        return message.includes('"amount": 7') ? YES : { action: "decline" };
      });
      const results = await Promise.all([6, 7, 1].map((amount) => call("tip", { amount })));
      expect([results.map(({ status }) => status), runs.sort()]).toEqual([
        ["error", "ok", "ok"],
        ["tip 1", "tip 7"],
      ]);
    });

    test("confirms a call that needs a manager too, and learns late how it ended", async () => {
      const ended = deferred();
      const { call, runs, decide, onForm } = await open(() => YES, {
        run: { context: () => ({}) },
        onOutcome: ended.resolve,
      });
      const { approvalId, message } = await call("send", { amount: 5000 });
      expect([message, runs]).toEqual([expect.stringMatching(/it runs by itself.*approvals_resume/), []]);
      await decide(approvalId);
      await ended.promise;
      expect(await call("approvals_resume", { approvalId })).toEqual({ status: "ok", data: { runs: 1 } });
      expect([runs, onForm.mock.calls.length]).toEqual([["send 5000"], 1]);
    });

    test("is asked again when a policy adds a reason after the yes", async () => {
      const { call, runtime, onForm } = await open(() => YES);
      const { approvalId } = await call("wire", { amount: 5000 });
      expect((await runtime.approvals.get(approvalId)).waitingFor).toBe("approver");
      expect(onForm.mock.calls.map(([{ message }]) => message.includes("Over 1000."))).toEqual([false, true]);
    });

    test.each(["decline", "cancel"])(
      "runs nothing on %s, even if the caller no longer needs asking",
      async (action) => {
        const [runs, attributes] = [[], { isTrainee: true }];
        const trainees = core.definePolicy("trainees", ({ actor }) =>
          actor.attributes.isTrainee ? core.requireApproval({ reason: "In training.", by: "requester" }) : core.allow(),
        );
        const send = capability({ sideEffect: "write", policies: [trainees] }).handler(() => runs.push("send"));
        const mcp = createMCPServer(runtimeOf({ send }), {
          createContext: () => ({ actor: { ...user("user_1"), attributes: { ...attributes } }, context: {} }),
        });
        onTestFinished(() => mcp.close());
        function answer() {
          attributes.isTrainee = false;
          return { action };
        }
        const transport = over === "HTTP" ? overHttp(kind, await listen(mcp.listener)) : await overPipes(mcp);
        const { call } = await connect(kind, transport, answer, { form: {} });
        expect((await call("send", {})).status).not.toBe("ok");
        expect(runs).toEqual([]);
      },
    );

    test("is shown no form that it cannot take, or that nobody could read", async () => {
      const [plain, willing] = [await open(undefined), await open(() => YES)];
      const results = [
        await plain.call("send", { amount: 5 }),
        await willing.call("send", { amount: 5, note: "x".repeat(30_000) }),
      ];
      for (const { message } of results) expect(message).toMatch(/the user's own confirmation.*give them the link/);
      expect([plain.runs, willing.runs]).toEqual([[], []]);
    });
  },
);

test("an answer counts only for the caller's own request, with the same arguments", async () => {
  const { runtime, runs } = createBank(core);
  const mcp = createMCPServer(runtime, { createContext: ({ token }) => ({ actor: user(token), context: {} }) });
  async function send(token, amount, retry = {}) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
    };
    const headers = {
      "content-type": "application/json",
      authorization: `Bearer ${token}`,
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "send",
    };
    const params = { name: "send", arguments: { amount }, _meta, ...retry };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    return (await (await mcp.fetch(new Request("http://localhost/", { method: "POST", headers, body }))).json()).result;
  }
  const { requestState } = await send("user_1", 5);
  const yes = { requestState, inputResponses: { confirmation: YES } };
  await send("user_2", 5, yes);
  await send("user_1", 900, yes);
  await send("user_1", 5, { ...yes, requestState: "made up" });
  await send("user_1", 5, { ...yes, inputResponses: { confirmation: { action: "accept" } } });
  await send("user_1", 5, { ...yes, inputResponses: { approval: YES } });
  expect(runs).toEqual([]);
  await send("user_1", 5, yes);
  await send("user_1", 5, yes);
  expect(runs).toEqual(["send 5"]);
});
