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
  expect(await runExample(codeBlocks("docs/concepts.md")[0])).toBe("1\n2\ncompleted\ndenied\n");
});

test("approvals and tenants", async () => {
  expect(await runExample(codeBlocks("docs/approvals.md")[0])).toBe("approval-required\nRefunded $480\n");
});

test("audit and tracing", async () => {
  const call = `await runtime.invoke("nothing" as string, 1, { actor: { id: "a", kind: "user" }, context: {} });`;
  expect(await runExample(codeBlocks("docs/audit.md")[0] + call)).toContain('"reason":"unknown"');
});

test("the contract suite under node:test", async () => {
  expect(await runExample(codeBlocks("docs/testing.md")[0])).toMatch(/pass 16\n.*fail 0\n/);
});
