import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks } from "../support/docs.js";
import { initRepository } from "./support/governance.js";
import { createHome, eventually } from "./support/home.js";

async function inRepository(config = {}) {
  const home = await createHome({ config });
  initRepository(home);
  const add = (path: string, prompt: string, ...flags: string[]) =>
    home.json("task", "add", "--path", path, "-p", prompt, ...flags);
  const task = async (target: string) => (await home.call("task.show", { target })).task;
  return { ...home, add, task };
}

test("at a limit an unattended agent carries on at the stated time, through a restart, and the queue waits", async () => {
  const home = await inRepository({
    timings: { idle_after: "1ms", kill_after: "1ms", gc_tick: "50ms", retry_after: "1h" },
  });
  await home.add("first", "@write a.txt a\n@fail limit and resets in 8s", "--land");
  const { retry_at, status_at } = await home.until("first", "blocked");
  expect(Math.round((Date.parse(retry_at) - Date.parse(status_at)) / 1000)).toBe(8);
  const waited = home.orcr("agent", "wait", "first");
  await home.call("agent.run", { name: "later", prompt: "hello", cwd: home.cwd, gc: "immediate" });
  await home.killServer();
  await home.add("second", "@write b.txt b", "--land");

  expect((await home.json("task", "wait", "**")).tasks).toMatchObject([{ attempts: 1 }, { status: "landed" }]);
  expect(await waited).toMatchObject({ code: 0 });
  expect(await home.turns("first")).toMatchObject([{ state: "failed" }, { state: "completed" }]);
  for (const path of ["later", "second"]) expect((await home.get(path)).started_at >= retry_at).toBe(true);
});

test("only an unattended agent backs off, and only from what could pass", async () => {
  const home = await inRepository({ timings: { retry_after: "1h" } });
  for (const [name, prompt, ...flags] of [
    ["attended", "@fail limit"],
    ["login", "@fail login", "--unattended"],
    ["bad-request", "@fail error 400", "--unattended"],
  ]) {
    await home.run(name, prompt, ...flags);
    expect((await home.until(name, "blocked")).retry_at).toBeUndefined();
  }
  await home.run("outage", "@fail error 503", "--unattended");
  const { retry_at, status_at } = await home.until("outage", "blocked");
  expect(Math.round((Date.parse(retry_at) - Date.parse(status_at)) / 60_000)).toBe(60);
  await home.add("next", "@write a.txt a");
  expect(await home.task("next")).toMatchObject({ status: "waiting", reason: expect.stringContaining("an outage") });
  await home.json("agent", "kill", "outage");
  await home.json("task", "wait", "next");
});

test("--max-tokens stops an agent in mid-turn, and a task with its reviewer", async () => {
  const home = await inRepository();
  await home.run("greedy", "@tokens 600 600\n@hang", "--max-tokens", "1000");
  expect((await home.until("greedy", "ended")).error).toBe(
    "greedy has used 1200 tokens, and its --max-tokens is 1000.",
  );
  expect((await home.attempt("agent", "resume", "greedy")).error.details.reason).toBe("max_tokens");
  await home.json("agent", "resume", "greedy", "--max-tokens", "2000", "-p", "@say more");
  expect(await home.answer("greedy")).toBe("more");

  const review = ["--review", "mock", "--review-prompt", "\n@tokens 5000 0\n@hang"];
  await home.add("reviewed", "@write a.txt a", "--max-tokens", "4000", ...review);
  expect((await home.attempt("task", "wait", "reviewed")).code).toBe(5);
  expect((await home.task("reviewed")).reason).toContain("--max-tokens is 4000");
});

test("past a budget, a turn pauses and new work waits, while other work goes on", async () => {
  const config = (dollars: number) => ({
    budgets: { "night/**": { dollars } },
    prices: { "mo*": { input: 1, output: 2 } },
  });
  const home = await inRepository(config(3));
  await home.run("night/a", "@tokens 1000000 1000000\n@write late.txt x");
  await eventually(async () => expect((await home.turns("night/a"))[0].calls).toHaveLength(1));
  await home.killServer();
  await home.run("night/b", "hello");
  await home.add("night/task", "@write n.txt n");
  await home.add("day", "@write d.txt d");
  await home.json("task", "wait", "day");

  const held = "It waits until midnight: the daily budget of $3 for night/** is used up.";
  expect(await home.get("night/a")).toMatchObject({ status: "working", held });
  expect(await home.get("night/b")).toMatchObject({ status: "queued", held });
  expect(await home.task("night/task")).toMatchObject({ status: "waiting", reason: held });
  expect((await home.json("budget", "ls")).budgets).toMatchObject([{ tokens: 2_000_000, dollars: 3, held }]);
  expect(existsSync(join(home.cwd, "late.txt"))).toBe(false);

  home.configure(config(10));
  await home.json("server", "reload");
  await Promise.all([home.json("agent", "wait", "night/a", "night/b"), home.json("task", "wait", "night/task")]);
  expect(existsSync(join(home.cwd, "late.txt"))).toBe(true);

  home.configure({ ...config(10), prices: {} });
  await home.json("server", "reload");
  expect((await home.json("budget", "ls")).budgets[0].held).toContain('prices has no "mock"');
  home.configure({ budgets: { "**": { token: 5 } } });
  expect((await home.attempt("server", "reload")).error.message).toContain("only tokens, dollars");
});

test("the report tells of tasks, of landings by hand, of refusals and of the cost", async () => {
  const home = await inRepository(JSON.parse(codeBlocks("docs/orcr/overnight.md", "json")[0]));
  await home.add("lands", "@write a.txt a", "--land", "--model", "claude-opus-x");
  await home.add("idle-hands", "@fetch https://example.com/\n@fetch https://example.com/", "--land");
  await home.add("unlanded", "@write b.txt b");
  await home.add("crashes", "@exit 3");
  await home.add("stuck", "hello", "--after", "crashes");
  for (const name of ["by-hand", "left"])
    await home.json("agent", "ask", "--name", name, "--worktree", "-p", `@write ${name} x`);
  await home.json("worktree", "land", "by-hand");
  await home.orcr("task", "wait", "**");

  const report = await home.json("report", "--since", "1h");
  const paths = (key: string) => report[key].map(({ path }) => path).sort();
  expect(["landed", "unchanged", "ready", "failed", "waiting"].map(paths)).toEqual([
    ["by-hand", "lands"],
    ["idle-hands"],
    ["left", "unlanded"],
    ["crashes"],
    ["stuck"],
  ]);
  expect(report.refused).toMatchObject([{ path: "idle-hands", times: 2 }]);
  const { total } = await home.json("usage");
  expect(report.cost).toMatchObject({ tokens: total.input + total.output, unpriced: [] });
  const [{ input, output }] = (await home.json("usage", "lands")).rows;
  expect(report.cost.paths.find(({ path }) => path === "lands").dollars).toBeCloseTo(
    (input * 5 + output * 25) / 1e6,
    9,
  );
  expect((await home.orcr("report")).stdout).toMatch(/^Failed\n {2}crashes .*exited with code 3/m);
  expect((await home.json("report", "--since", "1ms")).landed).toEqual([]);
});

test("notify.on picks events, and one that waits survives a restart", async () => {
  const command = [
    "/bin/sh",
    "-c",
    "[ -e open ] && { cat >> heard; exit; }; touch waiting; until [ -e open ]; do sleep 0.1; done",
  ];
  const on = ["answer", "crash", "timeout", "budget", "task"];
  const home = await inRepository({ notify: { command, on }, budgets: { asked: { tokens: 1 } } });
  await home.json("agent", "ask", "--name", "asked", "-p", "@say forty-two");
  await eventually(() => expect(existsSync(join(home.root, "waiting"))).toBe(true));
  await home.killServer();
  writeFileSync(join(home.root, "open"), "");
  await home.run("blocked", "@fail login");
  await home.run("slow", "@hang", "--timeout", "1ms");
  await home.add("broken", "@exit 1");
  const heard = () =>
    readFileSync(join(home.root, "heard"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  await eventually(() =>
    expect(
      heard()
        .map(({ on, path, budget }) => `${on} ${path ?? budget.pattern}`)
        .sort(),
    ).toEqual(["answer asked", "budget asked", "crash broken", "task broken", "timeout slow"]),
  );
  expect(heard().find(({ on }) => on === "answer").answer).toBe("forty-two");
});
