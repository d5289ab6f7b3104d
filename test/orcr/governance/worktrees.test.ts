import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { initRepository, tell } from "../support/governance.js";
import { createHome } from "../support/home.js";

const config = { defaults: { permissions: "bypass" } };

test("kill and prune remove a worktree only when that loses nothing", async () => {
  const home = await createHome({ config });
  const git = initRepository(home);
  const work = {
    untouched: "true",
    edited: "echo edited > shared.txt",
    untracked: "echo new > new.txt",
    ignored: "echo result > run.log",
    committed: "echo committed > shared.txt && git commit -qam work",
    detached: "git checkout -q --detach && git commit -q --allow-empty -m work",
  };
  const started = await Promise.all(
    Object.entries(work).map(([name, line]) => home.run(name, `@run ${line}`, "--worktree")),
  );
  const agents = Object.fromEntries(started.map((agent) => [agent.path, agent]));
  await home.json("agent", "wait", "*");
  await home.json("agent", "kill", "*");
  expect(git("status", "--porcelain")).toBe("");
  const left = () => started.filter(({ worktree }) => existsSync(worktree)).map(({ path }) => path);
  expect(left()).toEqual(Object.keys(work).slice(1));
  const prune = (...flags: string[]) => home.json("prune", "--older-than", "1ms", ...flags);
  expect((await prune()).kept).toHaveLength(5);
  expect(readFileSync(join(agents.edited.cwd, "shared.txt"), "utf8")).toBe("edited\n");

  rmSync(agents.committed.worktree, { recursive: true });
  expect((await prune()).kept).toHaveLength(5);
  git("merge", "--quiet", agents.committed.branch);
  expect((await prune("--dry-run")).kept).toHaveLength(4);
  expect(git("branch")).toContain(agents.committed.branch);
  await prune();
  expect(left()).toEqual(["edited", "untracked", "ignored", "detached"]);
  expect(git("branch")).not.toMatch(/committed|untouched/);
  expect(git("worktree", "list").split("\n")).toHaveLength(5);
});

test("a worktree needs a commit, keeps the subfolder, runs no hooks, and comes back on resume", async () => {
  const home = await createHome({ config });
  const { error } = await home.attempt("agent", "run", "--name", "a", "--worktree");
  expect(error).toMatchObject({ code: "invalid_request", message: expect.stringContaining("repository") });
  initRepository(home);
  mkdirSync(join(home.cwd, "api"));
  writeFileSync(join(home.cwd, ".git/hooks/post-checkout"), `#!/bin/sh\ntouch '${home.base}/hooked'\n`, {
    mode: 0o755,
  });
  const { worktree, branch } = await home.run("a", "@run pwd", "--worktree", "--cwd", "api");
  expect(await home.answer("a")).toBe(join(worktree, "api"));
  await home.json("agent", "kill", "a");
  expect(existsSync(worktree)).toBe(false);
  await home.json("agent", "resume", "a");
  expect(await tell(home, "a", "@run git branch --show-current")).toBe(branch);
  expect(existsSync(join(home.base, "hooked"))).toBe(false);
});

test("commits stay when the only other branch that has them is an agent's", async () => {
  const home = await createHome({ config });
  const git = initRepository(home);
  const lead = await home.run("lead", "@run git commit -q --allow-empty -m precious", "--worktree");
  await home.answer("lead");
  await tell(home, "lead", "@run orcr agent run --name child --worktree");
  await home.until("child", "idle");
  for (const path of ["lead", "child"]) await home.json("agent", "kill", path);
  await home.json("prune", "--older-than", "1ms");
  expect(git("log", "-1", "--format=%s", lead.branch)).toBe("precious");
});

test("run and ask say where the work is", async () => {
  const home = await createHome({ config });
  initRepository(home);
  for (const verb of ["run", "ask"]) {
    const { stderr } = await home.orcr("agent", verb, "--name", verb, "--worktree", "-p", "@write new.txt x");
    const { worktree, branch } = await home.get(verb);
    expect(stderr).toBe(`${verb} has the worktree ${worktree}, on the branch ${branch}.\n`);
  }
});
