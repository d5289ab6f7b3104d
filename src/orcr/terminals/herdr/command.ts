import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { findExecutable } from "../../system/executable.js";
import { expandHome } from "../../system/home.js";
import { TerminalError } from "../terminal.js";

const COMMAND_TIMEOUT_MS = 15_000;
const PASSED_ON = /^(HOME|PATH|USER|LOGNAME|TMPDIR|XDG_\w+_(HOME|DIR))$/;

export interface SessionRow {
  name: string;
  default: boolean;
  running: boolean;
  socket_path: string;
  session_dir: string;
}

/** The `herdr` program. */
export class HerdrCommand {
  readonly bin: string;
  /** Enough for herdr to find its own files. Every pane inherits it from the server, so it holds no secret. */
  readonly env: Env;

  /** `named` is `herdr.bin`, and empty means the PATH. */
  constructor(named: string, env: Env) {
    const bin = findExecutable(expandHome(named || "herdr", env), env.PATH);
    if (!bin) {
      const message = named
        ? `herdr.bin or ORCR_HERDR_BIN names ${named}, which is not a program that can be run.`
        : "herdr is not on the PATH. orcr needs tmux (`brew install tmux`, `sudo apt install tmux`), or herdr 0.8.2 or " +
          'later. With tmux, leave the herdr settings out or set "terminal" to "tmux".';
      throw new TerminalError("terminal_missing", message);
    }
    this.bin = bin;
    const passed = Object.entries(env).filter(([name]) => PASSED_ON.test(name));
    this.env = { ...Object.fromEntries(passed), SHELL: "/bin/sh", LANG: "C.UTF-8" };
  }

  async version(): Promise<string> {
    const version = await this.#run(["--version"], (output) => output.trim());
    // Older ones cannot be told the size of a pane that nobody is looking at.
    if (!/(?<![\d.])0\.([0-7]\.\d|8\.[01]\b)/.test(version)) return version;
    throw new TerminalError("unsupported_version", `${version} is too old: orcr needs 0.8.2 or later.`);
  }

  /** Every session, stopped ones too. The first is the user's default one. */
  sessions(): Promise<[SessionRow, ...SessionRow[]]> {
    return this.#run(["session", "list", "--json"], (output) => JSON.parse(output).sessions);
  }

  async #run<T>(args: string[], read: (output: string) => T): Promise<T> {
    try {
      return read((await promisify(execFile)(this.bin, args, { env: this.env, timeout: COMMAND_TIMEOUT_MS })).stdout);
    } catch (error) {
      throw new TerminalError("herdr_unreachable", `\`${this.bin} ${args.join(" ")}\`: ${messageOf(error).trim()}`);
    }
  }
}
