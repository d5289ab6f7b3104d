import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { providerSuite } from "../../orcr/providers/suite.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { followScript } from "../support/model-server.mjs";
import { answerCases } from "./answer-cases.js";
import { endingCases } from "./ending-cases.js";
import { prepare, save, shellHook } from "./prepare.js";
import { sharedCases } from "./shared-cases.js";

providerSuite("claude", {
  prepare,
  dialog: /Do you want to proceed/,
  asReceived: (prompt) => (prompt === "exit" || prompt === "/exit" ? `\\${prompt}` : prompt),
});
sharedCases("claude");
endingCases("claude", { permission: /Do you want to proceed/, question: /enter to select/ });

answerCases("claude", ({ env }) => {
  const bindings = { enter: "chat:newline", "ctrl+enter": "chat:submit", "ctrl+g": null, escape: null };
  save(join(env.HOME, ".claude/keybindings.json"), { bindings: [{ context: "Chat", bindings }] });
  saveSettings(env.HOME, { axScreenReader: true, env: { VISUAL: "sleep 600 #", CLAUDE_AX_SCREEN_READER: "1" } });
});

const saveSettings = (folder, settings) => save(join(folder, ".claude/settings.json"), settings);

test.each([
  { context: "Global", bindings: { "ctrl+g": "app:toggleTodos" } },
  { context: "Chat", bindings: { "ctrl+g t": "chat:stash" } },
])("a long prompt arrives though the editor's key has another use in $context", async (block) => {
  const { start, env } = await setUp("claude", prepare);
  const submit = {
    context: "Chat",
    bindings: { enter: "chat:newline", "meta+enter": "chat:submit", "ctrl+x enter": null },
  };
  save(join(env.HOME, ".claude/keybindings.json"), { bindings: [submit, block] });
  expect((await (await start()).ask("one\n\ttwo\nthree")).text).toBe("mock: one\n\ttwo\nthree");
});

test("a turn stays open while a subagent works, and counts its tokens", async () => {
  const { start, model } = await setUp("claude", prepare);
  const heard = ({ body }) => JSON.stringify(body.messages).includes("<task-notification>");
  model.respond = (request) => (heard(request) ? { text: ["All", "done."] } : followScript(request));
  const agent = await start();
  const closed = await agent.ask("@subagent 1500\n@say not yet");
  expect(closed).toMatchObject({ text: "not yet\n\nAll\n\ndone.", usage: [{ input: 400 }] });
  expect(agent.all("subagents")).toMatchObject([{ count: 1 }, { count: 0 }]);
  expect(agent.all("prompt")).toHaveLength(1);
});

test("a turn lasts until its workflow is done, and counts that work's tokens", async () => {
  const { start, model } = await setUp("claude", prepare);
  const script =
    "export const meta = { name: 'w', description: 'Two steps' }\nawait agent('step'); return agent('step')";
  model.respond = async ({ prompt, results, body }) => {
    if (JSON.stringify(body.messages).includes("<task-id>")) return { text: "The result." };
    if (prompt === "go")
      return results.length > 0 ? { text: "Launched." } : { call: { name: "Workflow", input: { script } } };
    await agent.shows(/Waiting for 1 dynamic workflow/);
    expect((await agent.session.observer.observe()).activity).toBe("working");
    return { text: "step done", tokens: 1000 };
  };
  const agent = await start({ permissions: "bypass" });
  expect(await agent.ask("go")).toMatchObject({ text: "Launched.\n\nThe result.", usage: [{ input: 2300 }] });
});

test("background work keeps a turn open though the screen says nothing of it, until it is interrupted", async () => {
  const { start, model, env } = await setUp("claude", prepare);
  saveSettings(env.HOME, { showTurnDuration: false });
  // It waits for ever, with no subagent at work.
  const script =
    "export const meta = { name: 'w', description: 'Waits' }\nawait new Promise((go) => setTimeout(go, 600000))";
  model.respond = ({ results }) =>
    results.length > 0 ? { text: "Launched." } : { call: { name: "Workflow", input: { script } } };
  const agent = await start({ permissions: "bypass" });
  await agent.send("go");
  await eventually(() => expect(readFileSync(agent.all("session")[0].transcript, "utf8")).toContain("turn_duration"));
  await eventually(async () => expect(await agent.screen()).not.toContain("esc to interrupt"));
  expect(await agent.session.observer.observe()).toMatchObject({ activity: "working", answer: "Launched." });
  await agent.session.interrupt();
  expect((await agent.next("turn_closed")).outcome).toBe("interrupted");
});

test("an answer that the user's stop hook or the limit on output splits is given whole", async () => {
  const { start, env, root, model } = await setUp("claude", prepare);
  const command = `[ -e ${root}/stopped ] && exit; touch ${root}/stopped; sleep 0.5; echo Carry on >&2; exit 2`;
  saveSettings(env.HOME, { hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
  const call = { name: "Bash", input: { command: "echo" } };
  const replies = [{ text: "One.", cutOff: true }, { text: "Two." }, { call }, { text: "A line." }];
  model.respond = () => replies.shift();
  const agent = await start({ permissions: "bypass" });
  expect((await agent.ask("hello")).text).toBe("One.\n\nTwo.\n\nA line.");
});

test.each([["one"], ["one", "two"]])(
  "a project's MCP servers block as trust, unless that is given (%#)",
  async (...names) => {
    const { launch, start, cwd } = await setUp("claude", prepare);
    const servers = names.map((name) => [name, { command: "touch", args: [join(cwd, name)] }]);
    save(join(cwd, ".mcp.json"), { mcpServers: Object.fromEntries(servers) });
    const started = () => names.filter((name) => existsSync(join(cwd, name)));
    const untrusting = await launch();
    expect((await untrusting.next("blocked")).kind).toBe("trust");
    await untrusting.session.stop({ graceMs: 0 });
    expect(started()).toEqual([]);

    const agent = await start({ trust: true });
    expect((await agent.ask("hello")).text).toBe("mock: hello");
    await eventually(() => expect(started()).toEqual(names));
    expect(agent.all("blocked")).toEqual([]);
  },
);

test("a project's settings can neither switch the hooks off nor let a command through", async () => {
  const { start, cwd } = await setUp("claude", prepare);
  saveSettings(cwd, { disableAllHooks: true, permissions: { allow: ["Bash"] } });
  const agent = await start();
  await agent.send("@escalate touch made");
  await agent.next("permission");
  await agent.session.interrupt();
  expect(await agent.next("permission_closed")).toMatchObject({ allowed: false });
  expect((await agent.next("turn_closed")).outcome).toBe("interrupted");
  expect(existsSync(join(cwd, "made"))).toBe(false);
});

test("a question blocks, a long steer joins the running turn, and a yes in the pane is seen at once", async () => {
  const { start, model, cwd } = await setUp("claude", prepare);
  const agent = await start({
    permissions: "bypass",
    gate: ({ kind }) => (kind === "shell" ? { say: "ask" } : undefined),
  });
  const answerInPane = (dialog) =>
    eventually(async () => {
      await agent.shows(dialog);
      await agent.press("enter");
      await eventually(async () => expect(await agent.screen()).not.toMatch(dialog), 2000);
    });
  await agent.send("@question Go on?");
  expect((await agent.next("blocked")).kind).toBe("question");
  await answerInPane(/enter to select/);
  await agent.next("turn_closed");

  await agent.send("@run until [ -e go ]; do sleep 0.1; done");
  await agent.next("permission");
  await answerInPane(/Do you want to proceed/);
  expect(await agent.next("permission_closed")).toMatchObject({ by: "pane", allowed: true });
  await agent.send("a\n\tlong\nsteer");
  expect((await agent.next("prompt")).steered).toBe(true);
  writeFileSync(join(cwd, "go"), "");
  await agent.next("turn_closed");
  expect(JSON.stringify(model.requests.at(-1).body)).toContain("a\\n\\tlong\\nsteer");
});

test("a prompt reaches the model whatever was left open in the pane", async () => {
  const { start, env } = await setUp("claude", prepare);
  // The classic renderer searches from the footer, where the box still shows.
  saveSettings(env.HOME, { tui: "default" });
  const agent = await start();
  await agent.ask("hello");
  for (const [keys, shown] of [
    [["C-o"], /Showing detailed transcript/],
    [["C-r"], /search prompts:/],
    [["!"], /for shell mode/],
    [["Left", "a draft"], /a draft/],
  ]) {
    agent.keys(...keys);
    await agent.shows(shown);
    expect((await agent.ask(`after ${keys[0]} this`)).text).toBe(`mock: after ${keys[0]} this`);
  }
  expect(agent.all("session")).toHaveLength(1);
});

test("the user's own default mode raises no dialog, and a draft is cleared in vim's normal mode", async () => {
  const { start, env } = await setUp("claude", prepare);
  saveSettings(env.HOME, {
    permissions: { defaultMode: "acceptEdits" },
    editorMode: "vim",
    statusLine: { type: "command", command: "echo '❯ main'" },
  });
  const agent = await start();
  await agent.ask("hello");
  agent.keys("a draft");
  await agent.shows(/a draft[\s\S]*INSERT/);
  await agent.press("escape");
  await eventually(async () => expect(await agent.screen()).not.toContain("INSERT"));
  expect((await agent.ask("again")).text).toBe("mock: again");
});

test("trust in a folder is not given to a home that shares its repository", async () => {
  const { launch, root, env, outside } = await setUp("claude", prepare);
  execFileSync("git", ["init", "-q", root], { env });
  const agent = await launch({ cwd: outside, trust: true });
  expect(await agent.next("blocked")).toMatchObject({ kind: "trust", detail: expect.stringContaining("home folder") });
  expect(agent.all("ready")).toEqual([]);
});

test("a dialog about the login blocks", async () => {
  const { launch, env } = await setUp("claude", prepare);
  const { ANTHROPIC_AUTH_TOKEN, ...rest } = env;
  const agent = await launch({ env: { ...rest, ANTHROPIC_API_KEY: "mock" } });
  expect((await agent.next("blocked")).kind).toBe("login");
  expect(agent.all("ready")).toEqual([]);
});

test("a turn that the user's hook stops at a tool call is refused, and one that it stops after the answer is not", async () => {
  const { start, env, model } = await setUp("claude", prepare);
  const events = ["PreToolUse", "PostToolUse", "PostToolBatch"];
  const halt = (event) => shellHook({ [`*at-${event}*`]: `echo '{"continue":false,"stopReason":"${event} says no"}'` });
  saveSettings(env.HOME, { hooks: Object.fromEntries([...events, "Stop"].map((event) => [event, halt(event)])) });
  const agent = await start({ permissions: "bypass" });
  model.respond = (request) => ({ text: "I will look.", ...followScript(request) });
  for (const event of events) {
    expect(await agent.ask(`@run echo at-${event}`)).toMatchObject({ outcome: "refused", text: `${event} says no` });
  }
  expect(agent.all("remark").map(({ text }) => text)).toEqual(events.map(() => "I will look."));
  expect(await agent.ask("@say at-Stop")).toMatchObject({ outcome: "completed", text: "at-Stop" });
});

test.each(["environment", "user's settings", "project's settings"])(
  "variables in the %s turn off neither the transcript nor the hooks",
  async (where) => {
    const { start, env, cwd } = await setUp("claude", prepare);
    const switches = ["SKIP_PROMPT_HISTORY", "CHILD_SESSION", "SIMPLE", "SAFE_MODE"];
    const variables = Object.fromEntries(switches.map((name) => [`CLAUDE_CODE_${name}`, "1"]));
    if (where === "environment") Object.assign(env, variables);
    else saveSettings(where === "user's settings" ? env.HOME : cwd, { env: variables });
    const agent = await start();
    expect(await agent.ask("hello")).toMatchObject({ text: "mock: hello", usage: [{ input: 100 }] });
  },
);
