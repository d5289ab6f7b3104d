import { expect, test } from "vitest";
import { codeBlocks, runExample } from "../support/docs.js";

test("the README's first example", async () => {
  expect(await runExample(codeBlocks("README.md")[0])).toMatch(
    /approval_requested.*approved.*completed.*Refunded \$480/s,
  );
});

test("the README's stdio server answers", async () => {
  const [first, serve] = codeBlocks("README.md");
  const asked = `process.stdin.push(JSON.stringify({ jsonrpc: "2.0", id: 7, method: "ping" }) + "\\n");
    process.stdout.write = ((write) => (text: string) => write(text, () => process.exit()))(process.stdout.write.bind(process.stdout));`;
  expect(await runExample(first + serve + asked)).toMatch(/\{.*"id":7.*\}\n$/);
});

test("getting started, with its chat function under a scripted model", async () => {
  const chat = `
    import { scriptedModel } from "../../examples/support/scripted-model.js";
    console.log((await chat(scriptedModel, "customer_1", "Refund it")).steps.flatMap((step) => step.toolResults)[0].output);`;
  const printed = await runExample(codeBlocks("docs/getting-started.md").join("\n") + chat);
  expect(printed).toMatch(/capability\.approved.*refunded: 480.*status: 'approval-required'/s);
});

test("concepts", async () => {
  expect(await runExample(codeBlocks("docs/concepts.md")[0])).toBe("POLICY_DENIED\ncompleted\nRATE_LIMITED\n");
});

test("approvals and tenants", async () => {
  expect(await runExample(codeBlocks("docs/approvals.md")[0])).toBe("approval-required\nRefunded $480\n");
});

test("the configuration reference", async () => {
  const use = "console.log(runtime.inspect().defaults.timeoutMs);";
  expect(await runExample(codeBlocks("docs/configuration.md")[0] + use)).toBe("10000\n");
});

test("the multi-tenant chat keeps two workspaces apart, and runs nothing for someone who has left", async () => {
  const day = `
    import { MockLanguageModelV4, simulateReadableStream } from "ai/test";
    const usage = { inputTokens: {}, outputTokens: {} };
    const finish = (unified: string) => ({ type: "finish", finishReason: { unified }, usage });
    // Asks for the same refund under the same call id in every chat, and otherwise repeats the last result it has read.
    const model = new MockLanguageModelV4({
      async doStream({ prompt }: any): Promise<any> {
        const result = prompt.findLast(({ role }: any) => role === "tool")?.content.at(-1).output.value;
        const delta = result?.data ?? result?.error?.code ?? result?.status;
        const chunks: object[] = result
          ? [{ type: "text-start", id: "1" }, { type: "text-delta", id: "1", delta }, { type: "text-end", id: "1" }, finish("stop")]
          : [{ type: "tool-call", toolCallId: "1", toolName: "refund", input: '{"orderId":"order_1"}' }, finish("tool-calls")];
        return { stream: simulateReadableStream({ chunks }) };
      },
    });
    async function say(tenant: string, text: string) {
      const stream = await (await reply(model, actorFor(tenant, "agent_1"), "chat_1", text)).text();
      console.log(tenant, /"delta":"(.*?)"/.exec(stream)?.[1]);
    }
    async function approve(cookie: string, tenant: string) {
      const [request] = await runtime.approvals.list({ tenant });
      const origin = "http://localhost";
      const headers = { cookie, origin, "content-type": "application/json" };
      const body = JSON.stringify({ json: { id: request?.id, status: "approved" } });
      const answer = await site(new Request(origin + "/console/api/approvals/decide", { method: "POST", headers, body }));
      await runtime.flush();
      console.log(cookie, "for", tenant, answer.ok);
    }
    sessions.set("manager_1", { tenant: "north", id: "manager_1" }).set("manager_2", { tenant: "south", id: "manager_2" });

    await say("north", "Refund order_1");
    await say("south", "Refund order_1");
    await approve("manager_1", "south");
    await approve("manager_1", "north");
    await say("north", "Any news?");
    await say("south", "Any news?");
    roles.delete("south/agent_1");
    await approve("manager_2", "south");
    await say("south", "Any news?");
    await runtime.close();
    await store.close();`;
  const printed = await runExample(codeBlocks("docs/multi-tenant-chat.md").join("\n") + day);
  expect(printed.trim().split("\n")).toEqual([
    "north approval-required",
    "south approval-required",
    "manager_1 for south false",
    "manager_1 for north true",
    "north Refunded order_1 in north",
    "south approval-required",
    "manager_2 for south true",
    "south POLICY_DENIED",
  ]);
});

test("audit and tracing", async () => {
  const call = `await runtime.invoke("nothing" as string, 1, { actor: { id: "a", kind: "user" }, context: {} });`;
  expect(await runExample(codeBlocks("docs/audit.md")[0] + call)).toContain('"reason":"unknown"');
});

test("the test runtime", async () => {
  const given = `
    import { os } from "@orpc/server";
    import { agentMeta, createCapabilityRegistry } from "orpc-agent";
    import { z } from "zod";
    const meta = agentMeta({ description: "Refund.", expose: { test: true }, sideEffect: "write", risk: "high", approval: { required: true } });
    const refund = os.meta(meta).input(z.object({ orderId: z.string(), amount: z.number() })).handler(() => {});
    const registry = createCapabilityRegistry({ orders: { refund } });
    const context = {};`;
  const after = "console.log(t.audit.events().at(-1)?.type);";
  expect(await runExample(given + codeBlocks("docs/testing.md")[0] + after)).toBe("capability.failed\n");
});

test("the contract suite under node:test", async () => {
  expect(await runExample(codeBlocks("docs/testing.md")[1])).toMatch(/pass 16\n.*fail 0\n/);
});
