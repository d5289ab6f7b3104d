import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../console/site.js";
import { runExample } from "../../support/docs.js";
import { openConsole, soon } from "./browser.js";

test("what another process asks and decides shows up live", async () => {
  const folder = mkdtempSync(join(tmpdir(), "console-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "agent.db");
  const inAnotherProcess = (statement) =>
    runExample(
      `import { os } from "@orpc/server";
      import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
      import { createSqliteStore } from "orpc-agent/sqlite";
      const agent = { description: "Gated.", expose: { direct: true }, sideEffect: "write", risk: "high", approval: { required: true } };
      const registry = createCapabilityRegistry({ gated: os.meta({ agent }).handler(() => {}) });
      const store = await createSqliteStore({ path: ${JSON.stringify(path)} });
      const runtime = createAgentRuntime({ registry, approvals: { coordinator: store.approvals }, audit: store.audit });
      ${statement};
      await store.close();`,
      { typecheck: false },
    );
  const { page, visit, sees, button } = await openConsole({ path });
  await visit();
  await sees("All clear");
  await inAnotherProcess(
    `await runtime.invoke("gated", undefined, { actor: { id: "far_agent", kind: "service" }, context: {} })`,
  );
  await sees("far_agent");
  await button("Approve").waitFor();
  await soon(() => page.title()).toBe("(1) Agent console");
  await inAnotherProcess(`const [{ id }] = await runtime.approvals.list();
    await runtime.approvals.decide(id, { status: "rejected", approver: { id: "director", kind: "user" }, comment: "Not today" })`);
  await sees("Not today");
  await sees("All clear");
  expect(await button("Approve").count()).toBe(0);
});

test("a request is read and decided by keyboard alone", async () => {
  const { page, visit, sees, ask, runtime, statusOf } = await openConsole();
  const [first, second] = [await ask("first"), await ask("second")];
  await visit();
  await page.waitForURL(`**/${first}`);
  await page.locator("a.row[aria-current]").waitFor();
  await page.keyboard.press("j");
  await page.getByRole("article").getByText("second").waitFor();
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent.trim());
  for (let presses = 0; presses < 5 && (await focused()) !== "Comment"; presses++) await page.keyboard.press("Tab");
  await page.keyboard.type("just ok");
  await page.getByRole("button", { name: "Approve", disabled: false }).waitFor();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await sees("It runs when the requester resumes it");
  expect((await runtime.approvals.get(second)).decisions).toMatchObject([{ status: "approved", comment: "just ok" }]);
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(`**/${first}`);
  expect(await statusOf(first)).toBe("pending");
});

test("the open request and a half-written comment stay put while the list changes", async () => {
  const { page, visit, ask, decide, button, sees, statusOf } = await openConsole();
  const [first, second] = [await ask("first"), await ask("second")];
  await visit();
  await page.getByLabel("Comment").fill("Thinking");
  await ask("third");
  await sees("third");
  expect(await page.getByLabel("Comment").inputValue()).toBe("Thinking");
  await decide(first, { status: "rejected" }, { as: "director" });
  await sees("Rejected. It will not run.");
  expect([page.url().endsWith(first), await button("Approve").count(), await statusOf(second)]).toEqual([
    true,
    0,
    "pending",
  ]);
});

test("the time left follows the runtime's clock, to the expiry", async () => {
  const { visit, ask, sees, clock } = await openConsole();
  clock.aheadMs = 86_400_000;
  await visit(`/approvals/${await ask()}`);
  await sees(/1[45]m \d+s left/);
  clock.aheadMs += 900_000;
  await sees("Its time ran out");
});

test("a refusal is explained, before the press if it can be", async () => {
  const { page, visit, ask, sees, button } = await openConsole({ runtime: { approvals: { authorize: () => false } } });
  await visit(`/approvals/${await ask({}, "manager")}`);
  await sees("This is your own request");
  await visit(`/approvals/${await ask()}`);
  await button("Approve").click();
  expect(await page.getByRole("alert").textContent()).toBe("This approver may not decide this request.");
  await visit("/approvals/unknown");
  await sees("There is no such request");
});

test("an outage is shown and passes; losing access or the session clears the page", async () => {
  let isAllowed = true;
  const { page, visit, ask, sees } = await openConsole({ authorize: () => isAllowed });
  await visit(`/approvals/${await ask("confidential")}`);
  await sees("confidential");
  await page.context().setOffline(true);
  await sees("The server cannot be reached");
  await page.context().setOffline(false);
  await page.getByText("Live", { exact: true }).waitFor();
  isAllowed = false;
  await soon(() => page.getByText("confidential").count()).toBe(0);
  await page.context().clearCookies();
  await sees("You are signed out");
});

test("another origin can neither frame the console nor decide with the visitor's cookie", async () => {
  const { page, origin, ask, statusOf } = await openConsole();
  const id = await ask();
  const html = `<iframe src="${origin}/console/approvals/${id}"></iframe>`;
  const other = await listen((_, response) => response.setHeader("content-type", "text/html").end(html));
  await page.goto(other);
  await soon(() => page.frames()[1]?.url()).toMatch(/^chrome-error:/);
  await page.evaluate(
    async ([url, id]) => {
      const init = {
        method: "POST",
        credentials: "include",
        body: JSON.stringify({ json: { id, status: "approved" } }),
      };
      const asJson = { headers: { "content-type": "application/json" } };
      await Promise.allSettled([fetch(url, { ...init, mode: "no-cors" }), fetch(url, { ...init, ...asJson })]);
    },
    [`${origin}/console/api/approvals/decide`, id],
  );
  expect(await statusOf(id)).toBe("pending");
});
