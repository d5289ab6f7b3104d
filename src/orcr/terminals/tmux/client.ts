import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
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

/** Random, so that no screen can show it. */
const END_OF_LOOK = randomUUID();
const READ_SCRIPT = ["source-file", "-"];

interface TmuxCall {
  stdout: Readable | null;
  /** Gives all that it printed. */
  ended: Promise<string>;
  /** Gives the client its input, unless it has had that. */
  finish(input: string): Promise<string>;
}

export class TmuxClient {
  #spare: TmuxCall | undefined;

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

  async run(args: readonly string[], cwd = this.home): Promise<string> {
    return this.#start(args, cwd).finish("");
  }

  /**
   * As `run`, but its client can also carry a `script` that is given at once in answer to the output. Keys then follow
   * the look that allowed them sooner, and by one process less.
   */
  async look(args: readonly string[]): Promise<string> {
    const call = this.#start([...args, ";", "display-message", "-p", END_OF_LOOK, ";", ...READ_SCRIPT]);
    let output = "";
    const printed = new Promise<void>((resolve) => {
      call.stdout?.on("data", (text) => {
        output += text;
        if (output.endsWith(`${END_OF_LOOK}\n`)) resolve();
      });
    });
    await Promise.race([printed, call.ended]);
    this.#spare = call;
    setImmediate(() => {
      if (this.#spare === call) this.#spare = undefined;
      // The look has succeeded, and a script reports its own failure.
      call.finish("").catch(() => {});
    });
    return output.replace(`${END_OF_LOOK}\n`, "");
  }

  /** Runs commands of any size. They are one line, so a line that is cut short submits nothing. */
  async script(commands: readonly string[], { startServer = false } = {}): Promise<void> {
    const call = startServer
      ? this.#start(["start-server", ";", ...READ_SCRIPT])
      : (this.#spare ?? this.#start(READ_SCRIPT));
    this.#spare = undefined;
    await call.finish(`${commands.join(" ; ")}\n`);
  }

  #start(args: readonly string[], cwd = this.home): TmuxCall {
    const [bin, ...rest] = this.argv(args);
    // The first call starts tmux's server, which keeps this environment for life.
    const env = { PATH: "/usr/bin:/bin", SHELL: "/bin/sh", LANG: "C.UTF-8" };
    const running = promisify(execFile)(bin, rest, { cwd, env, timeout: CALL_TIMEOUT_MS });
    const { stdin, stdout } = running.child;
    const ended = running.then(
      (result) => result.stdout,
      (error) => {
        const said = `${error.stderr}${error.stdout.split(END_OF_LOOK).at(-1)}`.trim() || error.message;
        throw new TerminalError(GONE.test(said) ? "pane_gone" : "failed", `tmux: ${said}`);
      },
    );
    // A tmux that fails early does not read its input, and reports why above.
    stdin?.on("error", () => {});
    function finish(input: string) {
      if (!stdin?.writableEnded) stdin?.end(input);
      return ended;
    }
    return { stdout, ended, finish };
  }

  async version(): Promise<string> {
    const version = (await this.run(["-V"], "/")).trim();
    const [, major, minor] = /(\d+)\.(\d+)/.exec(version) ?? [];
    if (Number(major) * 100 + Number(minor) < 302) {
      throw new TerminalError("unsupported_version", `${version} is too old: orcr needs 3.2 or later. ${INSTALL}`);
    }
    return version;
  }
}
