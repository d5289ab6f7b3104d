import { appendFileSync, existsSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/home.js";
import { homeWithRepository } from "../support/repository.js";

const land = (home, target, options = {}) => home.call("worktree.land", { target, ...options });
const gitIn =
  (home, { worktree }) =>
  (line) =>
    home.git("-C", worktree, ...line.split(" "));

test("a conflict that can have no markers does not land until a version is chosen", async () => {
  const home = await homeWithRepository();
  home.commit({ "logo.png": "\0base", "old.txt": "old\n" });
  const agent = await home.worked("a", "printf '\\0mine' > logo.png; echo more >> old.txt; git commit -qam mine");
  const git = gitIn(home, agent);
  home.git("rm", "--quiet", "old.txt");
  home.commit({ "logo.png": "\0theirs" });
  expect(() => git("merge main")).toThrow();
  await expect(land(home, "a")).rejects.toMatchObject({
    details: { reason: "conflict", files: ["logo.png", "old.txt"] },
  });
  home.write("logo.png", "\0both", agent.worktree);
  git("add old.txt");
  await land(home, "a");
  expect([home.read("logo.png"), home.read("old.txt")]).toEqual(["\0both", "old\nmore\n"]);
});

test("commits that are not checked out stop a landing, which would delete their branch", async () => {
  const home = await homeWithRepository();
  const agent = await home.worked("a", "echo x > x.txt; git add -A; git commit -qm x; git checkout -q HEAD~1");
  await expect(land(home, "a")).rejects.toThrow(`${agent.branch} has commits that are not checked out`);
  gitIn(home, agent)(`checkout --quiet --detach ${agent.branch}`);
  await land(home, "a");
  expect(home.read("x.txt")).toBe("x\n");
});

// macOS refuses such a name.
test.runIf(process.platform === "linux")("a file whose name is not UTF-8 is never left out in silence", async () => {
  const home = await homeWithRepository();
  const agent = await home.worked("a", `echo x > "$(printf 'caf\\351')"`);
  await expect(land(home, "a")).rejects.toThrow("is not UTF-8");
  gitIn(home, agent)("add -A");
  await land(home, "a");
  expect(home.git("ls-files")).toContain("caf\\351");
});

test("renames, modes, and files that become folders or links all land, over a file that set-up made", async () => {
  const home = await homeWithRepository((cwd) => ({ projects: { [cwd]: { setup: "echo made > lock" } } }));
  home.commit({ "docs/a.md": "a", config: "c", "résumé 1.txt": "r", "-x": "x" });
  await home.worked(
    "a",
    "mv docs manual; ln -s manual docs; rm config; mkdir config; echo n > config/new; mv résumé* 'né *.txt'; chmod +x ./-x",
  );
  const { files } = await home.json("worktree", "diff", "a");
  expect(files.map(({ path }) => path)).toEqual(["-x", "config", "config/new", "docs", "manual/a.md", "né *.txt"]);
  expect(files.at(-1)).toEqual({ path: "né *.txt", renamed_from: "résumé 1.txt", added: 0, removed: 0 });
  expect((await home.orcr("worktree", "diff", "a", "--stat")).stdout).toMatch(/docs\/a.md => manual\/a.md +\+0 +-0/);
  home.commit({ lock: "committed" });
  await land(home, "a", { check: "grep -q committed lock && test -x ./-x" });
  expect([readlinkSync(join(home.cwd, "docs")), home.git("status", "--porcelain")]).toEqual(["manual", ""]);
  expect(home.git("ls-files", "-z").split("\0")).toEqual([
    "-x",
    ".gitignore",
    "config/new",
    "docs",
    "lock",
    "manual/a.md",
    "né *.txt",
    "shared.txt",
    "",
  ]);
});

test("what an agent does in its pane during the check is kept, and stops the landing", async () => {
  const home = await homeWithRepository();
  const agent = await home.worked("a", "echo one > one.txt");
  const tip = home.commit({ "later.txt": "x" });
  const landing = land(home, "a", { check: "touch begun.log; until test -f go.log; do sleep 0.05; done" });
  await eventually(() => expect(existsSync(join(agent.worktree, "begun.log"))).toBe(true));
  const [pane] = await home.panes();
  await home.tmux("send-keys", "-t", pane, "@write two.txt two", "Enter");
  await eventually(async () => expect((await home.turns("a"))[1]?.response).toBe("wrote two.txt"));
  home.write("go.log", "", agent.worktree);
  await expect(landing).rejects.toMatchObject({ details: { reason: "agent_busy" } });
  expect([home.git("rev-parse", "main"), gitIn(home, agent)("status -sb")]).toEqual([
    tip,
    `## ${agent.branch}\n?? two.txt`,
  ]);
  await land(home, "a");
  expect([home.read("one.txt"), home.read("two.txt")]).toEqual(["one\n", "two"]);
});

test("a landing uses the identity of an includeIf, and waits for a lock that an editor holds", async () => {
  const home = await homeWithRepository();
  home.git("config", "--remove-section", "user");
  home.write("work.gitconfig", "[user]\nname = At Work\nemail = work@example.com\n", home.base);
  appendFileSync(
    join(home.base, ".gitconfig"),
    `[user]\nname = At Home\nemail = home@example.com\n[includeIf "gitdir:${home.cwd}/"]\npath = work.gitconfig\n`,
  );
  await home.worked("a", "echo x > x.txt");
  home.commit({ "later.txt": "x" });
  home.write(".git/index.lock", "");
  const env = { GIT_TRACE: join(home.base, "trace") };
  const landing = home.start(["worktree", "land", "a"], { env }).done;
  // git is asked where the branch is once more when the first try has failed.
  await eventually(() => expect(home.read("trace", home.base)).toMatch(/--ff-only.*for-each-ref/s));
  rmSync(join(home.cwd, ".git/index.lock"));
  expect(await landing).toMatchObject({ code: 0 });
  expect(home.git("log", "-1", "--format=%ae %ce")).toBe("work@example.com work@example.com");
});

test.each([3, 32])("conflict markers of size %i do not land, and lines that only look like them do", async (size) => {
  const home = await homeWithRepository();
  const sample = "<<<<<<< sample\n=======\n>>>>>>> sample\n\n\n\n";
  home.commit({ ".gitattributes": `*.txt conflict-marker-size=${size}\n`, "shared.txt": `${sample}base\n` });
  const agent = await home.worked("a", "echo mine >> shared.txt; git commit -qam mine");
  home.commit({ "shared.txt": `${sample}base\ntheirs\n` });
  expect(() => gitIn(home, agent)("merge main")).toThrow();
  await expect(land(home, "a")).rejects.toThrow("Conflict markers are left in: shared.txt");
  home.write("shared.txt", `${sample}Both\n===\n> a quote\n>>> 1 + 1\n`, agent.worktree);
  await land(home, "a");

  await home.worked("b", "echo mine > other.txt; git add -A; git commit -qm mine");
  home.commit({ "other.txt": "theirs\n" });
  const other = await home.get("b");
  expect(() => gitIn(home, other)("merge main")).toThrow();
  home.write("other.txt", `${home.read("other.txt", other.worktree)}more\n`, other.worktree);
  await expect(land(home, "b")).rejects.toThrow("Conflict markers are left in: other.txt");
});
