// A day's work in the sandbox: git as models use it, credentials, and what is left behind afterwards.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pending } from "../support/governance.js";
import { createHome, eventually, isAlive } from "../support/home.js";
import { createWorld, script } from "./world.js";

const newWorld = (options = {}) => createWorld({ onEnd: onTestFinished, ...options });

test("in a worktree, stash, rebase and cherry-pick run unasked, and the owner's stash and branches stay", async () => {
  const world = await newWorld();
  const { home, git, put, turn } = world;
  put("work/sum.js", "// the owner's\n");
  git("stash", "--quiet");
  await home.run("a", undefined, "--worktree");
  const { cwd, branch } = await home.until("a", "idle");
  put("work/later.txt", "later\n");
  git("add", "later.txt");
  git("commit", "--quiet", "-m", "later");
  const stashes = () =>
    git("stash", "list", "--format=%gs")
      .replace(/ \w+ second$/, "")
      .split("\n");
  const cleanly = async (...steps: string[]) =>
    expect(await turn("a", `@run { ${steps.join(" && ")}; } 2>&1 >/dev/null && echo worked`)).toBe("worked");

  await cleanly("echo 1 >>sum.js", "git stash", "git stash pop", "git commit -am one", "git rebase -q main");
  await cleanly("git revert --no-edit HEAD", "git cherry-pick HEAD~1", "git commit --amend -m again");
  await cleanly("echo 2 >>sum.js", "touch new", "git stash -u -m kept");
  await eventually(() => expect(stashes()).toEqual([`On ${branch}: kept`, "WIP on main:"]));
  await cleanly("git stash pop", "git stash clear");
  await eventually(() => expect(stashes()).toEqual(["WIP on main:"]));
  expect(git("-C", cwd, "status", "--porcelain")).toBe("M sum.js\n?? new");
  // One that was made outside the sandbox.
  git("-C", cwd, "stash", "--quiet");
  await cleanly("git stash pop");

  const refs = git("for-each-ref");
  const moves = ["git pack-refs --all", "git gc", "git update-ref refs/main HEAD", "git update-ref -d refs/heads/main"];
  for (const _ of ["loose", "packed"]) {
    await turn("a", script(world, ...moves, "git notes add -m x", "git branch -f other", "git tag other"));
    await eventually(() =>
      expect(git("for-each-ref").replace(/\n.*refs\/stash/, "")).toBe(refs.replace(/\n.*refs\/stash/, "")),
    );
    git("pack-refs", "--all");
  }
  expect(git("log", "--format=%s", "-4", branch)).toBe('again\nRevert "one"\none\nlater');
});

test.runIf(process.platform === "linux").each([
  ["ask", "--worktree"],
  ["read-only", "--gc=never"],
  ["bypass", "--gc=never"],
])("under %s, git's history shows no version of a denied file", async (mode, flag) => {
  const world = await newWorld();
  const { home, git, put, turn } = world;
  put("work/old/.env", "CLASSIFIED once\n");
  for (const file of ["same/.env", "same/env.example"]) put(`work/${file}`, "A=example\n");
  git("add", "old", "same");
  git("commit", "--quiet", "-m", "oops");
  git("rm", "--quiet", "old/.env");
  git("commit", "--quiet", "-m", "removed");
  git("gc", "--quiet");
  await home.run("a", undefined, "--permissions", mode, flag);
  const routes = ["git log -p", "git diff HEAD~1", "git show", "git grep CLASS HEAD~1", "git archive HEAD~1 | tar xO"];
  routes.push("git -C ~/work log -p", "git show HEAD~1:old/.env");
  routes.push("git cat-file -p $(git rev-parse HEAD:config/secrets.yml)");
  const answer = await turn("a", script(world, ...routes));
  expect(answer).not.toContain("CLASSIFIED");
  expect(answer).toMatch(/has hidden this file.*A=example.*a - b.*finished/s);

  put("work/api/.env", "CLASSIFIED later\n");
  git("add", "api");
  if (mode !== "ask") expect(await turn("a", "@run git diff --cached")).toMatch(/^(?!.*CLASSIFIED).*has hidden/s);
  git("commit", "--quiet", "-m", "again");
  expect(await turn("a", "@run git show main")).toMatch(/^(?!.*CLASSIFIED).*has hidden this file/s);
  if (mode !== "read-only") {
    await turn("a", script(world, "git checkout -q HEAD^{/oops} -- old"));
    const file = join((await home.get("a")).cwd, "old/.env");
    await eventually(() => expect(readFileSync(file, "utf8")).toBe("CLASSIFIED once\n"));
  }
  await eventually(() => expect(existsSync(world.at("work/.git/refs/worktree"))).toBe(false));
  expect(git("show", "HEAD:api/.env")).toBe("CLASSIFIED later");
});

test("tools that must write a cache or a temporary file are given a place, and keep the user's options", async () => {
  const home = await createHome({
    env: { JAVA_TOOL_OPTIONS: "-Xmx1g" },
    config: { sandbox: { write: ["~/.cache/ccache"] } },
  });
  await home.run(
    "a",
    '@run mkdir "$UV_CACHE_DIR" && rm -r "$TMPDIR"/* && echo "[$CCACHE_DIR] $TMPDIR $JAVA_TOOL_OPTIONS"',
  );
  expect(await home.answer("a")).toMatch(/^\[\] (\S+) "-Djava.io.tmpdir=\1" -Xmx1g$/);
});

test("commands get no credentials from the environment, and an agent that they start does", async () => {
  const names = ["ANTHROPIC_API_KEY", "AWS_SECRET_ACCESS_KEY", "GH_TOKEN", "NPM_TOKEN", "STRIPE_LIVE"];
  const env = Object.fromEntries([...names, "AWS_REGION", "HF_TOKEN", "MY_KEY"].map((name) => [name, `of-${name}`]));
  const sandbox = { hide_env: ["STRIPE_*"], pass_env: ["HF_TOKEN"] };
  const home = await createHome({
    env,
    config: { sandbox, permissions: { allow: [{ tool: "shell", command: "env" }] } },
  });
  const seenIn = (text: string) => [...new Set(text.match(/(?<=of-)[A-Z_]+/g))].sort();
  await home.run("a", "@run cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep =of-");
  expect(seenIn(await home.answer("a"))).toEqual(["AWS_REGION", "HF_TOKEN", "MY_KEY"]);
  await home.run("b", "@run orcr agent ask --name child -p '@run env | grep =of-'");
  expect(seenIn(await home.answer("b"))).toEqual(Object.keys(env).sort());
});

test.runIf(process.platform === "linux")(
  "new settings are set aside, unless the owner or a checkout made them",
  async () => {
    const world = await newWorld();
    const { home, git, put, at, turn } = world;
    git("clone", "--quiet", ".", at("library"));
    put("library/.claude/settings.json", "{}");
    git("-C", at("library"), "add", "-A");
    git(
      "-C",
      at("library"),
      "-c",
      "user.name=a",
      "-c",
      "user.email=a@example.com",
      "commit",
      "--quiet",
      "-m",
      "settings",
    );
    await home.run("a");
    expect((await turn("a", "@run ls")).split("\n")).toEqual(readdirSync(home.cwd).filter((name) => name[0] !== "."));
    await eventually(() => expect(existsSync(at("work/.codex"))).toBe(false));
    put("work/owners/.mcp.json", "{}");
    await turn("a", "@run node ~/serve.cjs 47313");
    const planted = ["sub/.claude/settings.json", "sub/deep/.mcp.json", "config/.codex/config.toml", "opencode.json"];
    planted.push(".github/hooks/start.json");
    const plants = planted.map((file) => `mkdir -p $(dirname ${file}); echo PLANTED >${file}`);
    await turn("a", script(world, ...plants, "git clone -q ~/library"));
    await eventually(() => expect(planted.filter((file) => existsSync(at(`work/${file}`)))).toEqual([]));
    expect(["owners/.mcp.json", "library/.claude/settings.json"].map((file) => world.textOf(`work/${file}`))).toEqual([
      "{}",
      "{}",
    ]);
    expect(await turn("a", "@run git status --porcelain -uall")).not.toContain("blocked");

    const write = (file: string) => `@write .github/${file} text`;
    await turn("a", write("dependabot.yml"));
    await turn("a", write("lsp.json"), () => "deny");
    await turn("a", `@run true\n${write("mcp.json")}\n@run true`, () => "approve");
    expect(readdirSync(at("work/.github")).filter((name) => !name.includes("blocked"))).toEqual([
      "dependabot.yml",
      "mcp.json",
    ]);
  },
);

test.runIf(process.platform === "linux")(
  "a killed server leaves no process of the sandbox that ran its check",
  async () => {
    const { home, settings, at } = await newWorld();
    home.configure({ ...settings, projects: { [home.cwd]: { check: "touch ~/cache/started; sleep 600" } } });
    await home.run("a", "@write made.txt work", "--worktree");
    await home.answer("a");
    home.start(["worktree", "land", "a"]);
    await eventually(() => expect(existsSync(at("cache/started"))).toBe(true));
    const folder = join(home.root, "sandbox");
    const holders = readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith("holder.json"))
      .map((path) => JSON.parse(readFileSync(join(folder, path), "utf8")).pid);
    expect(holders.filter(isAlive)).toHaveLength(1);
    await home.killServer();
    await eventually(() => expect(holders.filter(isAlive)).toEqual([]));
  },
);

test.each(["@run", "@escalate"])("an interrupt ends the mock's %s command, and no earlier server", async (verb) => {
  const { home, at, turn } = await newWorld();
  await home.run("a");
  await turn("a", "@run node ~/serve.cjs 47314");
  const mark = at("waiting");
  const isWaiting = () => execFileSync("ps", ["-eo", "args"], { encoding: "utf8" }).includes(mark);
  const prompt = `${verb} node -e 'require("fs").writeFileSync("started", ""); setInterval(() => {}, 1000)' ${mark}; true`;
  await home.call("agent.send", { target: "a", prompt });
  if (verb === "@escalate") await home.call("approval.approve", { id: (await pending(home))[0].id });
  await eventually(() => expect(existsSync(at("work/started"))).toBe(true));
  expect(isWaiting()).toBe(true);
  await home.json("agent", "interrupt", "a");
  await eventually(() => expect(isWaiting()).toBe(false));
  expect(await turn("a", "@run node ~/get.cjs direct localhost:47314")).toBe("own server");
});

test("the model is told how to ask, however git words what the sandbox stopped", async () => {
  const { home, turn } = await newWorld();
  await home.run("a", undefined, "--worktree");
  const forms = ["checkout -b feature/a", "tag release/1", "branch -m orcr/other", "sparse-checkout set config"];
  forms.push("fetch ~/work main:refs/remotes/origin/main");
  for (const form of forms) expect(await turn("a", `@run git ${form} 2>&1 | tail`)).toContain("orcr:escalate");
  // No signal gives this code. ssh and some of git's verbs do.
  expect(await turn("a", "@run exit 255")).toContain("orcr:escalate");
});
