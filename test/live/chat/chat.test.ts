import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSqliteStore } from "orpc-agent/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { root } from "../../support/docs.js";
import { newPage } from "../console/browser.js";
import { freePort } from "../support/ports.js";

/** Starts what `npm run chat` starts. `printed` waits for a line of its output, and gives the link in it. */
function start(port, data) {
  const args = ["--import", "tsx", "examples/chat/serve.ts", "--port", String(port), "--data", data];
  const child = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL") && exited;
  onTestFinished(async () => void (await kill()));
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  const printed = (words) =>
    vi.waitFor(() => new RegExp(`${words}.* (http\\S+)\\n`).exec(output)?.[1] ?? Promise.reject(new Error(output)), {
      timeout: 90_000,
    });
  return { printed, kill };
}

test("the user confirms one call, a manager approves another after a restart, and the chat goes on", async () => {
  const [port, data] = [await freePort(), mkdtempSync(join(tmpdir(), "chat-"))];
  onTestFinished(() => rmSync(data, { recursive: true }));
  const order = (id) => JSON.parse(readFileSync(join(data, "orders", `${id}.json`), "utf8"));
  const first = start(port, data);
  const chat = await newPage();
  await chat.goto(await first.printed("The customer's chat"));
  const press = (name, page = chat) => page.getByRole("button", { name, exact: true }).click();
  const sees = (text) => chat.getByRole("log").getByText(text).waitFor();

  await press("Cancel order_1002");
  await press("Decline");
  await sees("I have left it as it is");
  await press("Cancel order_1002");
  await chat.getByRole("button", { name: "Confirm" }).waitFor();
  expect(order("order_1002").cancelled).toBe(false);
  await press("Confirm");
  await sees("Done. Coffee beans: cancelled");

  await chat.getByLabel("Message").fill("Please refund $200 of order_1001");
  await press("Send");
  await sees("I have asked a manager");
  const link = await first.printed("For the manager: orders.refund");
  // The page can be a moment ahead of what the server has saved.
  const saved = join(data, "chats", `${new URL(chat.url()).hash.slice(1)}.json`);
  await vi.waitFor(() => expect(readFileSync(saved, "utf8")).toContain("I have asked"), { timeout: 90_000 });
  await first.kill();
  expect(order("order_1001").refunded).toBe(0);

  const second = start(port, data);
  await second.printed("The manager's console");
  const console = await newPage();
  await console.goto(link);
  await console.getByRole("button", { name: /^Approve/ }).click();
  await sees("Done. Espresso machine: not cancelled, $200 refunded.");
  await chat.reload();
  await sees("$200 refunded");
  await second.kill();

  expect(order("order_1001").refunded).toBe(200);
  const store = await createSqliteStore({ path: join(data, "agent.db") });
  const { events } = await store.queryAudit({ limit: 1000 });
  await store.close();
  const told = (type) =>
    events.filter((event) => event.type === `capability.${type}`).map((event) => event.capabilityId);
  expect([told("rejected"), told("started").sort()]).toEqual([["orders.cancel"], ["orders.cancel", "orders.refund"]]);
});
