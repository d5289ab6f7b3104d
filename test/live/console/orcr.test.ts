import { expect, test } from "vitest";
import { listen } from "../../console/site.js";
import { pending, timesRun } from "../../orcr/support/governance.js";
import { createHome } from "../../orcr/support/home.js";
import { newPage, soon } from "./browser.js";

/** Follows a fresh link from a page of another site, as one in a chat or a mail would be. */
async function openFromElsewhere(home) {
  const { url } = await home.json("console");
  const page = await newPage();
  const elsewhere = await listen((_, response) =>
    response.setHeader("content-type", "text/html").end(`<a href="${url}">Open</a>`),
  );
  await page.goto(elsewhere.replace("127.0.0.1", "localhost"));
  await page.getByText("Open").click();
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  return page;
}

test("orcr's console says what was allowed, what was refused and by which rule, and who asked", async () => {
  const home = await createHome();
  await home.run("builder", "@escalate echo ran >> count; exit 3");
  await pending(home);
  await home.run("cleaner", "@escalate rm -r build");
  await pending(home, 2);
  const page = await openFromElsewhere(home);
  const texts = (selector) => () => page.locator(selector).allTextContents();
  const approve = () => page.getByRole("button", { name: "Approve" }).click();
  await soon(texts(".preview")).toEqual(["echo ran >> count; exit 3", "rm -r build"]);

  await approve();
  await home.answer("builder");
  expect(timesRun(home, "count")).toBe(1);
  await soon(async () => (await texts(".step strong")()).at(-1)).toBe("Allowed");
  await soon(texts(".request header .badge")).toContain("Allowed");
  expect(await page.locator(".request").textContent()).not.toContain("Completed");

  home.configure({ permissions: { deny: [{ tool: "shell", command: "rm" }] } });
  await home.call("server.reload");
  await page.getByRole("link", { name: "Next request" }).click();
  await approve();
  await soon(texts(".request [role=alert]")).toEqual([expect.stringMatching(/^Refused by permissions\.deny\[0]/)]);
  expect(await page.locator(".decision").textContent()).not.toContain("may still run");

  await page.getByRole("link", { name: "Audit" }).click();
  await page.getByLabel("Actor id or name").fill("cleaner");
  await page.keyboard.press("Enter");
  await soon(async () => [...new Set(await texts("td:nth-child(4)")())]).toEqual(["cleaner"]);
  expect(await page.locator("tbody tr").first().textContent()).toMatch(/Refused.*rm -r build.*permissions\.deny\[0]/);

  await page.getByRole("link", { name: "Catalogue" }).click();
  await page.getByLabel("Search capabilities").fill("approval may be asked");
  await soon(texts(".entry h2")).toContain("tool.shell");
});
