import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createShop, customer, manager, southCustomer } from "../../examples/support/shop.js";
import { ensureProgram } from "../../scripts/programs.mjs";
import { root } from "../support/docs.js";

const TMUX = ensureProgram("tmux", { conda: "tmux", apt: "tmux" });
const exec = promisify(execFile);
const example = ["--import", "tsx", "examples/support/main.ts"];
const start = (args, env) =>
  exec(process.execPath, [...example, ...args], { cwd: root, env: { PATH: process.env.PATH, ...env } });

test("with nobody at a terminal it reads, is denied, approves as the manager and refunds once", async () => {
  const { stdout } = await start([]);
  expect(stdout).toMatch(
    /model is scripted.*Espresso machine.*POLICY_DENIED.*approval-required.*approves as the manager.*APPROVAL_CONSUMED.*order_1001: \$480\n.*Audit trail of chat_\w+, in the tenant north.*capability\.approved .*by manager/s,
  );
  expect(stdout.match(/capability\.completed +customer_1 +orders\.refund/g)).toHaveLength(1);
  expect(stdout).not.toContain("4242424242424242");
});

test.each([
  ["y", 480],
  ["n", 0],
])("at a terminal the person decides: %s", async (answer, refunded) => {
  const tmux = async (...args) =>
    (await exec(TMUX, ["-L", `support-${process.pid}-${answer}`, "-f", "/dev/null", ...args])).stdout;
  await tmux(
    "new-session",
    "-d",
    "-x",
    "200",
    "-y",
    "80",
    "-c",
    root,
    "sh",
    "-c",
    '"$@"; echo "exit $?"; read _',
    "sh",
    process.execPath,
    ...example,
  );
  onTestFinished(() => tmux("kill-server"));
  const screen = () => expect.poll(() => tmux("capture-pane", "-p"), { timeout: 40_000 });
  await screen().toContain("Approve? [y/N]");
  await tmux("send-keys", answer, "Enter");
  await screen().toMatch(new RegExp(`order_1001: \\$${refunded}\\n.*exit 0`, "s"));
});

test("--base-url and --model use an OpenAI-compatible service", async () => {
  const requests = [];
  const refund = {
    name: "orders_refund",
    arguments: JSON.stringify({ orderId: "order_1001", amount: 300, reason: "Broken" }),
  };
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization, ...(await json(request)) });
    const calls = requests.length === 1 ? [{ id: "call_1", type: "function", function: refund }] : undefined;
    const choice = {
      message: { role: "assistant", content: calls ? null : "From the service.", tool_calls: calls },
      finish_reason: calls ? "tool_calls" : "stop",
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ choices: [choice] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());

  const { stdout } = await start(["--base-url", `http://127.0.0.1:${server.address().port}/v1`, "--model", "small"], {
    MODEL_API_KEY: "key",
  });
  expect(stdout).toMatch(/From the service.*order_1001: \$300/s);
  expect(stdout).not.toContain("scripted");
  expect(requests[0]).toMatchObject({ url: "/v1/chat/completions", authorization: "Bearer key", model: "small" });
  expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(["orders_list", "orders_get", "orders_refund"]);
  expect(requests[2].messages.map(({ role }) => role)).toEqual([
    "system",
    "user",
    "assistant",
    "tool",
    "assistant",
    "user",
  ]);
  expect(requests[2].messages[3].content).toContain("approval-required");
});

test("half a model is refused with the usage", async () => {
  await expect(start(["--model", "small"])).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining("go together"),
  });
});

test("the shop keeps its two tenants apart, and its orders and their refunds through a restart", async () => {
  const folder = mkdtempSync(join(tmpdir(), "shop-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "new", "shop.db");
  const refund = { orderId: "order_1001", amount: 400, reason: "Broken" };
  const as = (shop, actor) => ({ actor, context: shop.contextFor(actor) });
  const ask = (shop, actor, input) =>
    shop.runtime.invoke("orders.refund", input, { ...as(shop, actor), surface: "mcp", correlationId: "chat" });

  const before = await createShop({ path });
  const [north, south] = [await ask(before, customer, refund), await ask(before, southCustomer, refund)];
  const approve = ({ approval }) =>
    before.runtime.approvals.decide(approval.id, { status: "approved", approver: manager });
  await approve(north);
  await expect(approve(south)).rejects.toMatchObject({ code: "FORBIDDEN" });
  await ask(before, customer, { ...refund, amount: 30 });
  await before.store.close();

  const shop = await createShop({ path });
  onTestFinished(() => shop.store.close());
  expect((await shop.runtime.resume(north.approval.id, as(shop, southCustomer))).error.code).toBe("APPROVAL_NOT_FOUND");
  expect((await shop.runtime.resume(north.approval.id, as(shop, customer))).output.refunded).toBe(430);
  expect((await ask(shop, customer, { ...refund, amount: 51 })).error.details.code).toBe("CONFLICT");
  expect(shop.contextFor(southCustomer).orders.get("order_1001")).toMatchObject({ total: 650, refunded: 0 });
});
