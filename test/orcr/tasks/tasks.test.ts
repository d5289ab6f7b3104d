import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/home.js";
import { homeWithRepository } from "../support/repository.js";

const ONE_SLOT = { concurrency: { max: 1, claude: 1 } };
const add = (home, name, prompt, ...flags) => home.json("task", "add", "--name", name, "-p", prompt, ...flags);
async function settled(home, pattern = "**") {
  const { code, result } = await home.attempt("task", "wait", pattern);
  return { code, ...Object.fromEntries(result.tasks.map((task) => [task.path, task])) };
}

test("a task starts once those before it have landed, and one that is ready holds no slot", async () => {
  const home = await homeWithRepository(ONE_SLOT);
  await add(home, "schema", "Add the table\n@write schema.txt table", "--check", "cat schema.txt");
  await add(home, "api", "@run cp schema.txt api.txt", "--after", "schema", "--land");
  await add(home, "quiet", "Look, and touch nothing", "--land", "--worktree", "--unattended");
  expect(await settled(home)).toMatchObject({
    code: 5,
    schema: { status: "ready", attempts: 1 },
    api: { status: "waiting", reason: "It waits for schema, which is ready to land." },
    quiet: { status: "landed", changed: false, reason: "It changed nothing." },
  });
  expect([(await home.json("agent", "ls")).agents, home.git("log", "--format=%s")]).toEqual([[], "base"]);
  expect((await home.orcr("worktree", "diff", "schema")).stdout).toContain("+table");
  expect((await home.call("task.show", { target: "schema" })).task.check_output).toBe("table");

  await home.json("worktree", "land", "schema");
  expect(await settled(home)).toMatchObject({
    code: 0,
    api: { status: "landed", commit: home.git("rev-parse", "main") },
  });
  expect([home.read("api.txt"), home.git("log", "-1", "--format=%s", "main^"), home.git("branch")]).toEqual([
    "table",
    "Add the table",
    "* main",
  ]);
  expect(readdirSync(join(home.root, "tasks"))).toEqual([]);
  expect(await home.json("prune", "--older-than", "1ms")).toMatchObject({ tasks: 3, agents: 3 });
});

test("a failed check goes back to the same agent until its attempts are spent, and retry starts afresh", async () => {
  const home = await homeWithRepository();
  const check = (lines) => [
    "--check",
    `test $(wc -l < tries) -ge ${lines} || { echo too few lines; exit 1; }`,
    "--land",
  ];
  await add(home, "second", "@run echo try >> tries", ...check(2));
  expect((await settled(home)).second).toMatchObject({ status: "landed", attempts: 2 });
  expect((await home.turns("second"))[1].prompt).toContain("too few lines");
  // The try that failed is no commit of its own.
  expect(home.git("rev-list", "--count", "main")).toBe("2");

  await add(home, "never", "@run echo try >> tries", ...check(5), "--attempts", "2");
  await add(home, "next", "@write next.txt x", "--after", "never", "--land");
  expect(await settled(home)).toMatchObject({
    code: 5,
    never: { status: "failed", reason: expect.stringContaining("2 of 2 attempts") },
    next: { status: "waiting", reason: "It waits for never, which failed." },
  });
  expect((await home.json("task", "show", "never")).task.problem).toContain("too few lines");
  expect((await home.attempt("task", "rm", "never")).error.message).toContain("next comes after never");
  home.commit({ tries: "1\n2\n3\n4\n" });
  await home.json("task", "retry", "never");
  expect(await settled(home, "next")).toMatchObject({ code: 0, next: { status: "landed" } });
});

test("a conflict goes back as a merge to settle, and markers never land", async () => {
  const home = await homeWithRepository();
  const mine = (name) =>
    `@run grep -q '^<<<' shared.txt || { until test -f '${home.cwd}/go'; do sleep 0.05; done; echo ${name} >> shared.txt; }`;
  await add(
    home,
    "settles",
    `${mine("settles")}\n@run if git status -s | grep -q ^UU; then grep -v '^[<=>]' shared.txt > t; mv t shared.txt; fi`,
    "--land",
  );
  await add(home, "stuck", mine("stuck"), "--land");
  for (const path of ["settles", "stuck"])
    await expect.poll(async () => (await home.get(path).catch(() => {}))?.status).toBe("working");
  home.commit({ "shared.txt": "base\nowner\n", go: "" });
  expect(await settled(home)).toMatchObject({
    settles: { status: "landed", attempts: 2 },
    stuck: { status: "failed", attempts: 3 },
  });
  expect((await home.turns("settles"))[1].prompt).toContain("these files conflict: shared.txt");
  expect([home.read("shared.txt"), home.git("log", "--merges")]).toEqual(["base\nsettles\nowner\n", ""]);
});

test("a reviewer reads the diff with one slot between them, and only its plain yes lands it", async () => {
  const home = await homeWithRepository(ONE_SLOT);
  const judge =
    "@run touch planted 2>/dev/null; test $(wc -l < notes) -ge 2 && echo '**Verdict: APPROVE**' || echo 'I cannot APPROVE one line'";
  await add(home, "a", "@run echo note >> notes", "--review", "mock", "--review-prompt", judge, "--land");
  expect((await settled(home)).a).toMatchObject({ status: "landed", attempts: 2 });
  expect((await home.turns("a"))[1].prompt).toContain("I cannot APPROVE one line");
  expect((await home.turns("a/review"))[0].prompt).toContain("> +note\n> +note");
  expect(home.git("ls-files")).toBe(".gitignore\nnotes\nshared.txt");
});

test("a task fails, and frees its slot, when its agent crashes, needs a person or is discarded", async () => {
  const home = await homeWithRepository(ONE_SLOT);
  await add(home, "crash", "@exit 3");
  await add(home, "login", "@fail login");
  await add(home, "bad-request", "@fail error 400");
  await add(home, "dropped", "@write a.txt x");
  await settled(home);
  await home.json("worktree", "discard", "dropped");
  await expect
    .poll(async () => (await home.call("task.ls")).tasks.map(({ status, reason }) => `${status}: ${reason}`))
    .toEqual([
      "failed: Its agent ended (failed): mock exited with code 3.",
      expect.stringContaining("failed: Its agent needs a person (login)."),
      expect.stringMatching(/^failed: Its agent was stopped by its model service.*400/),
      "failed: Its worktree was discarded.",
    ]);
  await add(home, "running", "@hang");
  await expect.poll(async () => (await home.get("running").catch(() => {}))?.status).toBe("working");
  expect((await home.attempt("task", "wait", "running", "--timeout", "50ms")).code).toBe(3);
  await home.json("task", "rm", "**");
  expect([await home.call("api.snapshot"), home.git("branch")]).toMatchObject([{ agents: [], tasks: [] }, "* main"]);
});

test("work that the owner's uncommitted changes are in the way of waits as ready", async () => {
  const home = await homeWithRepository();
  home.write("shared.txt", "unsaved");
  await add(home, "a", "@write shared.txt new", "--land");
  expect((await settled(home)).a).toMatchObject({
    status: "ready",
    reason: expect.stringMatching(/^main cannot move.* shared\.txt$/),
  });
  expect(home.read("shared.txt")).toBe("unsaved");
});

test("a task that is removed or discarded while it is checked, or waits to be, does not land", async () => {
  const home = await homeWithRepository();
  const addChecked = (name) => add(home, name, `@write ${name} x`, "--check", "touch begun; sleep 600", "--land");
  await addChecked("first");
  const { worktree } = await eventually(() => home.get("first"));
  await eventually(() => expect(existsSync(join(worktree, "begun"))).toBe(true));
  await addChecked("second");
  await home.until("second", "ended");
  await home.call("task.rm", { targets: ["second"] });
  await home.call("worktree.discard", { target: "first" });
  expect((await settled(home)).first).toMatchObject({ status: "failed", reason: expect.stringContaining("discarded") });
  expect([home.git("log", "--format=%s"), home.git("branch")]).toEqual(["base", "* main"]);
  await home.call("worktree.restore", { target: "first" });
  expect(home.git("-C", worktree, "status", "--porcelain")).toBe("?? first");
});

test("what is wrong with a task is refused when it is added", async () => {
  const home = await homeWithRepository();
  const { task } = await add(home, "a", "hello");
  for (const [flags, message] of [
    [["--name", "b", "--after", "nobody"], /no task "nobody"/],
    [["--name", "b", "--after", "a,b"], /cycle/],
    [["--name", "a"], /--reuse/],
    [["--name", "b", "--review", "nobody"], /no provider "nobody"/],
    [["--name", "b", "--cwd", home.base], /repository/],
    [["--name", "b", "--permissions", "read-only"], /cannot be read-only/],
  ]) {
    expect((await home.attempt("task", "add", "-p", "x", ...flags)).error.message).toMatch(message);
  }
  expect((await add(home, "a", "hello", "--reuse")).task.id).toBe(task.id);
  await home.run("agent", "@run orcr task add --name b -p x --land", "--permissions", "bypass");
  expect(await home.answer("agent")).toContain("Only the owner");
  const { error } = await home.attempt("task", "add", "--name", "agent", "-p", "x", "--reuse");
  expect(error.message).toMatch(/^An active agent is at "agent", where the task's would be/);
});

test("the SDK adds, watches and waits for tasks", async () => {
  const home = await homeWithRepository();
  const orcr = home.sdk;
  const watch = await orcr.watch();
  const result = await orcr.scope("night", async () => {
    await orcr.task.add({ name: "a", prompt: "@write a.txt x", cwd: home.cwd, land: true });
    return orcr.task.wait("*");
  });
  expect(result).toMatchObject({ all_ok: true, tasks: [{ path: "night/a", status: "landed" }] });
  const seen = [];
  for await (const event of watch) {
    if (/^(task|worktree)/.test(event.type)) seen.push(`${event.type} ${event.task?.status ?? event.branch}`);
    if (event.task?.status === "landed") break;
  }
  expect(seen).toEqual(["task.created waiting", "task.status running", "worktree.landed main", "task.status landed"]);
});

test("a task that --max-tokens stopped goes on when its agent is resumed under a higher cap", async () => {
  const home = await homeWithRepository();
  const once = "@run touch a.txt\n@tokens 1200 0";
  await add(home, "prompted", `${once}\n@hang`, "--max-tokens", "1000", "--land");
  const review = ["--review", "mock", "--review-prompt", "\n@tokens 1200 0\n@say APPROVE"];
  await add(home, "reviewed", "@write r.txt r", "--max-tokens", "1000", "--attempts", "1", ...review, "--land");
  const failed = { status: "failed", reason: expect.stringContaining("--max-tokens is 1000") };
  expect(await settled(home)).toMatchObject({ prompted: failed, reviewed: failed });
  for (const name of ["prompted", "reviewed"]) await home.until(name, "ended");
  await home.json("agent", "resume", "prompted", "--max-tokens", "100000", "-p", "@write b.txt b");
  await home.json("agent", "resume", "reviewed", "--max-tokens", "100000");
  expect(await settled(home)).toMatchObject({
    code: 0,
    prompted: { status: "landed" },
    reviewed: { status: "landed" },
  });
  expect(home.git("ls-files", "?.txt")).toBe("a.txt\nb.txt\nr.txt");
  expect(await home.turns("prompted")).toHaveLength(2);
});
