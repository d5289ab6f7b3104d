import { expect, test } from "vitest";
import { root } from "../support/docs.js";
import { CLIENTS, connect, overHttp } from "./support/mcp.js";
import { startShop } from "./support/serve.js";

const kind = CLIENTS["version 1"];

test("npm run serve: a large refund waits for the manager, and then runs once", async () => {
  const { url, token, printed, approve } = await startShop();
  expect(await printed(/SHOP_TOKEN=(\w+)\n +codex mcp add shop --url (\S+) /)).toEqual([token, url]);
  await expect(connect(kind, overHttp(kind, new URL(url), "guess"))).rejects.toMatchObject({ code: 401 });

  const { call } = await connect(kind, overHttp(kind, new URL(url), token));
  expect((await call("orders_get", { orderId: "order_2001" })).error.code).toBe("POLICY_DENIED");
  const { approvalId } = await call("orders_refund", { orderId: "order_1001", amount: 400, reason: "Broken" });
  expect([await approve("guess"), await approve(token), await approve()]).toEqual([401, 404, 200]);
  expect((await call("approvals_resume", { approvalId })).data).toEqual({ orderId: "order_1001", refunded: 400 });
  expect((await call("approvals_resume", { approvalId })).data).toEqual({ orderId: "order_1001", refunded: 400 });
  expect((await call("orders_get", { orderId: "order_1001" })).data.refunded).toBe(400);
});

test("the shop over stdio", async () => {
  const args = ["--import", "tsx", "examples/support/stdio.ts"];
  const { client, call } = await connect(
    kind,
    new kind.Stdio({ command: process.execPath, args, cwd: root, stderr: "ignore" }),
  );
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(["orders_list", "orders_get", "orders_refund", "approvals_resume"]);
  expect((await call("orders_get", { orderId: "order_1001" })).data).toMatchObject({ total: 480, cardEnding: "4242" });
});
