import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A real terminal of its own, in which `script` runs in a shell with exactly `env`. */
export function openViewer(tmuxBin, env, script, { width = 80, height = 24 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "orcr-viewer-"));
  const tmux = (...args) =>
    execFileSync(tmuxBin, ["-u", "-f", "/dev/null", "-S", "tmux.sock", ...args], {
      cwd: folder,
      env,
      encoding: "utf8",
    });
  const size = ["-x", `${width}`, "-y", `${height}`];
  tmux("set", "-g", "status", "off", ";", "new-session", "-d", ...size, "/bin/sh", "-c", script);
  return {
    folder,
    tmux,
    screen: (...flags) => tmux("capture-pane", "-p", ...flags),
    press: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", text),
    paste: (text) => tmux("set-buffer", text, ";", "paste-buffer", "-p"),
    resize: (x, y) => tmux("resize-window", "-x", `${x}`, "-y", `${y}`),
    /** One of tmux's facts about the terminal, such as `alternate_on`. */
    fact: (name) => tmux("display-message", "-p", `#{${name}}`).trim(),
    close() {
      tmux("kill-server");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
