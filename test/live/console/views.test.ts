import { readFileSync } from "node:fs";
import axe from "axe-core";
import { expect, test } from "vitest";
import { openConsole, phone, soon } from "./browser.js";

async function openBusyConsole(pageOptions) {
  const site = await openConsole({}, pageOptions);
  await site.call("read", {}, "first", { correlationId: "chat" });
  await site.call("broken", {}, "second", { correlationId: "chat" });
  await site.call("missing", {}, "second");
  const id = await site.ask({
    url: `http://localhost/${"long".repeat(60)}\u202e`,
    oldText: "a\nb",
    newText: "a\nc",
    n: [1, 2],
  });
  return { ...site, id };
}

test("the trail is counted, filtered, exported and followed to a timeline", async () => {
  const { page, visit, call } = await openBusyConsole();
  const totals = () => page.locator(".total strong").allTextContents();
  const rows = () => page.locator("tbody tr").count();
  await visit("/audit");
  await soon(totals).toEqual(["1", "1", "1", "1", "0"]);
  await soon(rows).toBe(10);

  await page.getByLabel("Actor id").fill("second");
  await call("read", {}, "third");
  await soon(rows).toBe(13);
  await page.getByLabel("Actor id").press("Enter");
  await soon(totals).toEqual(["0", "0", "1", "1", "0"]);
  await page.getByRole("link", { name: "Failed" }).click();
  await soon(rows).toBe(1);
  await page.locator(".bars button:enabled").last().click();
  await page.getByLabel("From").waitFor();
  await page.goBack();
  await page.reload();
  await soon(rows).toBe(1);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export" }).click(),
  ]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toMatchObject({ type: "capability.failed" });

  await page.getByRole("link", { name: "broken" }).click();
  await soon(() => page.locator(".step strong").allTextContents()).toEqual(["Requested", "Started", "Failed"]);
  await page.getByRole("link", { name: "Correlation" }).click();
  await soon(() => page.locator(".execution h2").allTextContents()).toEqual(["read", "broken"]);
});

test("the catalogue shows what a surface reaches, and the gates", async () => {
  const { page, visit } = await openConsole();
  const ids = () => page.locator(".entry h2").allTextContents();
  await visit("/catalogue");
  await page.getByRole("link", { name: "MCP" }).click();
  await soon(ids).toEqual(["read"]);
  await page.getByRole("link", { name: "All" }).click();
  await page.getByLabel("Search capabilities").fill("GATED");
  await soon(ids).toEqual(["gated"]);
  expect((await page.locator(".gates li").allTextContents()).join()).toMatch(/approval.*1,?000/i);
  await page.getByLabel("Search capabilities").fill("approval");
  await soon(ids).toEqual(["gated", "declined", "dual", "pay"]);
});

test("the theme follows the system until it is switched, and is remembered", async () => {
  const { page, visit, button } = await openConsole({}, { colorScheme: "dark" });
  const isDark = () =>
    page.evaluate(() => +/\d+/.exec(getComputedStyle(document.documentElement).backgroundColor) < 128);
  await visit();
  expect(await isDark()).toBe(true);
  await button("Switch theme").click();
  await page.reload();
  expect(await isDark()).toBe(false);
});

test.each([
  ["light", { colorScheme: "light" }],
  ["dark", { colorScheme: "dark" }],
  ["phone", phone],
])("every view fits and passes axe's accessibility checks: %s", async (_, pageOptions) => {
  const { page, visit, id } = await openBusyConsole(pageOptions);
  const views = {
    // A wide page opens the first request by itself, a moment after it shows the list.
    "": pageOptions === phone ? [".row"] : [".row", ".input", ".step"],
    [`/approvals/${id}`]: [".input", ".step"],
    "/audit": [".total", "tbody"],
    "/timeline?correlationId=chat": [".step"],
    "/catalogue": [".entry"],
  };
  for (const [path, parts] of Object.entries(views)) {
    await visit(path);
    for (const part of parts) await page.locator(part).first().waitFor();
    await soon(() => page.locator(".loading").count()).toBe(0);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    expect
      .soft(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        path,
      )
      .toEqual([]);
    const overflows = () =>
      [document.documentElement, ...document.querySelectorAll(".request, .input")].some(
        (box) => box.scrollWidth > box.clientWidth,
      );
    expect.soft(await page.evaluate(overflows), path).toBe(false);
  }
});

test("on a phone a request opens from the list, is decided, and leads back", async () => {
  const { page, visit, button, sees, id, statusOf } = await openBusyConsole(phone);
  await visit();
  await page.locator(".row").tap();
  await button("Approve").tap();
  await soon(() => statusOf(id)).toBe("approved");
  await page.getByRole("link", { name: "Inbox" }).tap();
  await sees("All clear");
});
