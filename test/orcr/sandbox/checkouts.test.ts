// Git commands that would change a file which the sandbox protects.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createWorld, script, type World } from "./world.js";

describe.runIf(process.platform === "linux")("when others have changed protected files", () => {
  const cleanUps = [];
  let world: World;
  let agents = 0;
  beforeAll(async () => {
    world = await createWorld({ onEnd: (cleanUp) => cleanUps.unshift(cleanUp) });
    const { git, put } = world;
    function commit(tag: string, files: string[]) {
      for (const file of files) put(`work/${file}`, `${tag}\n`);
      git("add", ...files);
      git("commit", "--quiet", "-m", tag);
      git("branch", tag);
    }
    commit("old", [".mcp.json", ".claude/settings.json"]);
    commit("plain", ["shared.txt"]);
    commit("denied", ["frozen.txt"]);
    commit("new", [".mcp.json", ".claude/added.md", "sum.js"]);
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });

  /** An agent with one commit of its own, on top of `old`. */
  async function agent() {
    const name = `a${agents++}`;
    await world.home.run(name, undefined, "--worktree", "--base", "old");
    const { cwd } = await world.home.until(name, "idle");
    const tell = (prompt: string, decide?) => world.turn(name, prompt, decide);
    await tell("@run echo own >own && git add own && git commit -qm own");
    const git = (...args: string[]) => world.git("-C", cwd, ...args);
    return { name, cwd, tell, git, state: () => [git("rev-parse", "HEAD"), git("status", "--porcelain")] };
  }

  test("git is refused before it stops halfway, and does the whole job after a yes", async () => {
    const { tell, git, state, cwd } = await agent();
    const before = state();
    const forms = ["checkout -B orcr/x new", "switch --detach new", "rebase new", "rebase --onto new old"];
    forms.push("merge -m old new", "reset -q --hard new", "cherry-pick plain..new", "-C config revert old");
    for (const form of [...forms, "pull --no-rebase . new", "merge denied"]) {
      const answer = await tell(`@run git ${form}; git add -A; git commit -qm next`);
      expect(state(), form).toEqual(before);
      expect(answer).toMatch(/(\.mcp\.json|frozen\.txt).*orcr:escalate/s);
    }
    await tell("@escalate git rebase -q new", () => "approve");
    expect([git("diff", "--name-only", "new"), readFileSync(join(cwd, ".mcp.json"), "utf8")]).toEqual(["own", "new\n"]);
  });

  test("git runs unasked where it changes none of them", async () => {
    const { tell, git } = await agent();
    const steps = ["git merge -q --no-edit plain", "git rebase -q plain", "echo more >>own", "git stash -qu"];
    steps.push("git stash pop -q", "git checkout -q new -- sum.js", "git reset -q --soft HEAD~", "git commit -qam all");
    expect(await tell(steps.map((step) => `@run ${step}`).join("\n"))).toBe("");
    expect(git("diff", "--name-only", "plain", "HEAD")).toBe("own\nsum.js");
  });

  test("a stash that would take an approved change is refused, and the change can be committed", async () => {
    const { tell, git, cwd, state } = await agent();
    for (const file of [".mcp.json", "own"]) writeFileSync(join(cwd, file), "changed\n");
    const before = state();
    await tell("@run git stash");
    expect(state()).toEqual(before);
    await tell("@run git commit -qam settings");
    expect(git("show", "HEAD:.mcp.json")).toBe("changed");
    // Its own change to the file is no reason to refuse a merge.
    await tell("@run git merge -q --no-edit plain");
    expect(git("show", "HEAD:shared.txt")).toBe("plain");
  });

  test("a tree that a script's checkout left half changed does not land", async () => {
    const { name, tell, git } = await agent();
    await tell(script(world, "git checkout -q -B $(git branch --show-current) new; echo more >more"));
    world.git("branch", "target", "new");
    const land = () => world.home.orcr("worktree", "land", name, "--onto", "target");
    expect(await land()).toMatchObject({ code: 7, stderr: expect.stringMatching(/\.mcp\.json.*would revert/) });
    git("restore", ".");
    expect((await land()).code).toBe(0);
    expect(world.git("diff", "--name-only", "new", "target")).toBe("more");
  });

  test("after a script's checkout has left them behind, no commit reverts them, and the repair works", async () => {
    const { tell, git } = await agent();
    expect(await tell(script(world, "git checkout -q -B orcr/y new"))).toContain("stopped halfway");
    const commit = "@run echo more >more; git add -A; git commit -qm more";
    const answer = await tell(commit);
    expect(git("diff", "--name-only", "new", "HEAD")).toBe("");
    await tell(`@escalate ${/^git .*$/m.exec(answer)[0]}`, () => "approve");
    await tell(commit);
    expect(git("diff", "--name-only", "new", "HEAD")).toBe("more");

    // The way back leaves a file that the commit lacks.
    await tell(script(world, "git checkout -q -B orcr/z old"));
    await tell(`@escalate ${/^git .*$/m.exec(await tell(commit))[0]}`, () => "approve");
    await tell(commit);
    expect(git("diff", "--name-only", "old", "HEAD")).toBe("more");
  });
});
