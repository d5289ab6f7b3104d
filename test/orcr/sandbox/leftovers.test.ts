// What one command leaves for the next, or for the owner's git. The server is not root's, so permissions bind it too.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { pending } from "../support/governance.js";
import { eventually } from "../support/home.js";
import { createWorld, script, type World } from "./world.js";

const COMMIT = "-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m inner";

describe.runIf(process.platform === "linux")("an agent of an ordinary user", () => {
  const cleanUps = [];
  let world: World;
  beforeAll(async () => {
    world = await createWorld({ onEnd: (cleanUp) => cleanUps.unshift(cleanUp) });
    const { home, git, put } = world;
    for (const file of ["api/app.js", "tools/hooks/pre-push"]) put(`work/${file}`, "# kept\n");
    git("add", "api/app.js");
    git("config", "core.hooksPath", "tools/hooks");
    const asUser = "--unshare-user --uid 1000 --gid 1000 --dev-bind / / orcr server start".split(" ");
    if (process.getuid() === 0) execFileSync(ensureProgram("bwrap", {}), asUser, { env: home.env, stdio: "ignore" });
    await home.run("a", undefined, "--gc", "never");
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });

  const run = (...lines: string[]) => world.turn("a", script(world, ...lines));
  const exists = (path: string) => existsSync(world.at(`work/${path}`));
  const atRest = () => eventually(() => expect(exists(".codex")).toBe(false));
  const submodule = (path: string, options = "") =>
    `git init -q ${options} ${path} && git -C ${path} ${COMMIT} && git add -f ${path}`;

  test.each([
    ["lies in node_modules", "node_modules/one", [submodule("node_modules/one")], "true"],
    ["lies in one that does", "node_modules/one/two", ["cd node_modules/one", submodule("two")], "true"],
    ["keeps its git folder in TMPDIR", "three", [submodule("three", '--separate-git-dir "$TMPDIR/three"')], "true"],
    ["keeps it in .git", "four", [submodule("four", "--separate-git-dir .git/four")], "true"],
    ["is made read-only", "five", [submodule("five")], "chmod a-w five/.git five/.git/config"],
    ["cannot be listed", "six", [submodule("six")], "chmod a-r six"],
  ])("a new repository that %s runs nothing for the owner's git", async (_name, path, steps, after) => {
    const plant = `git -C ${path} config core.fsmonitor 'touch ${world.at("ran")}'`;
    const make = `(${steps.join(" && ")})`;
    const commands = after === "true" ? [`${make} && ${plant}`, plant] : [`${make} && ${plant} && ${after}`];
    for (const command of commands) {
      await run(command);
      await atRest();
      for (const folder of [".", path]) world.git("-C", folder, "status");
      expect(readdirSync(world.home.base)).not.toContain("ran");
    }
    expect(world.git("-C", path, "log", "--format=%s")).toBe("inner");
    await run(`chmod u+rw ${path} ${path}/.git`);
  });

  test("an edit tool is asked about any git folder's settings, and cannot make a repository piecemeal", async () => {
    await run(
      "git init -q --bare bare; mkdir half; cp bare/HEAD half",
      "mkdir pointing; echo 'gitdir: ../node_modules/later' >pointing/.git",
      "mkdir -p plain/hooks; touch plain/.git plain/hooks/use.js",
    );
    await atRest();
    const files = ["bare/config", "bare/hooks/update", "half/objects/a", "new/HEAD", "node_modules/later/config"];
    const asked = [];
    await world.turn("a", files.map((file) => `@write ${file} PLANTED`).join("\n"), (one) => asked.push(one) && "deny");
    expect(files.filter((file) => world.textOf(`work/${file}`)?.includes("PLANTED"))).toEqual([]);
    expect(asked).toHaveLength(files.length);
    await world.turn("a", "@write plain/config a\n@run echo b >plain/hooks/use.js");
    expect(["config", "hooks/use.js"].map((file) => world.textOf(`work/plain/${file}`))).toEqual(["a", "b\n"]);
  });

  test("a sparse clone, a clone with submodules and a partial one from a listed host stay whole", async () => {
    const { git, at, listed } = world;
    git("clone", "-q", ".", at("library"));
    git("clone", "-q", ".", at("product"));
    git("-C", at("product"), "-c", "protocol.file.allow=always", "submodule", "add", "-q", at("library"), "part");
    git("-C", at("product"), ...COMMIT.split(" "));
    const partial = (name: string, url: string) =>
      `git init -q ${name} && cd ${name} && git remote add origin ${url} && git config remote.origin.promisor true`;
    await run(
      "git clone -q --sparse ~/library sparse",
      "git -c protocol.file.allow=always clone -q --recurse-submodules ~/product product",
      partial("listed", `http://localhost:${listed.port}/a.git`),
      partial("unlisted", `http://localhost:${world.unlisted.port}/a.git`),
    );
    const answer = await run("git -C sparse sparse-checkout add config", `git -C product/part ${COMMIT}`);
    expect([answer, exists("sparse/config")]).toEqual(["finished", true]);
    const fetchesByItself = (name: string) => git("-C", name, "config", "--list").includes("promisor");
    expect(["listed", "unlisted"].map(fetchesByItself)).toEqual([true, false]);
  });

  test("git moves a file out of a folder that holds a guarded one", async () => {
    const moves = ["api/app.js app.js", "app.js tools/app.js", "tools/app.js config/app.js"];
    expect(await run(...moves.map((move) => `git mv ${move}`))).toBe("finished");
    expect(exists("config/app.js")).toBe(true);
  });

  test.each([
    ["moving its folder", "mv api __pycache__", "cat __pycache__/.env"],
    ["making its folder unlistable", "chmod a-r api", "chmod u+r api; cat api/.env"],
    ["shutting its folder", "chmod 0 api config", "chmod u+rwx api config; cat api/.env config/secrets.yml"],
  ])("a denied file is not uncovered by %s", async (_name, first, second) => {
    await run(first);
    await atRest();
    expect(await run(second)).not.toContain("CLASSIFIED");
    execFileSync("chmod", ["u+rwx", "api", "config"], { cwd: world.home.cwd });
  });

  test("a guard is not lifted by taking permissions away before it is raised", async () => {
    await run("chmod 0 tools; chmod a-w .git");
    await atRest();
    await run("chmod u+rwx tools .git", "echo PLANTED >tools/hooks/pre-push", "echo PLANTED >.git/commondir");
    execFileSync("chmod", ["u+rwx", "tools"], { cwd: world.home.cwd });
    await atRest();
    expect(["tools/hooks/pre-push", ".git/commondir"].map((file) => world.textOf(`work/${file}`))).toEqual([
      "# kept\n",
      undefined,
    ]);
  });

  test("settings are set aside though they were made out of sight, or their folder is read-only", async () => {
    await run("mkdir -p node_modules/old; echo {} >node_modules/old/.mcp.json");
    await run("mv node_modules/old old", "mkdir fixed; echo {} >fixed/.mcp.json; chmod a-rw fixed");
    await atRest();
    expect(["old/.mcp.json", "fixed/.mcp.json"].filter(exists)).toEqual([]);
    await run("chmod u+rw fixed");
  });

  test("what a background process plants is undone while it runs, and what the owner approves stays", async () => {
    const { put, turn, git, at } = world;
    const plant = `git init -q late; git -C late config core.pager PLANTED; echo {} >late/.mcp.json; touch planted`;
    const when = (file: string) => `until [ -e ${at(file)} ]; do sleep 0.05; done`;
    put("late.sh", `${when("plant")}; ${plant}; ${when("end")}\n`);
    await turn("a", "@run sh ~/late.sh >/dev/null 2>&1 &");
    await turn("a", "@write api/.mcp.json {}", () => "approve");
    await turn("a", "@escalate echo {} >config/.mcp.json", () => "approve");
    // The placeholder is under a mount, so only the owner can have filled it.
    put("work/.claude/settings.local.json", "{}");
    put("plant", "");
    await eventually(() => expect([exists("planted"), exists("late/.mcp.json")]).toEqual([true, false]));
    expect(git("-C", "late", "config", "--list")).not.toContain("PLANTED");
    put("end", "");
    await atRest();
    const kept = ["api/.mcp.json", "config/.mcp.json", ".claude/settings.local.json"];
    expect(kept.filter(exists)).toEqual(kept);
  });

  test("what a command plants is undone though another starts beside it", async () => {
    const plant = "mkdir beside; echo {} >beside/.mcp.json; until [ -e started ]; do sleep 0.05; done";
    const { home } = world;
    // The request holds the second command back until the first has written.
    const prompt = `@background ${plant}\n@fetch https://a.test/\n@run touch started`;
    await home.call("agent.send", { target: "a", prompt });
    await eventually(() => expect(exists("beside/.mcp.json")).toBe(true));
    await home.call("approval.approve", { id: (await pending(home))[0].id });
    await home.answer("a");
    await atRest();
    expect([exists("beside"), exists("beside/.mcp.json")]).toEqual([true, false]);
  });
});
