import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { providerOf } from "../../dist/orcr/features/agents/unmanaged/recognize.js";
import { scratchHerdr } from "./herdr/support.js";
import { createHome, eventually, TMUX } from "./support/home.js";

const scratchTmux = ({ base }) => ({ TMUX_TMPDIR: base });

test("agents in the user's tmux are listed with their status, and tmux is left as it was", async () => {
  const home = await createHome({ env: scratchTmux });
  const { base, cwd, env } = home;
  expect((await home.json("agent", "ls", "--unmanaged")).agents).toEqual([]);
  expect(readdirSync(base).filter((name) => name.startsWith("tmux"))).toEqual([]);

  const programs = join(base, "programs");
  mkdirSync(programs);
  const busy = "setInterval(() => console.log(Date.now()), 50)";
  for (const [name, source] of Object.entries({ claude: busy, codex: "process.stdin.resume()" })) {
    writeFileSync(join(programs, name), `#!${process.execPath}\n${source}`, { mode: 0o755 });
  }
  const tmux = (...args) => execFileSync(TMUX, ["-f", "/dev/null", ...args], { cwd, env, encoding: "utf8" });
  tmux("new-session", "-d", "-s", "my work", `${programs}/claude; true`);
  onTestFinished(() => void tmux("kill-server"));
  tmux("split-window", "-d", `${programs}/codex`);
  tmux("new-window", "-d", "tail -f /dev/null claude");
  await home.run("managed");
  const state = () =>
    tmux("list-panes", "-aF", "#{pane_id} #{pane_pid} #{pane_active} #{window_layout}", ";", "list-buffers");
  const before = state();

  const shared = { cwd, terminal: "tmux", managed: false };
  await eventually(async () =>
    expect((await home.json("agent", "ls", "--unmanaged")).agents).toEqual([
      { ...shared, path: "unmanaged/tmux/default/0", location: "my work:0.0", agent: "claude", status: "working" },
      { ...shared, path: "unmanaged/tmux/default/1", location: "my work:0.1", agent: "codex", status: "idle" },
    ]),
  );
  const { stdout } = await home.orcr("agent", "ls", "--unmanaged", "-a", "codex");
  expect(stdout).toMatch(/^PATH.*\nunmanaged\/tmux\/default\/1 +idle +codex +my work:0.1 .*\n$/);
  expect((await home.json("agent", "ls")).agents.map(({ path }) => path)).toEqual(["managed"]);
  expect((await home.attempt("agent", "kill", "unmanaged/tmux/default/0")).ok).toBe(false);
  expect((await home.attempt("agent", "send", "unmanaged/tmux/default/1", "hello")).ok).toBe(false);
  expect(state()).toBe(before);
});

test("agents in the user's herdr sessions are listed, by reading alone, and orcr's own are not", async () => {
  const herdr = scratchHerdr();
  const env = (folders) => ({ ...scratchTmux(folders), XDG_CONFIG_HOME: herdr.folder, ORCR_HERDR_BIN: herdr.bin });
  const home = await createHome({ env });
  await home.run("managed");
  await home.until("managed", "idle");
  await herdr.start("default");
  await herdr.call("default", "workspace.create", { cwd: home.cwd });
  for (const session of ["default", "orcr"]) {
    const [{ pane_id }] = (await herdr.call(session, "pane.list")).panes;
    await herdr.call(session, "pane.report_agent", { pane_id, source: "test", agent: "codex", state: "blocked" });
  }
  const earlier = herdr.messages("default").length;

  expect((await home.json("agent", "ls", "--unmanaged")).agents).toMatchObject([
    {
      path: expect.stringMatching(/^unmanaged\/herdr\/default\/\w+$/),
      agent: "codex",
      status: "blocked",
      cwd: home.cwd,
    },
  ]);
  expect(
    herdr
      .messages("default")
      .slice(earlier)
      .map(({ request }) => request.method),
  ).toEqual(["ping", "agent.list"]);
});

test.each([
  ["claude --resume", "claude"],
  ["node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js", "claude"],
  ["/usr/bin/node --no-warnings /usr/local/bin/codex", "codex"],
  ["/opt/lib/node_modules/opencode-ai/bin/.opencode", "opencode"],
  ["pi", "pi"],
  ["vim claude", undefined],
  ["node server.js codex", undefined],
  ["sh -c claude", undefined],
  ["pip install", undefined],
])("%s is %s", (line, provider) => expect(providerOf(line.split(" "))).toBe(provider));
