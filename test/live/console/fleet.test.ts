import { expect, onTestFinished, test } from "vitest";
import { pending, timesRun } from "../../orcr/support/governance.js";
import { createHome } from "../../orcr/support/home.js";
import { homeWithRepository } from "../../orcr/support/repository.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";
import { soon } from "./browser.js";
import { openFleet } from "./fleet-page.js";
import { launchFirefox } from "./setups.js";

const MARKUP = "<img src=x onerror=alert(1)>";

test("Claude Code and Codex are started, answered, allowed, killed and resumed from a phone", async () => {
  const model = await startModel();
  onTestFinished(() => model.close());
  const home = await createHome({ env: ({ base, cwd }) => scratchHome(base, model, { trusted: [cwd] }) });
  const { page, press, follow, texts, open, back, confirm, say } = await openFleet(home);
  for (const [name, prompt] of Object.entries({ claude: "@question Drop the table?", codex: "@escalate touch made" })) {
    await follow("New");
    await page.getByLabel("Prompt").fill(prompt);
    await page.getByLabel("Name").fill(`team/${name}`);
    await page.locator("[name=agent]").selectOption(name);
    await press("Start the agent");
    await soon(texts(".prompt")).toEqual([prompt]);
    await back();
  }
  await soon(texts(".need .gist")).toEqual(["touch made", "Drop the table?"]);

  await open(".need", "team/codex");
  await press("Always allow…");
  await press("For this agent");
  await home.answer("team/codex");
  expect((await home.call("rule.ls")).rules).toMatchObject([{ scope: "agent", path: "team/codex" }]);

  await follow("Next that needs you");
  await page.getByLabel("No", { exact: true }).check();
  await press("Answer");
  await soon(texts(".answer")).toEqual([expect.stringContaining('"No"')]);
  await say("@run echo from-the-page", "Send");
  await soon(texts(".calls code")).toContain("Bash echo from-the-page");
  await follow("Screen");
  await soon(texts(".terminal")).toEqual([expect.stringContaining("from-the-page")]);
  await follow("Conversation");

  await confirm("Kill");
  await soon(texts("h1 .badge")).toEqual(["killed"]);
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await say("@run echo back again", "Resume");
  await soon(async () => (await texts(".answer")()).at(-1)).toContain("back again");
});

test("in Firefox, Claude Code's plan is sent back and then accepted", async () => {
  const [model, inBrowser] = await Promise.all([startModel(), launchFirefox()]);
  onTestFinished(() => Promise.all([model.close(), inBrowser.close()]));
  model.respond = ({ results, body, tools }) => {
    const [file] = /\/[^\s"`]*\/plans\/[\w-]+\.md/.exec(JSON.stringify(body.messages)) ?? [];
    const exit = { name: "ExitPlanMode", input: {} };
    const [long, short] = [`Rewrite ${MARKUP}`, "Add an index."].map((plan) => tools.write(file, plan));
    const call = [{ name: "EnterPlanMode", input: {} }, long, exit, short, exit][results.length];
    return call ? { call } : { text: results.join("\n") };
  };
  const home = await createHome({ env: ({ base, cwd }) => scratchHome(base, model, { trusted: [cwd] }) });
  await home.run("planner", "Plan it", "-a", "claude");
  const { page, press, texts, open } = await openFleet(home, { inBrowser });
  await open(".need", "Plan");
  await soon(texts(".questions .prose")).toEqual([`Rewrite ${MARKUP}`]);
  await page.getByLabel("Or say what to change").fill("Do less");
  await press("Answer");
  await soon(texts(".questions .prose")).toEqual(["Add an index."]);
  await page.getByRole("radio").first().check();
  await press("Answer");
  expect(await home.answer("planner")).toMatch(/says: Do less.*has approved your plan/s);
});

test("the tree is live, an agent's words stay text, and a double tap kills nothing", async () => {
  const home = await createHome();
  const { page, press, follow, texts, open, back, say, overflows } = await openFleet(home);
  await page.getByText("Nothing is running").waitFor();
  await home.run("team/a", `@say ${MARKUP}\u202e${"wide".repeat(100)}`);
  await home.call("loop.create", { name: "nightly", cron: "0 3 1 1 *", argv: ["echo", MARKUP] });
  await soon(texts(".branch .name bdi")).toEqual(["team", "a", "nightly"]);
  await press("Fold team");
  await soon(texts(".branch .name bdi")).toEqual(["team", "nightly"]);
  await page.getByRole("searchbox").fill("team/");

  await open(".branch.agent a", "a");
  await soon(texts(".answer")).toEqual([expect.stringContaining(`${MARKUP}U+202E`)]);
  expect(await overflows()).toBe(false);
  await say("@hang", "Send");
  await home.until("team/a", "working");
  await press("Kill");
  const sheet = page.getByRole("dialog");
  await sheet.getByRole("button", { name: "Kill", disabled: false }).dispatchEvent("click", { detail: 2 });
  await press("Cancel", sheet);
  await press("Interrupt");
  await soon(texts(".state")).toContainEqual(expect.stringMatching(/^Interrupted/));

  await say("@escalate echo ran >> count", "Send");
  await pending(home);
  await back();
  await page.getByRole("link", { name: "Inbox" }).click();
  await open(".row", "count");
  await follow("Always allow…");
  await page.getByLabel("Reason").fill("Not today");
  await press("Deny");
  expect(await home.answer("team/a")).toContain("Not today");
  expect(timesRun(home, "count")).toBe(0);

  await follow("Back to the fleet");
  await open(".branch.loop a", "nightly");
  await press("Run now");
  await press("Run now", sheet);
  await soon(texts(".terminal")).toEqual([expect.stringContaining(MARKUP)]);
  await press("Pause");
  await soon(texts("h1 .badge")).toEqual(["paused"]);
});

test("in Firefox, a task is added, read, sent back and landed, and another is discarded", async () => {
  const inBrowser = await launchFirefox();
  onTestFinished(() => inBrowser.close());
  const home = await homeWithRepository();
  await home.call("task.add", {
    name: "bad",
    prompt: "@write bad.txt x",
    check: "echo 3 tests fail; false",
    attempts: 1,
  });
  const { page, press, follow, texts, open, back, confirm, say, overflows } = await openFleet(home, { inBrowser });
  await follow("Tasks");
  await follow("New");
  await page.getByLabel("Prompt").fill(`@tokens 1200 300\n@write page.html ${MARKUP}`);
  await page.getByLabel("Name").fill("good");
  await page.getByLabel("Check").fill("seq 100");
  await press("Add the task");
  await soon(texts("h1 .badge")).toEqual(["ready"]);
  await soon(texts(".line.added code")).toEqual([`+${MARKUP}`]);
  expect((await texts(".printed .line code")()).at(-1)).toBe("100");
  expect(await overflows()).toBe(false);

  await say("@write page.html plain", "Send back");
  await soon(texts(".line.added code")).toEqual(["+plain"]);
  await soon(texts("h1 .badge")).toEqual(["ready"]);
  await confirm("Land");
  await soon(texts("h1 .badge")).toEqual(["landed"]);
  expect(home.read("page.html")).toBe("plain");

  await back();
  await soon(texts("[aria-label=Landed] strong")).toEqual(["good"]);
  await open("[aria-label=Failed] a", "bad");
  await soon(texts(".report .line code")).toEqual(["3 tests fail"]);
  await confirm("Land");
  await soon(texts("footer .report .line code")).toEqual(["3 tests fail"]);
  await confirm("Discard");
  await page.getByRole("button", { name: "Restore the discarded work" }).waitFor();
  expect([(await home.call("worktree.ls")).worktrees, home.git("ls-files", "bad.txt")]).toEqual([[], ""]);

  await back();
  await follow("Usage");
  const [bad, good] = (await home.call("usage.sum", { by: ["path"] })).rows.map(({ input, output }) => input + output);
  await soon(texts("[aria-label='By agent'] .meter")).toEqual([`good${Math.round(good / 100) / 10}K`, `bad${bad}`]);
});

test("an agent's own worktree is sent back and landed, and no tap from another screen acts", async () => {
  const home = await homeWithRepository();
  await home.worked("solo", "echo one > note.txt");
  const { page, press, follow, texts, open, confirm, say } = await openFleet(home);
  await open(".branch.agent a", "solo");
  await follow("Changes");
  await soon(texts(".line.added code")).toEqual(["+one"]);
  await say("@run echo two > note.txt", "Send back");
  await soon(texts(".line.added code")).toEqual(["+two"]);
  await home.answer("solo");

  await follow("Conversation");
  await confirm("Kill");
  const secondTap = (name, within = page) =>
    within.getByRole("button", { name, exact: true, disabled: false }).dispatchEvent("click", { detail: 2 });
  await secondTap("Resume");
  await follow("Changes");
  for (const name of ["Discard", "Land"]) {
    await press(name);
    await secondTap(name, page.getByRole("dialog"));
    await press("Cancel");
  }
  await press("Check");
  await page.getByText("It would land on").waitFor();
  expect([(await home.get("solo")).status, home.git("ls-files", "note.txt")]).toEqual(["ended", ""]);

  home.write("unread.txt", "three\n", (await home.get("solo")).worktree);
  await confirm("Land");
  await page.getByText("has changed since").waitFor();
  await soon(texts(".line.added code")).toEqual(["+two", "+three"]);
  await confirm("Land");
  await page.getByText(/^Landed on/).waitFor();
  expect(home.read("note.txt")).toBe("two\n");
});

test("budgets are charted, and a page whose server has gone says that it is out of date", async () => {
  const budgets = { "**": { dollars: 10 }, "chores/**": { tokens: 1000 } };
  const home = await createHome({ config: { budgets, prices: { "*": { input: 1, output: 0 } } } });
  const { page, follow, texts, overflows } = await openFleet(home, { locale: "en-US" });
  await follow("Usage");
  await soon(texts("[aria-label=Budgets] .meter")).toEqual(["All agents$0.00 of $10.00", "chores/**0 of 1K tokens"]);
  await home.run("chores/lint", "@tokens 2500000 0");
  await soon(texts("[aria-label=Budgets] .meter")).toEqual(["All agents$2.50 of $10.00", "chores/**2.5M of 1K tokens"]);
  await page.getByText("Work under chores/** is held").waitFor();
  expect(await overflows()).toBe(false);

  await home.json("console", "--close");
  await page.getByText(/This is out of date/).waitFor();
});

test("a request shows its folder, says so if a new rule refuses it, and a typed answer outlasts leaving", async () => {
  const home = await createHome();
  await home.run("cleaner", "@escalate rm -r bu\u200bild");
  await home.run("asker", "@question Why?");
  const { page, press, texts, open, back } = await openFleet(home);
  await open(".need", "asker");
  await page.getByLabel("Your own answer").fill("Because");
  await back();
  await soon(texts(".need .where")).toEqual([`in ${home.cwd}`]);

  await open(".need", "cleaner");
  await page.getByText("This input holds invisible").waitFor();
  home.configure({ permissions: { deny: [{ tool: "shell", command: "rm" }] } });
  await home.call("server.reload");
  await press("Approve");
  await soon(texts("h1 .badge")).toEqual(["Refused"]);
  expect(await texts("footer [role=alert]")()).toEqual([expect.stringMatching(/^Refused by permissions\.deny\[0]/)]);

  await page.getByRole("link", { name: "Next that needs you" }).click();
  await press("Answer");
  expect(await home.answer("asker")).toContain("Because");
});

test("a page that is behind does not give its answer to a question that it has not shown", async () => {
  const home = await createHome();
  await home.run("asker", "@question Keep the table?\n@question Drop the table?");
  await home.until("asker", "blocked");
  const { page, press, open } = await openFleet(home);
  await open(".need", "asker");
  await page.getByLabel("Your own answer").fill("Yes please");
  // A hidden tab stops following events, and is behind until it has caught up.
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await home.call("agent.answer", { target: "asker", answers: ["No"] });
  const asked = async () => (await home.get("asker")).questions?.[0]?.text;
  await soon(asked).toBe("Drop the table?");
  await press("Answer");
  await page.getByText("asker no longer asks this").waitFor();
  expect(await asked()).toBe("Drop the table?");
});

test("a prompt that has been sent does not stay in its box, however late the reply comes", async () => {
  const home = await createHome();
  await home.run("a", "@say hi");
  await home.answer("a");
  const { page, open, confirm, say } = await openFleet(home);
  await open(".branch.agent a", "a");
  await confirm("Kill");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await page.route("**/agent.resume", async (route) => {
    const response = await route.fetch();
    await page.getByRole("button", { name: "Send", exact: true }).waitFor();
    await route.fulfill({ response });
  });
  await say("@say again", "Resume");
  await page.getByRole("button", { name: "Send", exact: true }).waitFor();
  await soon(() => page.locator(".composer textarea").inputValue()).toBe("");
});
