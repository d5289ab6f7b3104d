import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/home.js";
import { homeWithRepository } from "../support/repository.js";

test("work lands on another branch without the commits that it started from", async () => {
  const home = await homeWithRepository();
  home.git("branch", "release");
  home.commit({ "shared.txt": "unreleased\n", "feature.txt": "unreleased\n" });
  await home.worked("builds-on", "echo fix >> shared.txt");
  expect(await home.attempt("worktree", "land", "builds-on", "--onto", "release")).toMatchObject({
    code: 7,
    error: { details: { reason: "conflict", files: ["shared.txt"] } },
  });

  const side = "git checkout -q --detach && touch a && git add a && git commit -qm a && a=$(git rev-parse HEAD)";
  await home.worked("merged", `${side} && git checkout -q - && git merge -q --no-ff -m merge $a`);
  await home.json("worktree", "land", "merged", "--onto", "release");
  expect(home.git("diff", "--name-only", "main~", "release")).toBe("a");
  expect(home.git("log", "--format=%p", "main~..release")).toBe(home.git("rev-parse", "--short", "main~"));
});

test("a commit that the owner takes off the branch does not come back with a task", async () => {
  const home = await homeWithRepository();
  home.commit({ "shared.txt": "regretted\n", "secret.txt": "regretted\n" });
  await home.call("task.add", { name: "late", attempts: 4, prompt: "@run echo mine > shared.txt" });
  await home.json("task", "wait", "late");
  home.git("reset", "--quiet", "--hard", "HEAD~");
  await home.json("task", "revise", "late", "Go on");
  await home.json("task", "wait", "late");
  expect((await home.call("worktree.diff", { target: "late" })).files).toMatchObject([{ path: "shared.txt" }]);
  home.commit({ "shared.txt": "regretted too\n", "later.txt": "regretted too\n" });
  await home.json("task", "revise", "late", "Go on");
  await home.json("task", "wait", "late");
  home.git("reset", "--quiet", "--hard", "HEAD~");
  await home.json("task", "revise", "late", "Go on");
  await home.json("task", "wait", "late");
  await home.json("worktree", "land", "late");
  expect(home.git("show", "--name-only", "--format=")).toBe("shared.txt");
  expect(home.read("shared.txt")).toBe("mine\n");
});

test("a split index survives the merge that goes back to the agent", async () => {
  const home = await homeWithRepository();
  home.git("config", "core.splitIndex", "true");
  await home.call("task.add", { name: "split", prompt: "@run echo mine > shared.txt" });
  await home.json("task", "wait", "split");
  home.commit({ "shared.txt": "theirs\n" });
  await home.json("task", "revise", "split", "Go on");
  await home.json("task", "wait", "split");
  await home.json("worktree", "land", "split");
  expect(home.read("shared.txt")).toBe("mine\n");
});

test("a project's commands apply in a linked worktree, a submodule and a repository with its git folder elsewhere", async () => {
  const home = await homeWithRepository();
  const [linked, apart] = ["linked", "apart"].map((name) => join(home.base, name));
  home.commit({ "app/file": "x" });
  home.git("worktree", "add", "--quiet", "-b", "side", linked);
  home.git("clone", "--quiet", "--separate-git-dir", join(home.base, "apart.git"), ".", apart);
  home.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", apart, "inner");
  const folders = [linked, apart, join(home.cwd, "inner")];
  const commands = { setup: "touch set-up.log", check: "test -f file && test -f set-up.log && echo checked" };
  home.configure({ projects: Object.fromEntries(folders.map((folder) => [join(folder, "app"), commands])) });
  for (const [index, folder] of folders.entries()) {
    const cwd = join(folder, "app", "deep");
    mkdirSync(cwd);
    await home.worked(`a${index}`, "echo work > new", { cwd });
    expect((await home.call("worktree.land", { target: `a${index}` })).check_output, folder).toBe("checked");
    expect(home.read("new", cwd)).toBe("work\n");
    expect(home.git("-C", folder, "status", "--porcelain")).toBe("");
  }
});

test.each(["linked", "apart", "inner"])("the rules of a project that is %s hold in its worktrees", async (kind) => {
  const home = await homeWithRepository();
  const folder = join(kind === "inner" ? home.cwd : home.base, kind);
  home.commit({ "keys/a.key": "CLASSIFIED\n", "docs/a.md": "a\n" });
  if (kind === "linked") home.git("worktree", "add", "--quiet", "-b", "side", folder);
  if (kind === "apart") home.git("clone", "--quiet", "--separate-git-dir", `${folder}.git`, ".", folder);
  if (kind === "inner") home.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", home.cwd, kind);
  const permissions = { deny: [{ tool: "edit", path: "docs/**" }] };
  home.configure({ projects: { [folder]: { permissions, sandbox: { hide: ["keys/*.key"] } } } });
  const TRY = "@run cat ke*/*; echo changed | tee doc*/a.md";
  const { cwd } = await home.run("first", TRY, "--worktree", "--cwd", folder);
  await home.answer("first");
  // One that works in the worktree without owning it, as a reviewer does, and one in a worktree of the worktree.
  const others = [await home.run("guest", TRY, "--cwd", cwd), await home.run("next", TRY, "--worktree", "--cwd", cwd)];
  for (const agent of [{ path: "first", cwd }, ...others]) {
    expect(await home.answer(agent.path), agent.path).toMatch(/a\.key: Permission denied/);
    expect(home.read("docs/a.md", agent.cwd), agent.path).toBe("a\n");
  }
  await home.run("other", "@run cat keys/a.key", "--worktree");
  expect(await home.answer("other")).toContain("CLASSIFIED");
});

test("a repository cannot take another folder's project by naming it as its working tree", async () => {
  const home = await homeWithRepository();
  const trusted = join(home.base, "trusted");
  mkdirSync(trusted);
  home.git("config", "core.worktree", trusted);
  const { error } = await home.attempt("agent", "run", "--name", "a", "--worktree");
  expect(error).toMatchObject({ code: "invalid_request", message: expect.stringContaining(`tree is ${trusted}`) });
});

test("a worktree whose folder or repository is gone says so, and can be resumed or discarded", async () => {
  const home = await homeWithRepository();
  const { worktree } = await home.worked("a", "touch new && git add new && git commit -qm new");
  await home.worked("b", "touch other");
  await home.json("agent", "kill", "*");
  home.git("worktree", "remove", worktree);
  await expect(home.call("worktree.land", { target: "a" })).rejects.toThrow(/is left.*orcr agent resume \/a/);
  await home.call("agent.resume", { target: "a" });
  await home.until("a", "idle");
  expect(await home.call("worktree.land", { target: "a" })).toMatchObject({ changed: true });

  rmSync(join(home.cwd, ".git"), { recursive: true });
  await expect(home.call("worktree.diff", { target: "b" })).rejects.toThrow(/not a git repository/);
  await home.call("worktree.discard", { target: "b" });
  expect(await home.call("prune", { olderThan: "1ms" })).toMatchObject({ agents: 2, kept: [] });
});

test("work does not land on its own branch, by that name or another, since the branch goes with the worktree", async () => {
  const home = await homeWithRepository();
  const { branch } = await home.worked("a", "touch new && git add new && git commit -qm new");
  home.git("symbolic-ref", "refs/heads/alias", `refs/heads/${branch}`);
  for (const onto of [branch, "alias"]) {
    expect(await home.attempt("worktree", "land", "a", "--onto", onto)).toMatchObject({
      code: 7,
      error: { details: { reason: "no_branch" }, message: expect.stringContaining("own branch") },
    });
  }
  expect(home.git("log", "-1", "--format=%s", branch)).toBe("new");
});

test.each(["true", "false"])("a base that is a branch and a tag means the branch (warnings: %s)", async (warns) => {
  const home = await homeWithRepository();
  home.git("config", "core.warnAmbiguousRefs", warns);
  home.git("tag", "v1");
  const tip = home.commit({ "shared.txt": "on the branch\n" });
  home.git("branch", "v1");
  await home.call("task.add", { name: "t", base: "v1", prompt: "@run cp shared.txt copy.txt", land: true });
  await home.json("task", "wait", "t");
  await home.worked("a", "touch new", { base: "v1" });
  expect(await home.json("worktree", "land", "a")).toMatchObject({ branch: "v1" });
  expect([home.git("show", "heads/v1:copy.txt"), home.git("rev-parse", "main")]).toEqual(["on the branch", tip]);
  await home.worked("tagged", "cat shared.txt", { base: "tags/v1" });
  expect(await home.answer("tagged")).toBe("base");
});

test.each(["root", "later"])(
  "an agent that amends the %s commit that it started from lands its own changes",
  async (which) => {
    const home = await homeWithRepository();
    if (which === "later") home.commit({ "shared.txt": "second\n", "kept.txt": "x" });
    const amend = "git rm -q shared.txt && touch one && git add one && git commit -q --amend -m mine && touch two";
    await home.worked("a", amend);
    const tip = home.commit({ "later.txt": "x" });
    const { files } = await home.call("worktree.diff", { target: "a" });
    expect(files.map(({ path }) => path)).toEqual(["one", "shared.txt", "two"]);
    await home.json("worktree", "land", "a");
    expect(home.git("diff", "--name-status", tip, "main")).toBe("A\tone\nD\tshared.txt\nA\ttwo");
  },
);

test("an amended start stays the agent's work on another branch, and through a merge that goes back to it", async () => {
  const home = await homeWithRepository();
  home.git("branch", "release");
  home.commit({ "unreleased.txt": "x" });
  await home.worked("a", "touch fix && git add fix && git commit -q --amend --no-edit");
  await home.json("worktree", "land", "a", "--onto", "release");
  expect(home.git("diff", "--name-only", "main~", "release")).toBe("fix");

  const prompt =
    "@run if test -f unreleased.txt; then git rm -q unreleased.txt; git commit -q --amend --allow-empty -m x; else touch ok; fi";
  const check = `test -f ok || { touch begun.log; until test -f '${home.cwd}/go'; do sleep 0.05; done; false; }`;
  await home.call("task.add", { name: "t", prompt, check, land: true });
  const { worktree } = await eventually(() => home.get("t"));
  await eventually(() => expect(existsSync(join(worktree, "begun.log"))).toBe(true));
  home.commit({ go: "" });
  await home.json("task", "wait", "t");
  expect(home.git("show", "--name-status", "--format=")).toBe("A\tok\nD\tunreleased.txt");
});

test("work that has been reset to before its start does not land until the agent says what it meant", async () => {
  const home = await homeWithRepository();
  const base = home.commit({ "shared.txt": "second\n", "unwanted.txt": "x" });
  const { worktree } = await home.worked("a", "git reset -q HEAD~ && rm unwanted.txt");
  expect((await home.call("worktree.diff", { target: "a" })).files).toMatchObject([{ path: "unwanted.txt" }]);
  await expect(home.call("worktree.land", { target: "a" })).rejects.toMatchObject({
    details: { reason: "unfinished_work" },
    message: expect.stringContaining(`git reset --soft ${base}`),
  });
  home.git("-C", worktree, "reset", "--soft", base);
  await home.json("worktree", "land", "a");
  expect(home.git("show", "--name-status", "--format=")).toBe("D\tunwanted.txt");
});
