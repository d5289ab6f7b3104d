import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLIENTS, connect, overHttp } from "../../adapters/support/mcp.js";
import { startShop } from "../../adapters/support/serve.js";
import { newPage, soon } from "./browser.js";

const kind = CLIENTS["version 1"];

async function openShop(store) {
  const shop = await startShop({ store });
  const { call } = await connect(kind, overHttp(kind, new URL(shop.url), shop.token));
  const [signInLink] = await shop.printed(/(\S+\/console\?token=\w+)\n/);
  return { ...shop, call, signInLink };
}

const refund = { orderId: "order_1001", amount: 400, reason: "The boiler is cracked." };

test("a refund goes from an MCP client's request, through approval in the console, to its execution", async () => {
  const { call, signInLink } = await openShop();
  const refunded = async () => (await call("orders_get", { orderId: "order_1001" })).data.refunded;
  const { status, approvalId, url } = await call("orders_refund", refund);
  expect(status).toBe("approval-required");
  expect((await call("approvals_resume", { approvalId })).status).not.toBe("ok");

  // The model's link grants nothing by itself.
  const page = await newPage();
  expect((await page.goto(url)).status()).toBe(401);
  await page.goto(signInLink);
  expect(page.url()).not.toContain("token");
  await page.goto(url);
  const request = page.getByRole("article");
  for (const text of ["customer_1", "Refunds over $100 need a manager.", "high risk", /m \d+s left/, refund.reason]) {
    await request.getByText(text).first().waitFor();
  }
  await page.getByLabel("Comment").fill("Photo checked.");
  await page.getByRole("button", { name: "Approve" }).click();
  await request.getByText("It runs when the requester resumes it").waitFor();
  expect(await refunded()).toBe(0);

  expect((await call("approvals_resume", { approvalId })).data).toEqual({ orderId: "order_1001", refunded: 400 });
  await request.getByText("Approved and used").waitFor();
  await soon(async () => (await request.locator(".step strong").allTextContents()).slice(-4)).toEqual([
    "Approved",
    "Requested",
    "Started",
    "Completed",
  ]);
  expect((await call("approvals_resume", { approvalId })).data.refunded).toBe(400);
  expect(await refunded()).toBe(400);
});

test("a request outlives the shop's process", async () => {
  const folder = mkdtempSync(join(tmpdir(), "shop-"));
  onTestFinished(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
  const before = await openShop(join(folder, "shop.db"));
  const { approvalId } = await before.call("orders_refund", refund);
  before.child.kill("SIGKILL");
  await once(before.child, "exit");

  const { call, signInLink } = await openShop(join(folder, "shop.db"));
  const page = await newPage();
  await page.goto(signInLink);
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByText("It runs when the requester resumes it").waitFor();
  expect((await call("approvals_resume", { approvalId })).data.refunded).toBe(400);
});
