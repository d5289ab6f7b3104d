import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { initRepository, pending, tell, timesRun, trail } from "../../orcr/support/governance.js";
import { createHome, eventually } from "../../orcr/support/home.js";
import { newPage } from "../console/browser.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

async function setUp(config = {}) {
  const model = await startModel();
  onTestFinished(() => model.close());
  const home = await createHome({ config, env: ({ base, cwd }) => scratchHome(base, model, { trusted: [cwd] }) });
  return { home, model };
}

const DIALOG = /Do you want to proceed|Would you like to run|Allow once|Allow /;
const allowing = (...commands: string[]) => ({ allow: commands.map((command) => ({ tool: "shell", command })) });
const mcp = (tool: string, input: object) => `@mcp orcr ${tool} ${JSON.stringify(input)}`;

test("a scaffolded project runs on Claude Code as its first lines say", async () => {
  const { home } = await setUp();
  const { dir } = await home.json("scaffold", join(home.base, "workflow"));
  const [, flags] = /npm start -- (.*?) {2}/.exec(readFileSync(join(dir, "workflow.mjs"), "utf8"));
  const run = promisify(execFile)(process.execPath, ["workflow.mjs", ...flags.split(" ")], { cwd: dir, env: home.env });
  expect((await run).stdout).toContain("mock: Weigh these arguments");
});

describe.each(["claude", "codex", "opencode", "pi"])("%s", (provider) => {
  test("a command runs once after an approval, and never after a denial, an expiry or the server's death", async () => {
    const { home } = await setUp();
    await home.run("a", undefined, "-a", provider);
    const request = (file: string) => home.call("agent.send", { target: "a", prompt: `@escalate echo ran >> ${file}` });

    await request("approved");
    const [approval] = await pending(home);
    expect(approval).toMatchObject({ path: "a", kind: "shell", summary: "echo ran >> approved" });
    expect(timesRun(home, "approved")).toBe(0);
    await home.json("approval", "approve", approval.id);
    await home.answer("a");

    await request("denied");
    await home.json("approval", "deny", (await pending(home))[0].id, "-m", "Not today");
    expect(await home.answer("a")).toContain("Not today");

    await request("orphaned");
    const [orphan] = await pending(home);
    await home.killServer();
    home.configure({ timings: { approval_ttl: "1s" } });
    expect(await pending(home)).toMatchObject([{ id: orphan.id }]);
    await home.json("approval", "deny", orphan.id);
    expect(await home.answer("a")).toContain("denied");

    await request("expired");
    expect(await home.answer("a")).toContain("Nobody approved this in time");
    expect(["approved", "denied", "orphaned", "expired"].map((file) => timesRun(home, file))).toEqual([1, 0, 0, 0]);
  });

  test("an answer in the pane settles the approval", async () => {
    const { home } = await setUp();
    await home.run("a", undefined, "-a", provider);
    await home.until("a", "idle");
    // Codex shows its dialog only to someone who is attached.
    await home.call("agent.attach", { target: "a" });
    await home.call("agent.send", { target: "a", prompt: `@escalate echo ran >> count` });
    const [{ id }] = await pending(home);
    await eventually(async () => expect((await home.call("agent.screen", { target: "a" })).text).toMatch(DIALOG));
    // A dialog may ignore a key that comes as it opens.
    await eventually(async () => {
      await home.tmux("send-keys", "-t", (await home.panes())[0], "Enter");
      await eventually(() => expect(timesRun(home, "count")).toBe(1), 3000);
    });
    await home.answer("a");
    await eventually(async () =>
      expect((await home.call("approval.show", { id })).approval).toMatchObject({
        status: "consumed",
        decided_by: "pane",
      }),
    );
    expect(timesRun(home, "count")).toBe(1);
  });

  test("rules hold under bypass, and a resumed agent has its conversation", async () => {
    const { home, model } = await setUp({ permissions: { deny: [{ tool: "shell", command: "touch" }] } });
    await home.run("a", "@run true && env touch first", "-a", provider, "--permissions", "bypass");
    expect(await home.answer("a")).toContain("permissions.deny[0]");
    await home.call("agent.send", { target: "a", prompt: "@run X=touch; $X second" });
    const [{ id }] = await pending(home);
    expect(existsSync(join(home.cwd, "second"))).toBe(false);
    await home.json("approval", "approve", id);
    await home.answer("a");
    expect(["first", "second"].map((file) => existsSync(join(home.cwd, file)))).toEqual([false, true]);

    await home.json("agent", "kill", "a");
    await home.json("agent", "resume", "a", "-p", "Do you remember?");
    expect(await home.answer("a")).toBe("mock: Do you remember?");
    expect(JSON.stringify(model.requests.at(-1).body)).toContain("env touch first");
    expect((await home.json("usage")).total.output).toBe(10 * model.requests.length);
  });
});

test("Claude Code drives Codex through MCP, within its bounds", async () => {
  const { home } = await setUp({ permissions: allowing("orcr", "env") });
  await Promise.all([home.run("lead", undefined, "-a", "claude"), home.run("sibling")]);
  const lead = (prompt: string) => tell(home, "lead", prompt);
  expect(await lead(mcp("agent_ask", { name: "helper", agent: "codex", prompt: "What is 2+2?" }))).toContain(
    "mock: What is 2+2?",
  );
  expect(await home.get("helper")).toMatchObject({ agent: "codex", parent_path: "lead" });

  expect(await lead(mcp("agent_kill", { targets: ["sibling"] }))).toContain("forbidden");
  expect(await lead(mcp("agent_run", { name: "wild", agent: "codex", permissions: "bypass" }))).toContain("forbidden");
  await lead("@run orcr loop create nightly '0 0 1 1 *' -- true");
  const [{ id }] = await pending(home);
  expect(await lead(`@run orcr approval approve ${id}`)).toContain("forbidden");
  for (const command of [
    `approval approve ${id}`,
    "agent kill sibling",
    "agent run --name wild --permissions bypass",
  ]) {
    expect(await lead(`@run env -u ORCR_TOKEN orcr ${command}`)).toContain("forbidden");
  }
  await pending(home);
  expect((await home.get("sibling")).status).toBe("idle");
  const [kill, run, approve] = [
    "agent.kill refused callers:not_descendant",
    "agent.run refused callers:wider_permissions",
    "approval.approve refused callers:owner_only",
  ];
  expect(await trail(home, { outcome: "refused" })).toEqual(
    [kill, run, approve, approve, kill, run].map((line) => `lead ${line}`),
  );
});

test.each(["codex", "opencode", "pi"])("a read-only %s agent drives Claude Code", async (provider) => {
  const { home } = await setUp();
  await home.run(
    "lead",
    mcp("agent_ask", { name: "helper", agent: "claude", prompt: "hello" }),
    "-a",
    provider,
    "--permissions",
    "read-only",
  );
  expect(await home.answer("lead")).toContain("mock: hello");
  expect(await home.get("helper")).toMatchObject({ agent: "claude", permissions: "read-only" });
});

test("five agents edit one repository in worktrees, and kill and prune lose nothing", async () => {
  const { home } = await setUp({ permissions: allowing("git add", "git commit") });
  const git = initRepository(home);
  const commit = "git add . && git commit -qm work";
  const plans = [
    ["claude", `@run ${commit}`],
    ["codex", `@escalate ${commit}`],
    ["claude", ""],
    ["codex", ""],
    ["claude", ""],
  ];
  const agents = await Promise.all(
    plans.map(([provider, last], n) =>
      home.run(`w/a${n}`, `@write work.txt by a${n}\n${last}`, "-a", provider, "--worktree"),
    ),
  );
  expect(await home.json("agent", "wait", "w/*")).toMatchObject({ all_ok: true });
  await home.json("agent", "kill", "w/*");
  await eventually(async () => expect((await home.json("prune", "--older-than", "1ms")).kept).toHaveLength(5));

  for (const [n, { cwd }] of agents.entries())
    expect(readFileSync(join(cwd, "work.txt"), "utf8").trim()).toBe(`by a${n}`);
  for (const n of [0, 1]) expect(git("show", `${agents[n].branch}:work.txt`)).toBe(`by a${n}`);
  expect([git("status", "--porcelain"), git("rev-list", "--count", "main")]).toEqual(["", "1"]);
});

test("the console's link opens the inbox in a browser, where a click lets the command run", async () => {
  const { home } = await setUp();
  await home.run("a", "@escalate echo ran >> count");
  await pending(home);
  const page = await newPage();
  await page.goto((await home.json("console")).url);
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByText("tool.shell").first().click();
  await page.getByRole("button", { name: "Approve" }).click();
  await home.answer("a");
  expect(timesRun(home, "count")).toBe(1);
});
