// Files that are in a worktree and in no commit: the ignored ones, and what set-up made.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tell } from "../support/governance.js";
import { eventually } from "../support/home.js";
import { homeWithRepository } from "../support/repository.js";

const land = (home, target, options = {}) => home.call("worktree.land", { target, ...options });
const withSetup = (setup) => homeWithRepository((cwd) => ({ projects: { [cwd]: { setup } } }));

test("the check does not see ignored files that the agent made, which would not land", async () => {
  const home = await homeWithRepository();
  home.commit({ ".gitignore": "lib/\nbuild/\n*.gen\n" });
  const files = ["a.gen", "src/build/b.js", "src/lib/c.js"];
  const agent = await home.worked(
    "a",
    `mkdir -p src/lib src/build; echo mine | tee ${files.join(" ")}; touch src/main.js`,
  );
  for (const file of files) {
    await expect(land(home, "a", { check: `cat ${file}` })).rejects.toMatchObject({
      details: { reason: "check_failed", ignored: ["a.gen", "src/build/", "src/lib/"] },
      message: expect.stringMatching(/a\.gen, src\/build\/, src\/lib\/.*git add -f/s),
    });
  }
  await land(home, "a", { check: "mkdir src/lib; echo check | tee a.gen src/lib/c.js", dryRun: true });
  expect(files.map((file) => home.read(file, agent.worktree))).toEqual(["mine\n", "mine\n", "mine\n"]);

  await tell(home, "a", "@run git add -f src/lib");
  await land(home, "a", { check: "cat src/lib/c.js" });
  const [kept] = readdirSync(agent.data_dir).filter((name) => name.startsWith("ignored-"));
  expect([home.read("src/lib/c.js"), home.read("src/build/b.js", join(agent.data_dir, kept))]).toEqual([
    "mine\n",
    "mine\n",
  ]);
});

test("the check has what was copied in and set up, and the agent's dependencies, caches and build output", async () => {
  const home = await withSetup("mkdir deps; touch deps/a");
  home.commit({
    ".gitignore": ".env\ndeps/\nnode_modules/\ndist/\n.cache/\nscratch/\n",
    ".worktreeinclude": ".env\n",
    "app/package.json": "{}",
  });
  home.write(".env", "key");
  const made = "deps/b app/node_modules/c app/dist/d .cache/e scratch/CACHEDIR.TAG";
  await home.worked("a", `mkdir app/node_modules app/dist .cache scratch; touch work ${made}; echo more >> .env`);
  home.commit({ "later.txt": "x" });
  expect(await land(home, "a", { check: `cat .env deps/a ${made}` })).toMatchObject({ changed: true });
});

test("ignored files come back after a server that dies in the check, and follow no link that the check made", async () => {
  const home = await homeWithRepository();
  home.commit({ ".gitignore": "*.log\n/notes\n!/notes/\n" });
  home.write("outside/other", "", home.base);
  const agent = await home.worked("a", "mkdir notes; echo mine > notes/a.log; touch work");
  const check = `rm -r notes; ln -s '${home.base}/outside' notes; touch begun; sleep 600`;
  const landing = home.start(["worktree", "land", "a", "--check", check]);
  await eventually(() => expect(existsSync(join(agent.worktree, "begun"))).toBe(true));
  landing.child.kill("SIGKILL");
  await home.killServer();
  await home.json("worktree", "diff", "a");
  expect([home.read("notes/a.log", agent.worktree), readdirSync(join(home.base, "outside"))]).toEqual([
    "mine\n",
    ["other"],
  ]);
});

test("a landing that fails keeps the uncommitted files whose names the branch has taken", async () => {
  const home = await withSetup("mkdir -p deps/x; echo made | tee stray deps/x/a deps/b made.log");
  home.commit({ ".gitignore": "*.log\ndeps/\n.cache/\n" });
  const agent = await home.worked("a", "mkdir .cache logs; echo made | tee a.log .cache/c logs/d.log; touch work");
  const theirs = ["a.log", "made.log", "stray", "deps/x/a", ".cache", "logs"];
  for (const name of theirs) home.write(name, "theirs\n");
  home.git("add", "--force", ...theirs);
  home.git("commit", "--quiet", "-m", "theirs");
  const mine = ["a.log", "made.log", "stray", "deps/x/a", "deps/b", ".cache/c", "logs/d.log"];
  const check = `cat ${theirs.join(" ")} deps/b | uniq; false`;
  await expect(land(home, "a", { check })).rejects.toMatchObject({ details: { output: "theirs\nmade" } });
  expect(mine.map((name) => home.read(name, agent.worktree))).toEqual(mine.map(() => "made\n"));
  expect((await home.call("worktree.diff", { target: "a" })).files).toMatchObject([{ path: "work" }]);
});

test("a rebase keeps the files that the agent committed and then took out of git", async () => {
  const home = await withSetup("mkdir deps; echo made > deps/a");
  home.commit({ ".gitignore": "deps/\n" });
  await home.worked(
    "a",
    "git add -f deps; git commit -qm in; git rm -qr --cached deps; git commit -qm out; touch work",
  );
  home.commit({ "later.txt": "x" });
  expect(await land(home, "a", { check: "cat deps/a" })).toMatchObject({ check_output: "made" });
});

test("a merge that goes back to the agent keeps a copy of an ignored file that it replaces", async () => {
  const home = await homeWithRepository();
  const check = `test -f go || { touch begun; until test -f '${home.cwd}/go'; do sleep 0.05; done; false; }`;
  await home.call("task.add", { name: "t", prompt: "@run test -f work || echo mine | tee work a.log b.log", check });
  const agent = await eventually(() => home.get("t"));
  await eventually(() => expect(existsSync(join(agent.worktree, "begun"))).toBe(true));
  home.write("a.log", "theirs\n");
  home.git("add", "--force", "a.log");
  home.git("commit", "--quiet", "-m", "theirs");
  home.commit({ go: "" });
  await home.json("task", "wait", "t");
  const [kept] = readdirSync(agent.data_dir).filter((name) => name.startsWith("ignored-"));
  expect([home.read("a.log", agent.worktree), home.read("b.log", agent.worktree)]).toEqual(["theirs\n", "mine\n"]);
  expect(home.read("a.log", join(agent.data_dir, kept))).toBe("mine\n");
});

const LOCKS = "echo set-up >> lock; rm old; echo made > stray";

test("what set-up did to tracked files is there for the check and after it, unless the branch changes them", async () => {
  const home = await withSetup(LOCKS);
  home.commit({ lock: "base\n", old: "" });
  const agent = await home.worked("a", "touch work");
  const state = () => [home.git("-C", agent.worktree, "status", "--porcelain"), home.read("lock", agent.worktree)];
  const before = state();
  const check = "cat lock; test -f old && echo old; echo check >> lock; false";
  for (const [later, output] of [
    [{ "later.txt": "x" }, "base\nset-up"],
    [{ lock: "theirs\n", old: "x" }, "theirs\nold"],
  ]) {
    home.commit(later);
    await expect(land(home, "a", { check })).rejects.toMatchObject({ details: { output } });
    expect(state()).toEqual(before);
  }
  await land(home, "a");
  expect(home.git("show", "--name-only", "--format=")).toBe("work");
});

test.each([
  ["stages", "git add -A; touch work"],
  ["commits", "touch work; git add -A; git commit -qm all"],
  ["stashes", "git stash -q; git stash pop -q; touch work"],
])("set-up's changes are not the work of an agent that %s them", async (_, line) => {
  const home = await withSetup(LOCKS);
  home.commit({ lock: "base\n", old: "" });
  await home.worked("a", line);
  const tip = home.commit({ "later.txt": "x" });
  expect((await home.call("worktree.diff", { target: "a" })).files).toMatchObject([{ path: "work" }]);
  await land(home, "a", { check: "grep set-up lock && cat stray" });
  expect(home.git("log", "--name-only", "--format=", `${tip}..`)).toBe("work");
});

test("a file that set-up changed lands once the agent changes it too, and the branch's own copy of it stays", async () => {
  const home = await withSetup("grep -q set-up lock || echo set-up >> lock");
  home.commit({ lock: "base\n" });
  await home.worked("edits", "echo mine >> lock");
  const merges = await home.worked("merges", "touch work; git add -A; git commit -qm all");
  expect((await home.call("worktree.diff", { target: "edits" })).patch).toContain("+set-up\n+mine\n");
  home.commit({ lock: "base\nset-up\n" });
  home.git("-C", merges.worktree, "merge", "--quiet", "--no-edit", "main");
  await land(home, "merges");
  expect(home.git("show", "--name-only", "--format=")).toBe("work");
});

test("an agent that only stages or commits set-up's changes has changed nothing", async () => {
  const home = await withSetup(LOCKS);
  home.commit({ lock: "base\n", old: "" });
  for (const [name, line] of Object.entries({ stages: "git add -A", commits: "git add -A; git commit -qm all" })) {
    await home.worked(name, line);
    expect(await land(home, name, { check: "grep set-up lock && cat stray" })).toMatchObject({ changed: false });
  }
});

test("set-up's changes outlast a merge that goes back to the agent, and still do not land", async () => {
  const home = await withSetup(LOCKS);
  home.commit({ lock: "base\n", old: "" });
  const check = `test -f go && grep set-up lock || { touch begun; until test -f '${home.cwd}/go'; do sleep 0.05; done; false; }`;
  await home.call("task.add", {
    name: "t",
    prompt: "@run cp lock seen; git add -A; git commit -qm all",
    check,
    land: true,
  });
  const { worktree } = await eventually(() => home.get("t"));
  await eventually(() => expect(existsSync(join(worktree, "begun"))).toBe(true));
  const tip = home.commit({ go: "" });
  await home.json("task", "wait", "t");
  expect([home.git("log", "--name-only", "--format=", `${tip}..`), home.read("seen")]).toEqual([
    "seen",
    "base\nset-up\n",
  ]);
});
