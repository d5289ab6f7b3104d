import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { initRepository } from "../support/governance.js";
import { createHome, eventually } from "../support/home.js";
import { openTop } from "./support.js";

test("sends, interrupts, attaches and kills", async () => {
  const home = await createHome();
  await home.run("worker", "@hang");
  const top = await openTop(home);
  await top.shows("i interrupt");
  top.press("i");
  await top.shows(/worker +idle/);

  // Outside a text box, pasted text is never taken for keys.
  top.paste("xyq");
  top.press("s");
  top.type("quit é ");
  top.paste("two\nlines");
  top.press("Enter");
  await top.shows("mock: quit é two");
  expect(await home.answer("worker")).toBe("mock: quit é two\nlines");

  top.press("Enter");
  await top.shows("Ctrl-b d detaches");
  expect((await home.get("worker")).attached).toBe(true);
  top.type("typed by hand");
  top.press("Enter");
  await top.shows("mock: typed by hand");
  await home.until("worker", "idle");
  top.press("C-b", "d");
  await top.shows(/│.*mock: typed by hand.*q quit/s);

  top.press("x");
  await top.shows("Kill worker?");
  top.press("n");
  await top.hides("Kill worker?");
  expect((await home.get("worker")).status).toBe("idle");
  top.press("x", "y");
  await top.shows(/worker +killed/);
  expect((await home.get("worker")).exit_reason).toBe("killed");
});

test("a question is about the agent that it was asked for, though the rows move", async () => {
  const home = await createHome();
  await home.run("m_doomed");
  const top = await openTop(home);
  top.press("x");
  await top.shows("Kill m_doomed?");
  await home.run("a_newcomer");
  await top.shows(/a_newcomer +idle/);
  top.press("y");
  await home.until("m_doomed", "ended");
  expect((await home.get("a_newcomer")).status).toBe("idle");
});

test("approves a tool call only once all of it has been shown", async () => {
  const home = await createHome();
  await home.run("builder", `@escalate echo ${"a".repeat(2000)} >/dev/null; touch at_the_very_end`);
  const top = await openTop(home);
  await top.shows(/\? builder +approve\?/);
  top.press("Home");
  await top.shows(/builder needs approval .*│ echo a+ │.*more rows: press y/s);
  top.press("y", "y", "Down");
  await top.shows("rows below");
  expect(top.screen()).not.toContain("approve this call");
  expect((await home.call("approval.ls")).approvals).toHaveLength(1);
  top.press("End");
  await top.shows(/very_end.*y approve this call/s);
  top.press("y");
  await eventually(() => expect(existsSync(join(home.cwd, "at_the_very_end"))).toBe(true));
  await top.hides("approve?");
});

test("denies a tool call with a reason, and shows the characters that could hide in one", async () => {
  const home = await createHome();
  const command = "touch no\u00a0pe\u200b";
  await home.run("builder", `@escalate touch $(printf x)nope`);
  const top = await openTop(home);
  await top.shows("n deny");
  const [{ id }] = (await home.call("approval.ls")).approvals;
  top.press("n");
  top.type("not today");
  top.press("Enter");
  await top.hasShown("Denied for builder");
  expect((await home.call("approval.show", { id })).approval.comment).toBe("not today");
  await home.until("builder", "idle");
  expect(existsSync(join(home.cwd, "xnope"))).toBe(false);

  await home.call("agent.send", { target: "builder", prompt: `@escalate ${command}d` });
  await top.shows("touch no\\u{a0}pe\\u{200b}d");
});

test("allows a tool call always, for its agent or its project, and shows the rule", async () => {
  const home = await createHome();
  await home.run("builder", "@escalate touch one\n@escalate touch two");
  const top = await openTop(home);
  for (const [file, key, scope] of [
    ["one", "a", "agent"],
    ["two", "p", "project"],
  ]) {
    await top.shows(new RegExp(`needs approval.*│ touch ${file}.*a always`, "s"));
    top.press("a");
    await top.shows("p always in its project");
    top.press(key);
    await top.hasShown(`for the ${scope}`);
    await eventually(() => expect(existsSync(join(home.cwd, file))).toBe(true));
  }
  expect((await home.call("rule.ls")).rules).toMatchObject([
    { scope: "agent", rule: { command: "touch one" } },
    { scope: "project", rule: { command: "touch two" } },
  ]);
});

test("starts an agent, and answers its question", async () => {
  const home = await createHome();
  const top = await openTop(home, `cd ${home.cwd}; orcr top`);
  top.press("c");
  top.type("asker");
  top.press("Enter");
  top.type("@question Which? | main | dev");
  top.press("Enter");
  await top.shows("question: Which? 1) main  2) dev");
  top.press("a");
  top.type("2");
  top.press("Enter");
  await top.hasShown("Answered asker.");
  expect(await home.answer("asker")).toBe("dev");
  expect((await home.get("asker")).cwd).toBe(home.cwd);
});

test("an answer that was typed to one question is not given to the next", async () => {
  const home = await createHome();
  await home.run("asker", "@question Keep the table?\n@question Drop the table?");
  const top = await openTop(home);
  await top.shows("question: Keep the table?");
  top.press("a");
  await top.shows("Answer asker: Keep the table?");
  top.type("yes");
  await home.call("agent.answer", { target: "asker", answers: ["no"] });
  await top.shows("question: Drop the table?");
  top.press("Enter");
  await top.hasShown("asker no longer asks this");
  expect((await home.get("asker")).questions).toMatchObject([{ text: "Drop the table?" }]);
});

test("shows a task's diff, and lands it", async () => {
  const home = await createHome();
  const git = initRepository(home);
  await home.json("task", "add", "--name", "docs", "-p", "@write notes.txt red \u202e alert");
  await home.json("task", "wait", "docs");
  const top = await openTop(home);
  await top.shows(/docs +ready.*> @write notes.txt/s);
  top.press("d");
  await top.shows("+red \\u{202e} alert");
  top.press("q", "l");
  await top.shows("Check and land docs?");
  top.press("y");
  await top.shows(/docs +landed/);
  expect(git("ls-files")).toContain("notes.txt");
});

test("does not land work that has changed since its diff was shown", async () => {
  const home = await createHome();
  const git = initRepository(home);
  await home.json("task", "add", "--name", "docs", "-p", "@write notes.txt first");
  await home.json("task", "wait", "docs");
  const top = await openTop(home);
  await top.shows(/docs +ready.*> @write notes.txt/s);
  async function readAndLand(line: string, meanwhile = () => {}) {
    top.press("d");
    await top.shows(line);
    meanwhile();
    top.press("q", "l");
    await top.shows("Check and land docs?");
    top.press("y");
  }
  const { worktree } = await home.get("docs");
  await readAndLand("+first", () => writeFileSync(join(worktree, "notes.txt"), "second"));
  await top.hasShown("has changed since");
  await readAndLand("+second");
  await top.shows(/docs +landed/);
  expect(git("show", "main:notes.txt")).toBe("second");
});
