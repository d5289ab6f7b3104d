import { type ChildProcess, execFile, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, vi } from "vitest";
import { ensureProgram, ensureSandbox } from "../../../scripts/programs.mjs";
import { callerWith } from "./caller.mjs";

export const ORCR = fileURLToPath(new URL("../../../dist/orcr/cli/bin.cjs", import.meta.url));
export const TMUX = ensureProgram("tmux", { conda: "tmux", apt: "tmux" });
const SANDBOX_FOLDERS = ensureSandbox();

/** Tries `check` until it stops throwing. */
export const eventually = <T>(check: () => T | Promise<T>, timeout = 45_000) =>
  vi.waitFor(check, { timeout, interval: 40 });

export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    // A process that has ended stays listed until its parent collects it.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

interface HomeOptions {
  /** Written over `defaults.agent: "mock"`. A string or bytes are written as they are. */
  config?: object | string;
  /** More variables, or a function from the scratch folders to them. */
  env?: Record<string, string> | ((folders: { base: string; cwd: string }) => Record<string, string>);
  /** The home's folder name. */
  name?: string;
  /** When to clean up. Default: when the running test ends. */
  onEnd?(cleanUp: () => Promise<void>): void;
}

export type TestHome = Awaited<ReturnType<typeof createHome>>;

/** A scratch orcr home, with an environment built from nothing, and ways to drive the built command in it. */
export async function createHome({ config = {}, env: extra, name = "home", onEnd = onTestFinished }: HomeOptions = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "orcr-test-")));
  const [root, cwd, bin] = [join(base, name), join(base, "work"), join(base, "bin")];
  for (const folder of [root, cwd, bin]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(bin, "orcr"), `#!/bin/sh\nexec "${process.execPath}" "${ORCR}" "$@"\n`, { mode: 0o755 });
  const given = (typeof extra === "function" ? extra({ base, cwd }) : extra) ?? {};
  const PATH = [bin, dirname(process.execPath), dirname(TMUX), ...SANDBOX_FOLDERS, given.PATH ?? "/usr/bin:/bin"].join(
    ":",
  );
  const env: Record<string, string> = { HOME: base, LANG: "C.UTF-8", ...given, PATH, ORCR_HOME: root };
  const caller = callerWith(env, cwd);
  const { call } = caller;
  const children = new Set<ChildProcess>();

  /** Starts the command. `output` grows as it prints. */
  function start(args: string[], options: { env?: object; input?: string | Buffer; cwd?: string } = {}) {
    const child = spawn(process.execPath, [ORCR, ...args], {
      cwd: options.cwd ?? cwd,
      env: { ...env, ...options.env },
    });
    const output = { stdout: "", stderr: "" };
    children.add(child);
    child.stdin.on("error", () => {}).end(options.input);
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    const done = new Promise<Finished>((resolve) => child.on("close", (code) => resolve({ code, ...output })));
    return { child, output, done };
  }

  const orcr = (...args: string[]) => start(args).done;

  /** The whole `--json` envelope, with the exit code. */
  async function attempt(...args: string[]) {
    const { code, stdout, stderr } = await orcr("--json", ...args);
    expect(stdout, stderr).toMatch(/^\{.*\}\n$/s);
    return { code, ...JSON.parse(stdout) };
  }

  /** The result of a command that must succeed. */
  async function json(...args: string[]) {
    const outcome = await attempt(...args);
    expect(outcome, JSON.stringify(outcome)).toMatchObject({ ok: true, code: 0 });
    return outcome.result;
  }

  const get = async (target: string) => (await call("agent.get", { target })).agent;
  const tmux = async (...args: string[]) =>
    (await promisify(execFile)(TMUX, ["-S", "tmux.sock", ...args], { cwd: root, env })).stdout;

  function configure(next: object | string) {
    const asIs = typeof next === "string" || next instanceof Uint8Array;
    const file = asIs ? next : JSON.stringify({ ...next, defaults: { agent: "mock", ...next.defaults } });
    writeFileSync(join(root, "config.json"), file);
  }

  async function killServer() {
    const { pid } = await call("server.status");
    process.kill(pid, "SIGKILL");
    await eventually(() => expect(isAlive(pid)).toBe(false));
  }

  const panes = async () => (await tmux("list-sessions", "-F", "#S").catch(() => "")).split("\n").filter(Boolean);

  configure(config);
  onEnd(async () => {
    for (const child of children) child.kill("SIGKILL");
    const running = await caller.isRunning();
    if (running || (await panes()).length > 0) {
      if (!running) configure({});
      const { loops = [], runs = [] } = await call("api.snapshot").catch(() => ({}));
      if (loops.length > 0)
        await call("loop.rm", { names: loops.map(({ name }) => name), killActive: true }).catch(() => {});
      await Promise.allSettled(runs.map(({ loop }) => call("loop.run.stop", { name: loop })));
      await call("agent.kill", { targets: ["/**"], force: true }).catch(() => {});
      await call("server.stop").catch(() => {});
    }
    await tmux("kill-server").catch(() => {});
    rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  });

  return {
    ...{ base, root, cwd, env, ...caller },
    ...{ start, orcr, attempt, json, call, get, tmux, panes, configure, killServer },
    /** Starts an agent at `path`, with a prompt if one is given. */
    run: async (path: string, prompt?: string, ...flags: string[]) =>
      (await json("agent", "run", "--path", path, ...(prompt ? ["-p", prompt] : []), ...flags)).agent,
    /** Waits for an agent to have `status`, and gives the agent. */
    until: (target: string, status: string) =>
      eventually(async () => {
        const agent = await get(target);
        expect(agent.status, JSON.stringify(agent)).toBe(status);
        return agent;
      }),
    /** Waits for the agent's turn, and gives its answer. */
    async answer(target: string): Promise<string> {
      await json("agent", "wait", target);
      return (await call("agent.lastResponse", { target })).response.text;
    },
    turns: async (target: string) => (await call("agent.logs", { target })).turns,
  };
}
