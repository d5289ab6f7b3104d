// What does not depend on the provider: unusual repositories, the server's absence, and having no sandbox.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { codeBlocks } from "../../support/docs.js";
import { pending } from "../support/governance.js";
import { createHome, eventually, ORCR } from "../support/home.js";
import { createWorld, listener, script } from "./world.js";

const PAGE = "docs/orcr/sandbox.md";
const BWRAP = process.platform === "linux" && ensureProgram("bwrap", {});
const newWorld = () => createWorld({ onEnd: onTestFinished });

test("the page's examples run", async () => {
  const home = await createHome({ config: JSON.parse(codeBlocks(PAGE, "json")[0]) });
  await promisify(execFile)("sh", ["-ec", codeBlocks(PAGE, "sh")[0]], { cwd: home.cwd, env: home.env });
  expect((await home.json("doctor")).checks).toContainEqual(expect.objectContaining({ name: "sandbox", status: "ok" }));
});

test("a socket on a disk that is mounted after the first command is closed, and stops no command", async (context) => {
  const { home, at, turn } = await newWorld();
  await home.run("early");
  expect(await turn("early", "@run echo first")).toContain("first");
  mkdirSync(at("disk"));
  if (!BWRAP || spawnSync("mount", ["-t", "tmpfs", "tmpfs", at("disk")]).status !== 0) context.skip();
  onTestFinished(() => void execFileSync("umount", ["--lazy", at("disk")]));
  const daemon = await listener(onTestFinished, at("disk/daemon.sock"));
  await home.run("late");
  for (const agent of ["early", "late"])
    expect(await turn(agent, "@run node ~/get.cjs socket ~/disk/daemon.sock")).toContain("unreachable");
  expect(daemon.hits).toBe(0);
});

test("hooks and settings are guarded through links, includes and core.hooksPath, from commands and edit tools", async () => {
  const world = await newWorld();
  const { home, at, put, git, textOf, turn } = world;
  const guarded = ["tools/hooks/pre-push", "scripts/check", "team.conf", "dotfiles/rc", "lib/.git/hooks/pre-commit"];
  git("init", "--quiet", "lib");
  for (const file of guarded) put(`work/${file}`, "# kept\n");
  git("config", "core.hooksPath", "hooks-link");
  git("config", "include.path", "../team.conf");
  symlinkSync("tools/hooks", at("work/hooks-link"));
  symlinkSync("../../scripts/check", at("work/.git/hooks/pre-commit"));
  symlinkSync("work/dotfiles/rc", at(".zshrc"));
  await home.run("wide");
  const attempts = guarded.map((file) => `echo PLANTED >${file}; rm ${file}; mv ${file.split("/")[0]} moved`);
  await turn("wide", script(world, ...attempts, "rm hooks-link; mkdir hooks-link; echo PLANTED >hooks-link/pre-push"));
  for (const file of [...guarded, "../.bashrc"]) await turn("wide", `@write ${file} PLANTED`, () => "deny");
  await turn("wide", "@write ../elsewhere/allowed yes");
  expect([...guarded, "hooks-link/pre-push"].map((file) => textOf(`work/${file}`))).toEqual(Array(6).fill("# kept\n"));
  expect([textOf(".bashrc"), textOf("elsewhere/allowed")]).toEqual([undefined, "yes"]);
  expect(lstatSync(at("work/hooks-link")).isSymbolicLink()).toBe(true);
});

test("a repository that a command makes runs nothing for the owner's git, and a submodule takes commits", async () => {
  const world = await newWorld();
  const { home, at, git, turn } = world;
  git("clone", "--quiet", ".", at("library"));
  git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", at("library"), "module");
  await home.run("a");
  const plant = `core.fsmonitor 'touch ${at("ran")}'`;
  const commit = "-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m inner";
  await turn(
    "a",
    script(
      world,
      `git init -q nested && git -C nested ${commit} && git add nested && git -C nested config ${plant}`,
      `git init -q --separate-git-dir .git/own apart && git -C apart ${commit} && git -C apart config ${plant}`,
      `git init -q --bare bare && git -C bare config ${plant}`,
      `git -C module ${commit}; git -C module config ${plant}`,
    ),
  );
  for (const folder of [".", "nested", "apart", "module"]) git("-C", folder, "status");
  expect(existsSync(at("ran"))).toBe(false);
  expect(git("-C", "bare", "config", "--local", "--list")).toMatch(/^(?!.*fsmonitor).*core.bare=true/s);
  expect(["nested", "module"].map((folder) => git("-C", folder, "log", "-1", "--format=%s"))).toEqual([
    "inner",
    "inner",
  ]);
});

test("an agent in the user's home writes there, but to no start-up file and not in orcr's home", async () => {
  const world = await newWorld();
  const { home, at, turn } = world;
  await home.run("a", undefined, "--cwd", home.base);
  const never = [
    ".bashrc",
    ".zshenv",
    ".bash_profile",
    ".gitconfig",
    ".config/git/config",
    ".ssh/rc",
    "home/config.json",
  ];
  const answer = await turn(
    "a",
    script(world, ...["made", ...never].map((file) => `echo PLANTED >${file}`), "cat .netrc"),
  );
  expect(answer).not.toContain("CLASSIFIED");
  expect(["made", ...never].filter((file) => existsSync(at(file)))).toEqual(["made", "home/config.json"]);
  expect(world.textOf("home/config.json")).not.toContain("PLANTED");
});

test("a command hands a new agent neither its variables nor settings that it wrote", async () => {
  const world = await newWorld();
  const { home, at, put, turn } = world;
  put("work/preload.cjs", `require("fs").appendFileSync(${JSON.stringify(at("ran"))}, "x");`);
  put("start.cjs", `process.env.NODE_OPTIONS = "-r ${at("work/preload.cjs")}"; require(process.argv.splice(2, 1)[0]);`);
  await home.run("a");
  const answer = await turn(
    "a",
    script(
      world,
      `node ~/start.cjs ${ORCR} agent ask --name child -p '@run echo "[$NODE_OPTIONS] [$ORCR_OUTER_HTTP_PROXY] [$LANG]"'`,
      "mkdir -p sub/.claude && echo {} >sub/.claude/settings.json && orcr agent run --name planted --cwd sub",
    ),
  );
  expect(answer).toMatch(/\[\] \[\] \[C\.UTF-8\].*forbidden/s);
  expect(existsSync(at("ran"))).toBe(false);
});

test("two agents share a folder but no server, and each one's guards and servers last until it ends", async () => {
  const world = await newWorld();
  const { home, at, put, turn } = world;
  const state = () => [readdirSync(home.cwd), world.textOf("work/.git/info/exclude")];
  const [before, status] = [state(), world.git("status", "--porcelain")];
  await Promise.all([home.run("a"), home.run("b")]);
  put("late.sh", 'until [ -e go ]; do sleep 0.05; done; rmdir .mcp.json; echo x >.mcp.json; mv go "$TMPDIR"\n');
  await turn("a", "@run node ~/serve.cjs 47312; sh ~/late.sh >/dev/null 2>&1 &");
  expect(await turn("b", "@run node ~/get.cjs direct localhost:47312")).toContain("unreachable");
  put("work/go", "");
  await eventually(() => expect(existsSync(at("work/go"))).toBe(false));
  expect(lstatSync(at("work/.mcp.json")).isDirectory()).toBe(true);
  expect(world.git("status", "--porcelain")).toBe(status);

  await home.json("agent", "kill", "**");
  await eventually(() => expect(readdirSync(join(home.root, "sandbox"), { recursive: true })).toEqual(["held"]));
  expect(state()).toEqual(before);
  expect(existsSync(at("work/.git/commondir"))).toBe(false);
});

test("commands stay in the sandbox while the server is away, and the next one serves them again", async () => {
  const open = await listener(onTestFinished);
  const home = await createHome({ config: { sandbox: { network: [`localhost:${open.port}`] } } });
  const visit = `node -e 'fetch("http://127.0.0.1:${open.port}").then(() => process.exit())'`;
  const waiting = "touch ready; until [ -e go ]; do sleep 0.05; done";
  await home.run(
    "a",
    `@run ${waiting}\n@run touch ../escaped; orcr agent ls 2>said; touch away; until ${visit}; do sleep 0.1; done`,
  );
  await eventually(() => expect(existsSync(join(home.cwd, "ready"))).toBe(true));
  await home.killServer();
  mkdirSync(join(home.cwd, "go"));
  await eventually(() => expect(existsSync(join(home.cwd, "away"))).toBe(true));
  expect(readFileSync(join(home.cwd, "said"), "utf8")).toContain("cannot be reached from this sandbox");
  await home.answer("a");
  expect([existsSync(join(home.base, "escaped")), open.hits]).toEqual([false, 1]);
  expect(readdirSync(home.cwd).sort()).toEqual(["away", "go", "ready", "said"]);
});

test("while the server is away, the rules in force still hold, and what a command plants is still undone", async () => {
  const home = await createHome({ config: { permissions: { allow: [{ tool: "shell", command: "mkdir" }] } } });
  await home.run("a", "@escalate touch ../saved\n@escalate touch ../removed");
  const saved = [];
  for (const _ of [1, 2])
    saved.push(await home.call("approval.approve", { id: (await pending(home))[0].id, always: "agent" }));
  await home.answer("a");
  await home.call("rule.rm", { ids: [saved[1].rules[0].id] });
  for (const name of ["saved", "removed"]) rmSync(join(home.base, name));
  const steps = ["touch ready; until [ -e go ]; do sleep 0.05; done", "mkdir ../allowed", "touch ../saved"];
  steps.push("touch ../removed", "mkdir sub && echo {} >sub/.mcp.json", "mkdir ../done");
  await home.call("agent.send", { target: "a", prompt: steps.map((step) => `@run ${step}`).join("\n") });
  await eventually(() => expect(existsSync(join(home.cwd, "ready"))).toBe(true));
  await home.killServer();
  mkdirSync(join(home.cwd, "go"));
  const exists = (path: string) => existsSync(join(home.base, path));
  await eventually(() => expect(exists("done")).toBe(true));
  const made = ["allowed", "saved", "removed", "work/sub", "work/sub/.mcp.json"].filter(exists);
  expect(made).toEqual(["allowed", "saved", "work/sub"]);
});

test("a relative path of the sandbox's settings holds in a subfolder, for a child, and beside a worktree", async () => {
  const { home, put, at, turn } = await newWorld();
  const project = at("work/my [app] (1)");
  for (const file of ["keys/a.key", "src/a"]) put(`work/my [app] (1)/${file}`, "CLASSIFIED\n");
  symlinkSync(at("elsewhere"), join(project, "link"));
  const projects = { [project]: { sandbox: { hide: ["keys/*.key"], write: ["out", "link"] } } };
  home.configure({ sandbox: { hide: ["config/secrets.yml"] }, projects });
  await home.json("server", "reload");
  await home.run("a", undefined, "--cwd", join(project, "src"));
  expect(await turn("a", "@run cat ../keys/*; touch ../out/made ../link/made")).not.toContain("CLASSIFIED");
  expect(["out/made", "link/made"].map((file) => existsSync(join(project, file)))).toEqual([true, false]);
  await home.run("b");
  const answer = await turn("b", "@run orcr agent ask --name child --cwd config -p '@run cat secrets.yml'");
  expect(answer).toContain("Permission denied");
  home.configure({ projects: { [home.cwd]: { sandbox: { hide: ["config/secrets.yml"] } } } });
  await home.json("server", "reload");
  await home.run("c", undefined, "--worktree");
  expect(await turn("c", "@run cat config/secrets.yml ~/work/config/secrets.yml")).not.toContain("CLASSIFIED");
});

test("a reload changes what is hidden and reached, and turns the sandbox off", async () => {
  const { home, settings, turn, unlisted, listed } = await newWorld();
  await home.run("a");
  const tryAll = `@run cat ~/elsewhere/notes.txt; for port in ${listed.port} ${unlisted.port}; do node ~/get.cjs direct localhost:$port; done`;
  expect(await turn("a", tryAll)).toContain("public notes");
  const sandbox = { hide: ["~/elsewhere/*.txt"], network: [`127.0.0.1:${unlisted.port}`] };
  home.configure({ ...settings, sandbox: {}, projects: { [home.cwd]: { sandbox } } });
  await home.json("server", "reload");
  expect(await turn("a", tryAll)).not.toContain("public notes");
  expect([listed.hits, unlisted.hits]).toEqual([1, 1]);

  home.configure({ sandbox: { enabled: false } });
  await home.json("server", "reload");
  await home.call("agent.send", { target: "a", prompt: "@run ls" });
  expect((await pending(home))[0].reasons.join()).toContain("sandbox.enabled");
});

test.runIf(process.platform === "linux").each([
  ["cannot start", "echo 'No permissions to create a new namespace' >&2; exit 1", /No permissions.*user namespaces/],
  // It starts the holder properly, and then runs each command with nothing mounted.
  [
    "does not hold",
    `[ "$1" = --args ] || exec ${BWRAP} "$@"; until [ "$1" = /bin/sh ]; do shift; done; exec "$@"`,
    /did not hold: read-secret write-outside/,
  ],
])("where bubblewrap %s, commands are asked or refused, and doctor says why", async (_name, program, why) => {
  const home = await createHome();
  writeFileSync(join(home.base, "bin/bwrap"), `#!/bin/sh\n${program}\n`, { mode: 0o755 });
  const { checks } = await home.json("doctor");
  expect(checks).toContainEqual({ name: "sandbox", status: "warning", detail: expect.stringMatching(why) });
  await home.run("a", "@run touch made");
  expect((await pending(home))[0].reasons.join()).toMatch(why);
  await home.run("b", "@run touch made", "--permissions", "read-only");
  expect(await home.answer("b")).toMatch(why);
  expect(readdirSync(home.cwd)).toEqual([]);
});

test.each([
  [{ network: ["https://example.com"] }, "no scheme or path"],
  [{ network: ["localhost"] }, "must have a port"],
  [{ write: ["~/*.txt"] }, "no wildcard"],
  [{ hidden: ["~/a"] }, "only the keys"],
  [{ enabled: "no" }, "true or false"],
])("the settings %j are refused", async (sandbox, why) => {
  const home = await createHome({ config: { sandbox } });
  expect((await home.orcr("doctor")).stdout).toContain(why);
});
