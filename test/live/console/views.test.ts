import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fill } from "../../console/site.js";
import { accessibilityFaults, openConsole, phone, soon } from "./browser.js";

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

test("a date is typed as one step of the history, and a phone shows all of it", async () => {
  const { page, visit } = await openConsole({}, { ...phone, viewport: { width: 390, height: 780 }, locale: "en-US" });
  await visit("/audit");
  await page.getByLabel("Time").first().selectOption("custom");
  const from = page.getByLabel("From");
  await from.pressSequentially("03152021");
  expect(await from.inputValue()).toMatch(/^2021-03-15/);
  const widthAs = (width) =>
    from.evaluate((field, width) => Object.assign(field.style, { width }) && field.offsetWidth, width);
  expect.soft(await widthAs("")).toBeGreaterThanOrEqual(await widthAs("max-content"));
  await page.goBack();
  expect(new URL(page.url()).search).toBe("");
});

test("long names and labels in the trail do not break a capability's name", async () => {
  const { page, visit, store } = await openConsole();
  const actor = { id: "team/".repeat(20), kind: "user" };
  await fill(store, 1, () => ({ capabilityId: "orders.refund", actor, data: { label: "word ".repeat(40) } }));
  await visit("/audit");
  expect(await page.locator("tbody a bdi").evaluate((name) => name.getClientRects().length)).toBe(1);
});

test("a viewer of every tenant can tell two actors with one id apart", async () => {
  const { page, visit, ask } = await openConsole();
  for (const by of ["ann@north", "ann@south"]) await ask({}, by);
  const both = [expect.stringContaining("ann in north"), expect.stringContaining("ann in south")];
  await visit();
  await soon(() => page.locator(".row").allTextContents()).toEqual(both);
  await visit("/audit?type=capability.requested");
  await soon(() => page.locator("tbody tr").allTextContents()).toEqual(both.toReversed());
  await page.locator("tbody a").last().click();
  await soon(() => page.locator(".execution header").allTextContents()).toEqual([both[0]]);
});

test("the keyboard goes from a row straight into its request", async () => {
  const { page, visit, ask } = await openConsole();
  for (const input of ["first", "second", "third"]) await ask(input);
  await visit();
  await page.locator(".input").waitFor();
  await page.locator(".row").nth(1).press("Enter");
  await page.locator(".input", { hasText: "second" }).waitFor();
  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").textContent()).toContain("Copy link");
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
    expect.soft(await accessibilityFaults(page), path).toEqual([]);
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
