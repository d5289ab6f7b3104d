import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { identify, killTree } from "../../../dist/orcr/system/processes.js";
import { scratchHerdr } from "../../orcr/herdr/support.js";
import { createHome, eventually, TMUX } from "../../orcr/support/home.js";
import { startModel } from "../support/model-server.mjs";
import { scratchHome } from "../support/scratch-home.mjs";

async function setUp(env = {}) {
  const model = await startModel();
  onTestFinished(model.close);
  const home = await createHome({
    env: ({ base, cwd }) => ({ ...scratchHome(base, model, { trusted: [cwd] }), TMUX_TMPDIR: base, ...env }),
  });
  return { home, model };
}

test.each([
  ["claude", "claude", "❯"],
  ["codex", "codex --no-daemon", "Ask Codex"],
  ["opencode", "opencode", "Ask anything"],
  ["pi", "pi", "scripted"],
])("%s, started by hand, is listed as idle and then as working", async (agent, command, ready) => {
  const { home, model } = await setUp();
  const { cwd, env } = home;
  const tmux = (...args) => execFileSync(TMUX, ["-u", "-f", "/dev/null", ...args], { cwd, env, encoding: "utf8" });
  const shell = identify(Number(tmux("new-session", "-dPF", "#{pane_pid}", "/bin/sh", "-c", `${command}; true`)));
  onTestFinished(() => killTree({ roots: [shell] }));
  const listed = (status) =>
    eventually(async () => expect((await home.call("agent.unmanaged")).agents).toMatchObject([{ agent, cwd, status }]));

  await eventually(() => expect(tmux("capture-pane", "-p")).toContain(ready), 120_000);
  await listed("idle");
  // A program draws its box a moment before it takes keys.
  await eventually(async () => {
    tmux("set-buffer", "go\n@hang\nnow", ";", "paste-buffer", "-pr", ";", "send-keys", "Enter");
    await eventually(() => expect(model.requests).not.toEqual([]), 10_000);
  });
  await listed("working");
});

test.each(["claude", "codex"])("%s answers a long prompt through the herdr stand-in", async (agent) => {
  const herdr = scratchHerdr();
  const { home, model } = await setUp({ XDG_CONFIG_HOME: herdr.folder, ORCR_HERDR_BIN: herdr.bin });
  const prompt = Array.from({ length: 20 }, (_, line) => `line ${line}`).join("\n");
  const { response } = await home.json("agent", "ask", "--name", "a", "-a", agent, "-p", prompt);
  expect(response.text).toBe(`mock: ${prompt}`);
  expect(model.prompts).toHaveLength(1);
  expect((await home.get("a")).terminal).toBe("herdr");
});
