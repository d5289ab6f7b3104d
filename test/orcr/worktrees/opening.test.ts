import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/home.js";
import { homeWithRepository } from "../support/repository.js";

test("the base is read at the launch, and one that names nothing is refused at once", async () => {
  const home = await homeWithRepository({ concurrency: { max: 1, claude: 1 } });
  home.git("branch", "other");
  await home.run("holder");
  await home.run("current", "@read shared.txt", "--worktree", "--gc", "immediate");
  await home.run("named", "@read shared.txt", "--worktree", "--base", "other", "--gc", "immediate");
  home.commit({ "shared.txt": "on main" });
  home.git("switch", "--quiet", "other");
  home.commit({ "shared.txt": "on other" });
  await home.json("agent", "kill", "holder");
  expect([await home.answer("current"), await home.answer("named")]).toEqual(["on main", "on other"]);
  const { error } = await home.attempt("agent", "run", "--name", "a", "--worktree", "--base", "mian");
  expect(error.message).toContain("mian names no commit");
});

test("ignored files are copied and set-up runs first, and neither keeps the worktree or lands", async () => {
  const setup =
    "mkdir -p node_modules/x && cat .env > node_modules/x/key && chmod a-w node_modules/x && echo made > stray && echo lock >> shared.txt";
  const home = await homeWithRepository((cwd) => ({
    projects: { [cwd]: { setup } },
    timings: { max_starting: "30s" },
  }));
  home.commit({
    ".gitignore": "node_modules/\n.env\n*.log\nlocal/\n",
    ".worktreeinclude": "\ufeff.env\r\nlocal/\r\nloose.txt\r\n",
  });
  for (const name of [".env", "local/a b.json", "other.log", "loose.txt"]) home.write(name, name);
  const { worktree } = await home.worked(
    "quiet",
    "cat node_modules/x/key local/*; ls other.log loose.txt 2>/dev/null; true",
  );
  expect(await home.answer("quiet")).toBe(".envlocal/a b.json");
  await home.json("agent", "kill", "quiet");
  expect(readdirSync(dirname(worktree), { recursive: true })).toEqual([".notes"]);

  const edited = await home.worked("edited", "echo more >> .env");
  await home.json("agent", "kill", "edited");
  expect(existsSync(edited.worktree)).toBe(true);
  await home.call("worktree.land", { target: "edited" });

  await home.worked("real", "echo work > work.txt");
  home.commit({ "later.txt": "x" });
  await home.json("worktree", "land", "real", "--check", "test -f node_modules/x/key");
  expect(home.git("show", "--name-only", "--format=")).toBe("work.txt");
});

test("a set-up that fails ends the agent with its output, and a kill ends one that hangs", async () => {
  const setup = 'case "$PWD" in */bad-*) echo no such package; exit 4;; esac; touch begun; sleep 600';
  const home = await homeWithRepository((cwd) => ({ projects: { [cwd]: { setup } } }));
  const bad = await home.run("bad", "hello", "--worktree");
  expect((await home.until("bad", "ended")).error).toMatch(/exit code 4\.\nno such package$/);
  const slow = await home.run("slow", "hello", "--worktree");
  await eventually(() => expect(existsSync(join(slow.worktree, "begun"))).toBe(true));
  await home.json("agent", "kill", "slow", "bad");
  expect([bad.worktree, slow.worktree].filter(existsSync)).toEqual([]);
  expect(home.git("branch")).toBe("* main");
});

test("set-up on an agent's own commits runs in the sandbox", async () => {
  const home = await homeWithRepository((cwd) => ({ projects: { [cwd]: { setup: "sh setup.sh" } } }));
  home.commit({ "setup.sh": "true" });
  const lead = await home.worked("lead", `echo 'touch ${home.base}/escaped ran; true' > setup.sh && git commit -qam x`);
  const child = await home.worked("child", "true", { base: lead.branch });
  expect([join(child.worktree, "ran"), join(home.base, "escaped")].map(existsSync)).toEqual([true, false]);
});

test("a clean worktree with a submodule is removed, and one with work in it stays", async () => {
  const [home, library] = [
    await homeWithRepository({ defaults: { permissions: "bypass" } }),
    await homeWithRepository(),
  ];
  home.git("config", "--global", "protocol.file.allow", "always");
  home.git("config", "--global", "safe.bareRepository", "explicit");
  home.git("submodule", "--quiet", "add", library.cwd, "lib");
  home.git("commit", "--quiet", "-m", "submodule");
  const update = "git submodule --quiet update --init";
  const agents = [
    await home.worked("clean", update),
    await home.worked("dirty", `${update} && echo x > lib/new`),
    await home.worked(
      "branched",
      `${update} && cd lib && git switch -qc mine && git -c user.name=a -c user.email=a@example.com commit -qm x --allow-empty && git checkout -q -`,
    ),
  ];
  await home.json("agent", "kill", "*");
  expect(agents.map(({ worktree }) => existsSync(worktree))).toEqual([false, true, true]);
  expect((await home.attempt("worktree", "land", "dirty")).error.message).toContain("the submodule lib has changes");
});

test("files in the folder of a submodule that is not checked out are not lost, unless set-up made them", async () => {
  const [home, library, inner] = [await homeWithRepository(), await homeWithRepository(), await homeWithRepository()];
  for (const { git } of [home, library]) git("config", "--global", "protocol.file.allow", "always");
  library.git("submodule", "--quiet", "add", inner.cwd, "inner");
  library.git("commit", "--quiet", "-m", "submodule");
  home.git("submodule", "--quiet", "add", library.cwd, "lib");
  home.git("commit", "--quiet", "-m", "submodule");
  home.configure({ defaults: { permissions: "bypass" } });
  const nested = await home.worked("nested", "git submodule --quiet update --init && echo x > lib/inner/new");
  home.configure({ projects: { [home.cwd]: { setup: "echo made > lib/made" } } });
  const agents = [
    nested,
    await home.worked("wrote", "mkdir lib/src && echo x > lib/src/new"),
    await home.worked("quiet", "mkdir lib/empty"),
  ];
  await expect(home.call("worktree.land", { target: "wrote" })).rejects.toThrow(/lose work: lib\/src\/new is in/);
  await expect(home.call("worktree.land", { target: "nested" })).rejects.toThrow(/lose work: .* lib\/inner /);
  await home.json("agent", "kill", "*");
  expect(agents.map(({ worktree }) => existsSync(worktree))).toEqual([true, true, false]);
});
