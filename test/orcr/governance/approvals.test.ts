import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { pending, tell, timesRun, trail } from "../support/governance.js";
import { createHome, eventually } from "../support/home.js";

const COMMAND = "echo ran >> count";

test("a command waits in the inbox, and each approval runs it once", async () => {
  const home = await createHome();
  const asking = home.start(["agent", "ask", "--name", "a", "-p", `@escalate ${COMMAND}\n@escalate ${COMMAND}`]);
  const [first] = await pending(home);
  expect(first).toMatchObject({ path: "a", kind: "shell", summary: COMMAND, input: { command: COMMAND } });
  expect(await home.get("a")).toMatchObject({ status: "blocked", blocked_kind: "permission", approval_id: first.id });
  await eventually(() => expect(asking.output.stderr).toContain(first.id));
  expect((await home.orcr("approval", "ls")).stdout).toContain(COMMAND);
  expect((await home.orcr("approval", "show", first.id.slice(0, 8))).stdout).toContain(`"command": "${COMMAND}"`);
  expect(timesRun(home, "count")).toBe(0);

  const race = await Promise.allSettled([1, 2, 3].map(() => home.call("approval.approve", { id: first.id })));
  expect(race.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  const [second] = await pending(home);
  expect(timesRun(home, "count")).toBe(1);
  expect(await home.attempt("approval", "deny", first.id)).toMatchObject({ code: 7 });
  await home.json("approval", "deny", second.id, "-m", "Once is enough");
  expect(await asking.done).toMatchObject({ code: 0, stdout: "refused: The owner denied this: Once is enough\n" });
  expect(timesRun(home, "count")).toBe(1);
  expect(await trail(home, { pattern: "a" })).toEqual([
    "a tool.shell asked permissions",
    "a tool.shell approved owner",
    "a tool.shell allowed approval",
    "a tool.shell asked permissions",
    "a tool.shell denied owner",
  ]);
  expect((await home.orcr("audit")).stdout).toMatch(/denied +owner +echo ran/);
  expect(await home.json("audit", "--verify")).toMatchObject({ ok: true });
  expect(await home.attempt("approval", "approve", "ffffffff")).toMatchObject({ code: 6 });
});

test("an expiry is a no, and a killed agent's request is withdrawn", async () => {
  const home = await createHome({ config: { timings: { approval_ttl: "300ms" } } });
  await home.run("a", `@escalate ${COMMAND}`);
  expect(await home.answer("a")).toMatch(/refused: Nobody approved this in time/);
  home.configure({});
  await home.call("server.reload");
  await home.call("agent.send", { target: "a", prompt: `@escalate ${COMMAND} # \x1b[2J\u202e` });
  const [{ id }] = await pending(home);
  for (const args of [["ls"], ["show", id]])
    expect((await home.orcr("approval", ...args)).stdout).not.toContain("\u202e");
  await home.call("agent.kill", { targets: ["a"] });
  await pending(home, 0);
  expect(await home.attempt("approval", "approve", id)).toMatchObject({ error: { details: { status: "cancelled" } } });
  expect(timesRun(home, "count")).toBe(0);
});

test("the server's death is no yes, and the request is still there afterwards", async () => {
  const home = await createHome();
  await home.run("a", `@escalate ${COMMAND}`);
  const [{ id }] = await pending(home);
  await home.killServer();
  expect((await pending(home))[0].id).toBe(id);
  expect(timesRun(home, "count")).toBe(0);
  await home.call("approval.approve", { id });
  await home.answer("a");
  expect(timesRun(home, "count")).toBe(1);
});

test("a request whose server died before making its approval is refused by the next", async () => {
  const home = await createHome();
  await home.run("a", `@escalate ${COMMAND}`);
  const [{ id }] = await pending(home);
  await home.killServer();
  const store = new DatabaseSync(join(home.root, "orcr.db"));
  store.exec("UPDATE agents SET record = json_remove(record, '$.asking[0].approvalId', '$.approvalId')");
  store.close();
  await home.until("a", "idle");
  expect(await home.answer("a")).toMatch(/^refused: The orcr server restarted/);
  expect((await home.call("approval.show", { id })).approval.status).toBe("cancelled");
  expect(timesRun(home, "count")).toBe(0);
});

test("a deny rule that a restart brought in holds while the server is away", async () => {
  const home = await createHome();
  const held = "@run until [ -e go ]; do touch held; sleep 0.1; done";
  await home.run("a", `${held}\n@run ${COMMAND}`, "--permissions", "bypass");
  await eventually(() => expect(readdirSync(home.cwd)).toContain("held"));
  await home.killServer();
  home.configure({ permissions: { deny: [{ tool: "shell", command: "echo" }] } });
  await home.killServer();
  writeFileSync(join(home.cwd, "go"), "");
  const [launch] = readdirSync(join(home.root, "run"));
  const atGate = () => readdirSync(join(home.root, "run", launch, "waiting")).length;
  await eventually(() => expect(atGate() + timesRun(home, "count")).toBe(1));
  expect(await home.answer("a")).toMatch(/refused.*permissions.deny\[0]/);
  expect(timesRun(home, "count")).toBe(0);
});

test("an answer in the pane settles the approval", async () => {
  const home = await createHome();
  await home.run("a");
  for (const [key, status] of [
    ["Enter", "consumed"],
    ["Escape", "cancelled"],
  ]) {
    await home.call("agent.send", { target: "a", prompt: `@escalate ${COMMAND}` });
    const [{ id }] = await pending(home);
    await eventually(async () =>
      expect((await home.call("agent.screen", { target: "a" })).text).toMatch(/\{"command".*\s*.*\s*$/),
    );
    await home.tmux("send-keys", "-t", (await home.panes())[0], key);
    await eventually(async () => expect((await home.call("approval.show", { id })).approval.status).toBe(status));
    await home.until("a", "idle");
    expect(timesRun(home, "count")).toBe(1);
  }
  expect(await trail(home)).toEqual(
    expect.arrayContaining(["a tool.shell approved pane", "a tool.shell withdrawn pane"]),
  );
});

test("rules decide without a person, deny wins in every mode, and doubt asks", async () => {
  const allow = [{ tool: "fetch" }, { tool: "shell", command: "mkdir" }];
  const deny = [
    { tool: "shell", command: "mkdir -p" },
    { tool: "edit", path: "*.lock" },
  ];
  const home = await createHome({ config: { permissions: { allow, deny }, sandbox: { enabled: false } } });
  await Promise.all(
    ["ask", "bypass", "read-only"].map((mode) => home.run(mode.replace("-", "_"), undefined, "--permissions", mode)),
  );
  expect(await tell(home, "ask", "@run mkdir made\n@write note x\n@run mkdir made")).toMatch(/made.*exists/);
  expect(await tell(home, "ask", "@write a.lock x")).toMatch(/refused.*permissions.deny\[1]/);
  expect(await tell(home, "bypass", "@run ls && env mkdir -p other")).toMatch(/refused.*permissions.deny\[0]/);
  expect(await tell(home, "read_only", "@run mkdir other")).toMatch(/refused.*read-only/);
  expect(await trail(home, { pattern: "*" })).toEqual([
    "ask tool.shell allowed permissions.allow[1]",
    "ask tool.edit allowed mode:ask",
    "ask tool.shell allowed permissions.allow[1]",
    "ask tool.edit refused permissions.deny[1]",
    "bypass tool.shell refused permissions.deny[0]",
    "read_only tool.shell refused mode:read-only",
  ]);

  await home.call("agent.send", { target: "bypass", prompt: "@run X=mkdir; $X -p other" });
  expect((await pending(home))[0].reasons[0]).toContain("permissions.deny[0]");
  await home.call("agent.send", { target: "ask", prompt: `@escalate mkdir second; ${COMMAND}` });
  const [, { id }] = await pending(home, 2);
  home.configure({ permissions: { deny: [{ tool: "shell", command: "echo" }] } });
  await home.call("server.reload");
  await home.call("approval.approve", { id });
  expect(await home.answer("ask")).toMatch(/refused.*permissions.deny\[0]/);
  expect(timesRun(home, "count")).toBe(0);
});

test("a rule that could never match is refused", async () => {
  const home = await createHome();
  for (const rule of [
    { tool: "shell", command: "rm *" },
    { tool: "edit", command: "rm" },
    { tool: "fetch", path: "a" },
  ]) {
    home.configure({ permissions: { deny: [rule] } });
    const { error } = await home.attempt("config", "check");
    expect(error).toMatchObject({
      details: { cause: "config_invalid" },
      message: expect.stringContaining("permissions.deny"),
    });
  }
});

test("the commands spell out what cannot be seen in a call, and mark where they cut it", async () => {
  const home = await createHome();
  await home.run("a", `@escalate rm -r build\u00a0/tmp\u200b ${"x".repeat(300)}; more`);
  const [{ id }] = await pending(home);
  await home.until("a", "blocked");
  const shown = String.raw`rm -r build\u{a0}/tmp\u{200b} `;
  expect((await home.orcr("approval", "show", id)).stdout).toContain(`${shown}${"x".repeat(300)}; more`);
  for (const listing of [(await home.orcr("approval", "ls")).stdout, (await home.orcr("agent", "ls")).stderr]) {
    expect(listing).toContain(shown);
    expect(listing).toContain("x…");
  }
});
