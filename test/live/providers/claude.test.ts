import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp } from "../../orcr/providers/agent.js";
import { providerSuite } from "../../orcr/providers/suite.js";
import { eventually } from "../../orcr/terminals/suite.js";
import { followScript } from "../support/model-server.mjs";
import { prepare } from "./prepare.js";
import { sharedCases } from "./shared-cases.js";

providerSuite("claude", {
  prepare,
  dialog: /Do you want to proceed/,
  asReceived: (prompt) => (prompt === "exit" || prompt === "/exit" ? `\\${prompt}` : prompt),
});
sharedCases("claude");

function saveSettings(folder, settings) {
  mkdirSync(join(folder, ".claude"), { recursive: true });
  writeFileSync(join(folder, ".claude", "settings.json"), JSON.stringify(settings));
}

test("a turn stays open while a subagent works, and counts its tokens", async () => {
  const { start, model } = await setUp("claude", prepare);
  const heard = ({ body }) => JSON.stringify(body.messages).includes("<task-notification>");
  model.respond = (request) => (heard(request) ? { text: ["All", "done."] } : followScript(request));
  const agent = await start();
  const closed = await agent.ask("@subagent 1500\n@say not yet");
  expect(closed).toMatchObject({ text: "All\n\ndone.", usage: [{ input: 400 }] });
  expect(agent.all("subagents")).toMatchObject([{ count: 1 }, { count: 0 }]);
  expect(agent.all("prompt")).toHaveLength(1);
});

test("the user's own stop hook makes the agent carry on, and only the real end counts", async () => {
  const { start, env, root, model } = await setUp("claude", prepare);
  model.respond = () => ({ text: model.requests.length === 1 ? "too early" : "the real end" });
  const command = `[ -e ${root}/stopped ] && exit; touch ${root}/stopped; sleep 0.5; echo Carry on >&2; exit 2`;
  saveSettings(env.HOME, { hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
  const agent = await start();
  expect((await agent.ask("hello")).text).toBe("the real end");
});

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
