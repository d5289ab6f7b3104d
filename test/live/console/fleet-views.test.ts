import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createHome } from "../../orcr/support/home.js";
import { homeWithRepository } from "../../orcr/support/repository.js";
import { accessibilityFaults, soon } from "./browser.js";
import { openFleet } from "./fleet-page.js";

const desktop = { viewport: { width: 1280, height: 800 } };

test("an agent is told the answer that was meant, when numbers could name other choices", async () => {
  const home = await createHome();
  await home.run("typed", "@question How many workers? | One | Eight");
  await home.run("picked", "@question Batch size? | 1,000 | 100 | 1");
  const { page, press, open, back } = await openFleet(home);
  await open(".need", "typed");
  await page.getByLabel("Your own answer").fill("2");
  expect.soft(await accessibilityFaults(page)).toEqual([]);
  await press("Answer");
  expect.soft(await home.answer("typed")).toBe('"2"');
  await back();
  await open(".need", "picked");
  await page.getByLabel("1,000").check();
  await press("Answer");
  expect(await home.answer("picked")).toBe("1,000");
});

test("a second tap on a sheet's Cancel does not approve what lay under it", async () => {
  const home = await createHome();
  await home.run("cleaner", "@escalate rm -r build");
  const { page, press, open } = await openFleet(home);
  await open(".need", "cleaner");
  const approve = await page.getByRole("button", { name: "Approve", disabled: false }).elementHandle();
  await press("Always allow…");
  // Not every browser counts taps in `detail`.
  await page.getByRole("button", { name: "Cancel" }).evaluate((cancel, approve) => {
    cancel.click();
    return new Promise((resolve) => setTimeout(() => resolve(approve.click()), 100));
  }, approve);
  await press("Deny");
  expect(await home.answer("cleaner")).toMatch(/^refused/);
});

test("a row that needs the owner has the agent's whole path, and the real target of a link", async () => {
  const home = await createHome();
  const [path, elsewhere] = ["payments_migration_team/backfill_worker_two", join(home.cwd, "..", "elsewhere")];
  mkdirSync(elsewhere);
  symlinkSync(elsewhere, join(home.cwd, "conf"));
  await home.run(path, "@write conf/app.json {}");
  const { page, texts } = await openFleet(home);
  await soon(texts(".need .where")).toEqual([`in ${home.cwd}`, `Real target: ${elsewhere}/app.json`]);
  expect(await page.locator(".need strong").evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);
});

test("a diff tells of renamed, empty and oddly named files, and a check's colours are dropped", async () => {
  const home = await homeWithRepository();
  await home.worked("first", "seq 50 > old.txt");
  await home.call("worktree.land", { target: "first" });
  await home.call("task.add", {
    name: "odd",
    prompt: `@run mv old.txt "né w.txt"; touch empty; echo -- > 'q"uote'`,
    check: "seq 100; printf '\\033[1;32mPASS\\033[0m\\n'",
  });
  const { page, press, texts, open } = await openFleet(home);
  await open(".need", "odd");
  await page.locator(".file").first().waitFor();
  expect.soft(await texts(".file summary")()).toEqual(["empty", "old.txt → né w.txt", 'q\\"uote+1 −0']);
  expect.soft(await texts("[aria-label=Changes] > :first-child")()).toEqual(["3 files changed +1 −0"]);
  await press("Show 86 earlier lines");
  const printed = await texts(".printed .line code")();
  expect.soft([printed[0], printed.at(-1)]).toEqual(["1", "PASS"]);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("the filter finds any status that a row shows, and is neither lost nor brought back", async () => {
  const home = await createHome();
  await home.run("team/a", "@hang");
  await home.call("loop.create", { name: "nightly", cron: "0 3 1 1 *", argv: ["true"] });
  await home.call("loop.pause", { names: ["nightly"] });
  const { page, texts, open, back } = await openFleet(home);
  const [filter, names] = [page.getByRole("searchbox"), texts(".branch .name bdi")];
  await open(".branch.group a", "team");
  await soon(names).toEqual(["team", "a"]);
  await filter.fill("");
  await filter.pressSequentially("paused");
  await soon(names).toEqual(["nightly"]);
  await open(".branch a", "nightly");
  await back();
  await page.reload();
  expect(await filter.inputValue()).toBe("paused");
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a phone can leave what has gone, and the form for a new agent outlasts leaving whole", async () => {
  const home = await createHome();
  const { page, press, follow, back } = await openFleet(home);
  const fleet = page.url();
  await follow("New");
  await page.getByLabel("Prompt").fill("@say hello");
  await page.getByLabel("Name").fill("careful");
  await page.locator("[name=permissions]").selectOption("read-only");
  for (const gone of ["task/removed", "agent/pruned", "request/forgotten"]) {
    await page.goto(`${fleet}/${gone}`);
    await page.getByText("Not found").waitFor();
    await back();
  }
  await follow("New");
  await press("Start the agent");
  await page.locator(".answer").waitFor();
  expect(await home.get("careful")).toMatchObject({ permissions: "read-only" });
  await back();
  await follow("New");
  expect(await page.getByLabel("Name").inputValue()).toBe("");
});

test("the keyboard keeps its place, and earlier turns are added to those being read", async () => {
  const home = await createHome();
  await home.run("talker", "@tokens 500 5");
  for (let turn = 1; turn <= 20; turn++) await home.call("agent.send", { target: "talker", prompt: `@say ${turn}` });
  await home.call("loop.create", { name: "later", cron: "0 3 1 1 *", argv: ["true"] });
  const { page, press, follow, texts } = await openFleet(home, desktop);
  const focused = () => page.evaluate(() => document.activeElement.title || document.activeElement.textContent);
  await page.locator(".branch.agent a").press("Enter");
  await soon(async () => (await texts(".answer")()).at(-1)).toBe("20");
  await page.keyboard.press("Tab");
  expect.soft(await focused()).toBe("Back");

  await page.getByRole("button", { name: "Kill" }).press("Enter");
  await page.getByRole("button", { name: "Cancel" }).press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect.soft((await focused()).slice(0, 40)).toBe("Kill");

  const beingRead = await page.locator(".turn").first().elementHandle();
  await press("Show earlier turns");
  await soon(() => page.locator(".turn").count()).toBe(21);
  expect.soft(await beingRead.evaluate((turn) => turn.isConnected)).toBe(true);

  await follow("Usage");
  await page.locator("[aria-label='By day'] button").first().waitFor();
  expect.soft(await page.locator("[aria-label='By day'] button:not([tabindex='-1'])").count()).toBe(1);
  expect(await accessibilityFaults(page)).toEqual([]);
});
