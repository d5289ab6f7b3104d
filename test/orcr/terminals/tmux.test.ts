import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withoutMarkers } from "../../../dist/orcr/system/markers.js";
import { identify, isRunning, killTree } from "../../../dist/orcr/system/processes.js";
import { endProgram, journalOf, startProgram } from "../../../dist/orcr/terminals/program.js";
import { createTmux, hasTmux } from "../../../dist/orcr/terminals/tmux/index.js";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { eventually, scratchFolder, terminalSuite } from "./suite.js";

const tmuxEnv = { PATH: join(ensureProgram("tmux", { conda: "tmux", apt: "tmux" }), "..") };

terminalSuite("tmux", (home) => createTmux({ home, env: tmuxEnv }));

test("a closed pane is lost, even if its program exits before the hang-up reaches it", async () => {
  const home = scratchFolder();
  const tmux = createTmux({ home, env: tmuxEnv });
  const deaf = ["/bin/sh", "-c", 'trap "" HUP; exec "$@"', "sh"];
  const terminal = { ...tmux, open: (spec) => tmux.open({ ...spec, argv: [...deaf, ...spec.argv] }) };
  const place = { terminal, id: "a", dir: join(home, "run") };
  onTestFinished(() => endProgram(place, 0));
  const argv = ["/bin/sh", "-c", "echo listening; read line; exit 0"];
  await startProgram(place, { title: "a", argv, cwd: home, env: {} });
  await eventually(async () => expect(await tmux.screen("a")).toContain("listening"));
  await tmux.close("a");
  await eventually(() => expect(readFileSync(journalOf(place.dir), "utf8")).toMatch(/^lost$/m));
});

test("a missing or old tmux says how to install one", async () => {
  const home = scratchFolder();
  const terminal = createTmux({ home, env: { PATH: home } });
  const hint = expect.stringContaining("apt install tmux");
  expect(hasTmux({ PATH: home })).toBe(false);
  await expect(terminal.version()).rejects.toMatchObject({ fault: "terminal_missing", message: hint });
  writeFileSync(join(home, "tmux"), "#!/bin/sh\necho tmux 3.0a\n", { mode: 0o755 });
  await expect(terminal.version()).rejects.toMatchObject({ fault: "unsupported_version", message: hint });
});

test("a process whose start time differs is never signalled", async () => {
  const child = spawn("sleep", ["60"]);
  onTestFinished(() => void child.kill());
  const id = identify(child.pid);
  await killTree({ roots: [{ ...id, started: "another" }] });
  expect(isRunning(id)).toBe(true);
  await killTree({ roots: [id] });
  expect(isRunning(id)).toBe(false);
});

test("markers of an enclosing agent go, while logins and settings stay", () => {
  const kept = { CLAUDE_CODE_OAUTH_TOKEN: "t", CLAUDE_CONFIG_DIR: "d", CODEX_HOME: "h", ORCR_HOME: "o", PATH: "p" };
  const markers = { CLAUDECODE: "1", CLAUDE_CODE_CHILD_SESSION: "1", CODEX_THREAD_ID: "1", TMUX: "1", HERDR_ENV: "1" };
  expect(withoutMarkers({ ...kept, ...markers, ORCR_TOKEN: "1" })).toEqual(kept);
});
