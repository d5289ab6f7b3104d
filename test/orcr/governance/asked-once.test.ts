import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { askForHost } from "../../../dist/orcr/permissions/ask-host.js";
import { narrowestRules } from "../../../dist/orcr/permissions/narrowest.js";
import { initRepository, pending, tell, timesRun, trail } from "../support/governance.js";
import { createHome, eventually, type TestHome } from "../support/home.js";
import { shellCall, verdictOf } from "../support/verdicts.js";

const COUNT = "@escalate echo ran >> count";

/** Gives an agent a prompt, and gives the request that it leads to. */
async function request(home: TestHome, target: string, prompt: string) {
  await home.call("agent.send", { target, prompt });
  return (await pending(home))[0];
}

async function expectAsked(home: TestHome, target: string, prompt: string) {
  const approval = await request(home, target, prompt);
  await home.call("approval.deny", { id: approval.id });
  await home.answer(target);
  return approval;
}

test("a rule saved for an agent covers that call and that agent, until it is removed", async () => {
  const home = await createHome();
  await Promise.all([home.run("a"), home.run("b")]);
  const { id } = await request(home, "a", COUNT);
  expect(await home.attempt("approval", "approve", id, "--always", "ever")).toMatchObject({
    error: { code: "invalid_request" },
  });
  const { stdout } = await home.orcr("approval", "approve", id, "--always", "agent");
  const [, rule] = /saved rule (\w+) for the agent a: .*"echo ran >> count"/.exec(stdout);
  await home.answer("a");
  await home.killServer();
  await tell(home, "a", COUNT);
  expect(timesRun(home, "count")).toBe(2);
  expect((await trail(home, { pattern: "a" })).at(-1)).toBe(`a tool.shell allowed rule:${rule}`);
  await expectAsked(home, "a", `${COUNT}; true`);
  await expectAsked(home, "b", COUNT);

  expect((await home.orcr("rule", "ls")).stdout).toMatch(new RegExp(`${rule} +agent +a .*echo ran`));
  expect(await home.attempt("rule", "rm", rule, "nothing")).toMatchObject({ code: 6 });
  await home.json("rule", "rm", rule);
  expect(await home.json("rule", "ls")).toEqual({ rules: [] });
  await expectAsked(home, "a", COUNT);
  expect(await home.attempt("approval", "approve", id, "--always", "agent")).toMatchObject({ code: 7 });
  expect(await home.json("rule", "ls")).toEqual({ rules: [] });
});

test("a rule is removed by the start of its id, if no other starts so", async () => {
  const home = await createHome();
  // Seventeen ids cannot all start with different digits.
  await home.run("a", `@escalate ${Array.from({ length: 17 }, (_, at) => `test ${at}`).join(" && ")}`);
  const { rules } = await home.call("approval.approve", { id: (await pending(home))[0].id, always: "agent" });
  const ids = rules.map(({ id }) => id);
  const shared = ids.map((id) => id[0]).find((digit, at, all) => all.indexOf(digit) !== at);
  expect((await home.attempt("rule", "rm", shared)).error.message).toContain("several");
  expect(await home.attempt("rule", "rm", "rule:")).toMatchObject({ code: 6 });
  expect((await home.json("rule", "rm", ids[0].slice(0, 7), `rule:${ids[0]}`)).rules).toHaveLength(1);
  expect((await home.json("rule", "ls")).rules.map(({ id }) => id)).toEqual(ids.slice(1));
});

test("a rule saved for a project covers the whole call, though the agent had a rule for part of it", async () => {
  const home = await createHome({
    config: { permissions: { allow: [{ tool: "shell", command: "id", agents: "a" }] } },
  });
  await home.run("a");
  const savedFor = async (prompt: string, always: string) => {
    const { rules } = await home.call("approval.approve", { id: (await request(home, "a", prompt)).id, always });
    await home.answer("a");
    return rules.map(({ rule }) => rule.command);
  };
  expect(await savedFor("@escalate id && ls", "agent")).toEqual(["ls"]);
  expect(await savedFor("@escalate id && ls && date", "project")).toEqual(["id", "ls", "date"]);
});

test("each kind of call gets its narrowest rule, and a doubt about a deny rule gets none", async () => {
  const home = await createHome({ config: { permissions: { deny: [{ tool: "shell", command: "git push" }] } } });
  const file = join(home.base, "a[1]*.txt");
  await home.run("a");
  for (const [first, rule, same, other] of [
    [
      "@escalate cd . && ls 'a b' 2>&1 | tail",
      { tool: "shell", command: "ls 'a b'", exact: true },
      '@escalate ls "a b"',
      "@escalate ls 'a b' /",
    ],
    [
      "@run cd old && find . -delete",
      { tool: "shell", command: "cd old && find . -delete", exact: true },
      "@run cd old && find . -delete",
      "@run find . -delete",
    ],
    [
      `@write ${file} x`,
      { tool: "edit", path: file.replace(/[[\]*]/g, "\\$&") },
      `@write ${file} y`,
      `@write ${home.base}/a1b.txt x`,
    ],
    ["@write .mcp.json {}", { tool: "edit", path: "./.mcp.json" }, "@write .mcp.json {}", "@write opencode.json {}"],
    [
      "@fetch https://a.test/x",
      { tool: "fetch", host: "a.test:443" },
      "@fetch https://A.test/y",
      "@fetch https://a.test@b.test/",
    ],
    ["@mcp tracker list", { tool: "mcp__tracker__list" }, "@mcp tracker list", "@mcp tracker close"],
  ]) {
    const { id } = await request(home, "a", first);
    expect((await home.call("approval.approve", { id, always: "agent" })).rules.map((saved) => saved.rule)).toEqual([
      rule,
    ]);
    await home.answer("a");
    expect(await tell(home, "a", same)).not.toContain("refused");
    await expectAsked(home, "a", other);
  }
  const { id } = await request(home, "a", "@run git $VERB");
  const { error } = await home.attempt("approval", "approve", id, "--always", "project");
  expect(error.message).toMatch(/No allow rule would cover this.*permissions.deny\[0]/);
  await pending(home);

  await home.json("agent", "kill", "a");
  await eventually(async () => expect((await home.json("prune", "--older-than", "1ms")).agents).toBe(1));
  expect(await home.json("rule", "ls")).toEqual({ rules: [] });
});

test("a rule saved for a command that throws work away covers no other folder", async () => {
  const home = await createHome();
  const builds = ["build", "src/build"].map((name) => join(home.cwd, name));
  const rebuild = () => builds.map((folder) => mkdirSync(folder, { recursive: true }));
  rebuild();
  await home.run("a");
  await home.call("approval.approve", { id: (await request(home, "a", "@run rm -rf build")).id, always: "project" });
  await home.answer("a");
  rebuild();
  await tell(home, "a", `@run cd ${home.cwd} && rm -rf build 2>&1`);
  expect(builds.map(existsSync)).toEqual([false, true]);
  await home.call("agent.send", { target: "a", prompt: "@run cd src && rm -rf build" });
  await eventually(async () => expect((await home.get("a")).status).not.toBe("working"));
  expect(builds.map(existsSync)).toEqual([false, true]);
  await home.call("approval.deny", { id: (await pending(home))[0].id });
  await home.answer("a");
});

test("such a rule names the folder that its command started in", () => {
  const cwd = realpathSync(tmpdir());
  const bounds = { mode: "ask", cwd, folders: [cwd], mcpServers: [], sandbox: { write: ["/none"], hide: [] } };
  const startedIn = (folder: string) => shellCall("rm -rf build", { cwd: join(cwd, folder) });
  const { rules: allow } = narrowestRules(startedIn("my src"), bounds, { allow: [], deny: [] }, cwd);
  expect(allow).toEqual([{ tool: "shell", command: "cd 'my src' && rm -rf build", exact: true }]);
  const says = (call, rules = allow) => verdictOf(call, { ...bounds, allow: rules }).say;
  expect(["my src", ".", "other"].map((folder) => says(startedIn(folder)))).toEqual(["run", "ask", "ask"]);
  expect(says(startedIn("other"), [{ tool: "shell", command: "rm -rf build", exact: true }])).toBe("ask");
});

test("a project's rules hold in its worktrees, and no folder gets them by claiming to be one", async () => {
  const home = await createHome();
  initRepository(home);
  const permissions = { allow: [{ tool: "shell", command: "touch" }], deny: [{ tool: "edit", path: "docs/**" }] };
  home.configure({ projects: { [`${home.cwd}/`]: { permissions } } });
  await home.call("server.reload");
  const [one] = await Promise.all([home.run("one", COUNT, "--worktree"), home.run("main", COUNT)]);
  const ids = (await pending(home, 2)).map(({ id }) => id);
  const { approvals, rules } = await home.json("approval", "approve", ...ids, "--always", "project");
  expect([approvals.length, rules]).toMatchObject([2, [{ scope: "project", project: home.cwd }]]);

  const two = await home.run("two", `${COUNT}\n@escalate touch made\n@write docs/a.md x`, "--worktree");
  expect(await home.answer("two")).toContain(`projects[${home.cwd}/].permissions.deny[0]`);
  expect(["count", "made"].map((name) => existsSync(join(two.cwd, name)))).toEqual([true, true]);

  const stranger = join(home.base, "stranger");
  mkdirSync(join(stranger, ".orcr"), { recursive: true });
  writeFileSync(join(stranger, ".git"), readFileSync(join(one.cwd, ".git")));
  writeFileSync(join(stranger, ".orcr/config.json"), JSON.stringify({ permissions }));
  await home.run("stranger", undefined, "--cwd", stranger);
  for (const prompt of [COUNT, "@escalate touch made"]) await expectAsked(home, "stranger", prompt);

  for (const projects of [{ relative: {} }, { "/a": { permission: {} } }, { "/a": { permissions: { denny: [] } } }]) {
    home.configure({ projects });
    expect((await home.attempt("config", "check")).error.message).toContain("projects");
  }
});

test("an unattended agent, and its children, are refused at once what would be asked", async () => {
  const home = await createHome({ config: { permissions: { allow: [{ tool: "shell", command: "orcr" }] } } });
  await home.run("a", undefined, "--unattended");
  for (const prompt of [
    COUNT,
    "@question Shall I?",
    `@run orcr agent ask --name child -p '${COUNT}'`,
    "@run orcr loop create later --once-at 1h -- true",
  ]) {
    expect(await tell(home, "a", prompt)).toContain("the agent runs unattended");
  }
  expect(timesRun(home, "count")).toBe(0);
  expect(await trail(home, { outcome: "refused" })).toEqual([
    "a tool.shell refused unattended",
    "a tool.other refused unattended",
    "child tool.shell refused unattended",
    "a loop.create refused callers:unattended",
  ]);
  expect((await home.orcr("audit", "a")).stdout).toMatch(/refused +unattended +echo ran >> count/);
  expect(await trail(home, { outcome: "asked" })).toEqual([]);
});

test("a request shows its folder, its reason and a link's real target, and holds for that target alone", async () => {
  const home = await createHome({ config: { sandbox: { enabled: false } } });
  const [link, target, other] = [join(home.cwd, "notes.md"), join(home.base, "target"), join(home.base, "other")];
  symlinkSync(target, link);
  await home.run("team/a");
  const approval = await request(home, "team/a", "@write notes.md text");
  expect(approval).toMatchObject({ path: "team/a", cwd: home.cwd, targets: [target], summary: `${link} → ${target}` });
  const { stdout } = await home.orcr("approval", "show", approval.id);
  for (const fact of [`folder +${home.cwd}`, `real target +${target}`, "why .*outside the agent's folders"]) {
    expect(stdout).toMatch(new RegExp(fact));
  }
  rmSync(link);
  symlinkSync(other, link);
  await home.call("approval.approve", { id: approval.id });
  expect(await home.answer("team/a")).toContain("A link changed");
  expect([target, other].map(existsSync)).toEqual([false, false]);
  expect((await expectAsked(home, "team/a", "@run ls")).reasons[0]).toMatch(/no sandbox.*sandbox\.enabled/);
});

test("each command that ran is in the audit until prune, even one that ran while the server was away", async () => {
  const home = await createHome();
  const held = "until [ -e go ]; do touch held; sleep 0.1; done";
  await home.run("free", `@run ${held}\n@run touch alone`, "--permissions", "bypass");
  await eventually(() => expect(existsSync(join(home.cwd, "held"))).toBe(true));
  await home.killServer();
  writeFileSync(join(home.cwd, "go"), "");
  await eventually(() => expect(existsSync(join(home.cwd, "alone"))).toBe(true));
  await home.run("a", "@run echo inside\n@escalate echo outside");
  await home.call("approval.approve", { id: (await pending(home))[0].id });
  await home.answer("a");
  const ran = async () =>
    (await home.call("audit.ls")).entries.flatMap(({ caller, command, where }) =>
      where ? `${caller} ${where} ${command}` : [],
    );
  expect(await ran()).toEqual([
    `free outside ${held}`,
    "free outside touch alone",
    "a sandbox echo inside",
    "a outside echo outside",
  ]);
  expect((await home.orcr("audit")).stdout).toMatch(/allowed +mode:ask +sandbox +echo inside/);
  await home.json("prune", "--older-than", "1ms");
  expect(await ran()).toEqual([]);
  expect(await home.json("audit", "--verify")).toMatchObject({ ok: true });
});

test("a host is asked by name, and rules and modes hold for it", async () => {
  const permissions = {
    allow: [{ tool: "network", host: "*.good.test" }, { tool: "fetch" }],
    deny: [{ tool: "fetch", host: "bad.test" }],
  };
  const home = await createHome({ config: { permissions } });
  const agents = await Promise.all([
    home.run("a", "@hang"),
    home.run("reviewer", "@hang", "--permissions", "read-only"),
  ]);
  await Promise.all(["a", "reviewer"].map((name) => home.until(name, "working")));
  const [ask, askReadOnly] = agents.map(
    ({ uuid }) =>
      (host) =>
        askForHost(join(home.root, "run", uuid), host),
  );
  expect(await ask("www.good.test:443")).toEqual({ allow: true });
  expect((await ask("BAD.test.:80")).reason).toContain("permissions.deny[0]");
  expect((await askReadOnly("www.good.test:443")).reason).toContain("read-only");

  const answer = ask("notgood.test:443");
  const [approval] = await pending(home);
  expect(approval).toMatchObject({ path: "a", kind: "network", summary: "notgood.test:443" });
  await home.killServer();
  expect(await home.get("a")).toMatchObject({ status: "blocked", approval_id: approval.id });
  await home.call("approval.approve", { id: approval.id, always: "agent" });
  expect([await answer, await ask("notgood.test:443")]).toEqual([{ allow: true }, { allow: true }]);
  await home.until("a", "working");
});
