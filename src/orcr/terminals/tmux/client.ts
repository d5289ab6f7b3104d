import { execFile } from "node:child_process";
import { join } from "node:path";
import { findExecutable } from "../../system/executable.js";
import { TerminalError } from "../terminal.js";

const SOCKET = "tmux.sock";
const MAX_SOCKET_BYTES = 100;
const CALL_TIMEOUT_MS = 30_000;
const GONE = /can't find|no current target|no server running|error connecting|server exited|lost server|no sessions/;

const INSTALL = "Install it with `brew install tmux` on macOS, or `sudo apt install tmux` on Debian and Ubuntu.";

/** `text` as one argument in tmux's own command language. */
export const tmuxWord = (text: string): string =>
  `"${text.replace(/[^ -\u{10ffff}]|["$\\~\x7f]/gu, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;

export class TmuxClient {
  constructor(
    private readonly home: string,
    private readonly path: string | undefined,
  ) {}

  /** To be run in the home: a socket whose full path is too long is named from there. */
  argv(args: readonly string[]): [string, ...string[]] {
    const bin = findExecutable("tmux", this.path);
    if (!bin) throw new TerminalError("terminal_missing", `tmux is not on the PATH. ${INSTALL}`);
    const full = join(this.home, SOCKET);
    return [bin, "-u", "-f", "/dev/null", "-S", Buffer.byteLength(full) > MAX_SOCKET_BYTES ? SOCKET : full, ...args];
  }

  run(args: readonly string[], input = "", cwd = this.home): Promise<string> {
    const [bin, ...rest] = this.argv(args);
    // The first call starts tmux's server, which keeps this environment for life.
    const env = { PATH: "/usr/bin:/bin", SHELL: "/bin/sh", LANG: "C.UTF-8" };
    return new Promise((resolve, reject) => {
      const child = execFile(bin, rest, { cwd, env, timeout: CALL_TIMEOUT_MS }, (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        const said = `${stderr}${stdout}`.trim() || error.message;
        reject(new TerminalError(GONE.test(said) ? "pane_gone" : "failed", `tmux: ${said}`));
      });
      // A tmux that fails early does not read its input, and reports why above.
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  /** Runs commands of any size. They are one line, so a line that is cut short submits nothing. */
  async script(commands: readonly string[], { startServer = false } = {}): Promise<void> {
    await this.run([...(startServer ? ["start-server", ";"] : []), "source-file", "-"], `${commands.join(" ; ")}\n`);
  }

  async version(): Promise<string> {
    const version = (await this.run(["-V"], "", "/")).trim();
    const [, major, minor] = /(\d+)\.(\d+)/.exec(version) ?? [];
    if (Number(major) * 100 + Number(minor) < 302) {
      throw new TerminalError("unsupported_version", `${version} is too old: orcr needs 3.2 or later. ${INSTALL}`);
    }
    return version;
  }
}
