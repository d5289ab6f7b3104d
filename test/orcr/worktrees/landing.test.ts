import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { tell, trail } from "../support/governance.js";
import { eventually } from "../support/home.js";
import { homeWithRepository } from "../support/repository.js";

const WORK = "echo one > one.txt && git add -A && git commit -qm one && echo two > 'two 2.txt' && git rm -q .gitignore";
/** All that an agent can see of its own worktree. */
const stateOf = (home, { worktree }) =>
  ["status -sb", "rev-parse HEAD", "diff HEAD", "diff"].map((line) => home.git("-C", worktree, ...line.split(" ")));
const keptCopies = (home, { data_dir }, name) =>
  readdirSync(data_dir)
    .filter((folder) => folder.startsWith("changed-while-landing-"))
    .map((folder) => home.read(name, join(data_dir, folder)));

test("diff shows all the work, and land rebases it, checks that, moves the branch and tidies up", async () => {
  const home = await homeWithRepository((cwd) => ({
    projects: { [cwd]: { check: "test -f later.txt && git diff --quiet HEAD" } },
  }));
  const agent = await home.worked("fix", WORK);
  const before = stateOf(home, agent);
  expect(await home.attempt("worktree", "land", "fix")).toMatchObject({
    code: 7,
    error: { details: { reason: "check_failed" } },
  });
  home.commit({ "later.txt": "later\n" });
  home.write("shared.txt", "the owner's own\n");
  expect((await home.json("worktree", "diff", "fix")).files.map(({ path }) => path)).toEqual([
    ".gitignore",
    "one.txt",
    "two 2.txt",
  ]);
  expect((await home.orcr("worktree", "diff", agent.uuid)).stdout).toContain("+two\n");
  expect((await home.orcr("worktree", "land", "fix", "--dry-run")).stdout).toBe("fix would land on main\n");
  expect(stateOf(home, agent)).toEqual(before);
  expect((await home.json("worktree", "ls")).worktrees).toMatchObject([
    { path: "fix", status: "idle", target: "main" },
  ]);

  const landed = await home.json("worktree", "land", "fix", "-m", "The rest");
  expect(landed).toMatchObject({ branch: "main", commit: home.git("rev-parse", "main"), changed: true });
  expect(home.git("log", "--format=%s").split("\n")).toEqual(["The rest", "one", "owner: later.txt", "base"]);
  expect([home.read("two 2.txt"), home.git("status", "--porcelain")]).toEqual(["two\n", "M shared.txt"]);
  expect([home.git("branch"), home.git("worktree", "list").split("\n").length, existsSync(agent.worktree)]).toEqual([
    "* main",
    1,
    false,
  ]);
  expect(await home.get("fix")).toMatchObject({ exit_reason: "completed" });
  expect(await home.json("worktree", "land", "fix")).toMatchObject({ commit: landed.commit });
  expect((await home.json("worktree", "diff", "fix")).files).toHaveLength(3);
});

test("a conflict, a failed check and the owner's own changes each stop it with nothing changed", async () => {
  const home = await homeWithRepository();
  const agent = await home.worked(
    "a",
    "echo staged > s.txt && git add s.txt && echo more >> s.txt && echo mine > shared.txt && echo n > n.txt",
  );
  const before = stateOf(home, agent);
  const refusal = async (...flags) => {
    const tip = home.git("rev-parse", "main");
    const { code, error } = await home.attempt("worktree", "land", "a", ...flags);
    expect([code, home.git("rev-parse", "main"), ...stateOf(home, agent)]).toEqual([7, tip, ...before]);
    return error;
  };
  home.commit({ "other.txt": "x" });
  const check = "echo 2 failing; touch litter; rm n.txt; echo x > shared.txt; exit 3";
  expect((await refusal("--check", check)).details).toMatchObject({
    reason: "check_failed",
    exit_code: 3,
    output: "2 failing",
  });
  expect(keptCopies(home, agent, "shared.txt")).toEqual(["x\n"]);
  home.write("n.txt", "the owner's");
  expect(await refusal()).toMatchObject({
    details: { reason: "branch_busy" },
    message: expect.stringContaining("n.txt"),
  });
  expect(home.read("n.txt")).toBe("the owner's");
  home.commit({ "shared.txt": "theirs\n" });
  expect((await refusal()).details).toEqual({ reason: "conflict", files: ["shared.txt"] });

  await tell(home, "a", "@run git add -A && git commit -qm mine && git merge main");
  expect((await home.attempt("worktree", "land", "a")).error.message).toBe("Conflict markers are left in: shared.txt");
  await tell(home, "a", "@run echo both > shared.txt; git rm -q n.txt");
  home.commit({ "still.txt": "moving" });
  await home.json("worktree", "land", "a");
  expect([home.read("shared.txt"), home.git("log", "--merges")]).toEqual(["both\n", ""]);
});

test("landings take turns, on a branch that is not checked out too, and a busy agent is refused", async () => {
  const home = await homeWithRepository();
  home.git("branch", "release");
  const names = ["a", "b", "c"];
  await Promise.all(names.map((name) => home.worked(name, `echo ${name} > ${name}.txt`, { base: "release" })));
  await Promise.all(names.map((target) => home.call("worktree.land", { target, check: "sleep 0.1" })));
  expect(home.git("diff", "--name-only", "main", "release")).toBe("a.txt\nb.txt\nc.txt");
  await home.run("busy", "@hang", "--worktree");
  await home.until("busy", "working");
  expect((await home.attempt("worktree", "land", "busy")).error.details.reason).toBe("agent_busy");
});

test("nothing that the agent wrote runs outside its sandbox, or moves the branch", async () => {
  const home = await homeWithRepository();
  home.git("config", "core.hooksPath", "hooks");
  home.git("config", "filter.tidy.clean", "sh tidy.sh %f");
  home.git("config", "merge.tidy.driver", "sh tidy.sh %A");
  home.commit({ "tidy.sh": "cat" });
  const agent = await home.worked("a", "true");
  const leave = (name) => `#!/bin/sh\ntouch '${home.base}/escaped-${name}'\n`;
  const plant = (name, text) => home.write(name, text, agent.worktree);
  for (const hook of [
    "pre-commit",
    "post-commit",
    "post-checkout",
    "pre-rebase",
    "post-merge",
    "reference-transaction",
  ])
    plant(`hooks/${hook}`, leave(hook));
  plant("tidy.sh", `${leave("filter")}cat`);
  plant(".gitattributes", "*.txt filter=tidy merge=tidy\n");
  plant("it's; touch escaped-name.txt", "x");
  plant("test.sh", `${leave("check")}echo 'ref: refs/heads/main' > "$(git rev-parse --git-dir)/HEAD"; exit 1`);
  const tip = home.commit({ "later.md": "x" });

  const { error } = await home.attempt("worktree", "land", "a", "--check", "./test.sh");
  expect(error.details.reason, error.message).toBe("check_failed");
  expect(home.git("rev-parse", "main")).toBe(tip);
  await home.json("worktree", "land", "a");
  expect(home.git("show", "--name-only", "--format=", "--", ":!hooks").split("\n")).toEqual([
    ".gitattributes",
    "it's; touch escaped-name.txt",
    "test.sh",
    "tidy.sh",
  ]);
  expect(home.read("it's; touch escaped-name.txt")).toBe("x");
  expect(
    [home.base, home.cwd].flatMap((folder) => readdirSync(folder)).filter((name) => name.startsWith("escaped")),
  ).toEqual([]);
});

test("a repository that the agent made inside its worktree runs nothing, and is not lost", async () => {
  const home = await homeWithRepository();
  const { worktree } = await home.worked("a", "true");
  const inner = (...args) =>
    home.git("-C", join(worktree, "inner"), "-c", "user.name=a", "-c", "user.email=a@example.com", ...args);
  home.write("inner/.gitattributes", "* filter=trap\n", worktree);
  inner("init", "--quiet");
  inner("add", ".");
  inner("commit", "--quiet", "-m", "x");
  expect((await home.attempt("worktree", "land", "a")).error.message).toContain("inner/ is a repository of its own");
  home.git("-C", worktree, "update-index", "--add", "inner");
  home.git("-C", worktree, "commit", "--quiet", "-m", "link");
  inner("config", "filter.trap.clean", `touch '${home.base}/escaped'; cat`);
  home.write("inner/.gitattributes", "* filter=trap\n", worktree);
  await home.json("worktree", "diff", "a");
  expect((await home.attempt("worktree", "land", "a")).error.details.reason).toBe("unfinished_work");
  await home.json("agent", "kill", "a");
  expect([join(home.base, "escaped"), worktree].map(existsSync)).toEqual([false, true]);
});

test("a server that dies during the check leaves the worktree as it was", async () => {
  const home = await homeWithRepository();
  const agent = await home.worked("a", WORK);
  const before = stateOf(home, agent);
  const tip = home.commit({ "later.txt": "x" });
  const landing = home.start(["worktree", "land", "a", "--check", "touch begun; sleep 600"]);
  await eventually(() => expect(existsSync(join(agent.worktree, "begun"))).toBe(true));
  landing.child.kill("SIGKILL");
  await home.killServer();
  home.write("one.txt", "edited meanwhile", agent.worktree);
  await home.json("worktree", "diff", "a");
  expect([home.git("rev-parse", "main"), ...stateOf(home, agent)]).toEqual([tip, ...before]);
  expect(keptCopies(home, agent, "one.txt")).toEqual(["edited meanwhile"]);
});

test("a server that dies in the middle of any write of a landing leaves the work whole", async () => {
  const preload = fileURLToPath(new URL("../faults/cut-write.cjs", import.meta.url));
  const env = ({ base }) => ({ NODE_OPTIONS: `--require "${preload}"`, CUT_WRITE: join(base, "cut") });
  const home = await homeWithRepository({}, { env });
  const countdown = join(home.base, "cut");
  const agent = await home.worked("a", WORK);
  const before = stateOf(home, agent);
  home.commit({ "later.txt": "x" });
  let write = 0;
  while (!existsSync(countdown)) {
    writeFileSync(countdown, `${++write}`);
    await home.attempt("worktree", "land", "a", "--check", "false");
    const isCut = !existsSync(countdown);
    if (isCut) await home.json("worktree", "diff", "a");
    expect(stateOf(home, agent), `write ${write}`).toEqual(before);
  }
  expect(write).toBeGreaterThan(4);
  rmSync(countdown);
  await home.json("worktree", "land", "a");
  expect(home.read("one.txt")).toBe("one\n");
});

test("what is discarded comes back whole, until it is pruned", async () => {
  const home = await homeWithRepository();
  const staged = "echo staged > staged.txt && git add staged.txt";
  const agent = await home.worked(
    "a",
    `git commit -qm one --allow-empty && echo x > run.log && echo y > new.txt && ${staged}`,
  );
  const before = stateOf(home, agent);
  await home.json("worktree", "discard", "a");
  expect([existsSync(agent.worktree), home.git("branch"), (await home.json("worktree", "ls")).worktrees]).toEqual([
    false,
    "* main",
    [],
  ]);
  home.git("gc", "--quiet", "--prune=now");
  await home.json("worktree", "restore", "a");
  expect([home.read("run.log", agent.worktree), ...stateOf(home, agent)]).toEqual(["x\n", ...before]);
  expect(home.git("-C", agent.worktree, "show", ":staged.txt")).toBe("staged");

  await home.json("worktree", "discard", "a");
  await home.json("agent", "resume", "a");
  expect(await tell(home, "a", "@read new.txt")).toBe("y\n");
  await home.json("worktree", "discard", "a");
  expect(await home.json("prune", "--older-than", "1ms")).toMatchObject({ agents: 1, kept: [] });
  expect([
    home.git("for-each-ref", "--format=%(refname)"),
    readdirSync(join(home.root, "worktrees"), { recursive: true }),
  ]).toEqual(["refs/heads/main", [".notes"]]);
});

test("the report keeps a landing after its agent is resumed, and adds the next", async () => {
  const home = await homeWithRepository();
  await home.worked("a", "touch a1");
  const commits = [(await home.call("worktree.land", { target: "a" })).commit];
  await home.call("task.add", { name: "t", prompt: "@run touch t1", land: true });
  commits.push((await home.sdk.task.wait("t")).tasks[0].commit);
  const reported = async () => (await home.json("report")).landed.map(({ commit }) => commit);
  for (const target of ["a", "t"]) {
    await home.until(target, "ended");
    await home.json("agent", "resume", target, "-p", `@run touch ${target}2`);
    await home.answer(target);
    expect(await reported()).toEqual(commits);
    commits.push((await home.call("worktree.land", { target })).commit);
    expect(await reported()).toEqual(commits);
  }
});

test("Ctrl-C stops a landing, in its check or while it waits for its turn, and says so", async () => {
  const home = await homeWithRepository();
  const [agent] = [await home.worked("a", WORK), await home.worked("b", "touch b")];
  const tip = home.commit({ "later.txt": "x" });
  const before = stateOf(home, agent);
  const checked = home.start(["worktree", "land", "a", "--check", "touch begun; sleep 600"]);
  await eventually(() => expect(existsSync(join(agent.worktree, "begun"))).toBe(true));
  const waiting = home.start(["worktree", "land", "b"]);
  await eventually(async () =>
    expect((await trail(home)).filter((line) => line.includes("worktree.land"))).toHaveLength(2),
  );
  for (const { child, done } of [waiting, checked]) {
    child.kill("SIGINT");
    expect((await done).stderr).toContain("The landing was stopped");
    expect(child.signalCode).toBe("SIGINT");
  }
  expect([home.git("rev-parse", "main"), ...stateOf(home, agent)]).toEqual([tip, ...before]);
  expect(await home.json("worktree", "land", "b")).toMatchObject({ changed: true });
});

test("a landing that names the diff that was read is refused if the work has changed since", async () => {
  const home = await homeWithRepository();
  const agent = await home.worked("a", "echo one > one.txt");
  const read = async () => (await home.json("worktree", "diff", "a")).digest;
  const digest = await read();
  home.write("one.txt", "two\n", agent.worktree);
  await expect(home.call("worktree.land", { target: "a", digest })).rejects.toMatchObject({
    details: { reason: "work_changed" },
  });
  const latest = await read();
  await tell(home, "a", "@run git add -A && git commit -qm two");
  home.commit({ "later.txt": "x" });
  await home.json("worktree", "land", "a", "--digest", latest);
  expect(home.read("one.txt")).toBe("two\n");
});
