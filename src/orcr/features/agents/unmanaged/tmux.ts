// Reads the user's tmux servers with `list-panes` and `capture-pane -p`, neither of which starts or changes one.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Env } from "../../../contract/protocol.js";
import type { UnmanagedAgent } from "../../../contract/schemas/agent.js";
import { findExecutable } from "../../../system/executable.js";
import { type ProcessRow, readProcesses } from "../../../system/process-table.js";
import { sleep } from "../../../system/timers.js";
import { launchFolderOf } from "../../../terminals/program.js";
import { unmanagedPath } from "./found.js";
import { providerOf } from "./recognize.js";

const CALL_TIMEOUT_MS = 3000;
const LOOK_EVERY_MS = 200;
const LONGEST_WATCH_MS = 5000;
// A session's name cannot hold a colon, and a folder's can hold anything, so it comes last.
const FORMAT =
  "#{pane_id} #{pane_pid} #{window_activity} #{session_name}:#{window_index}.#{pane_index} #{pane_current_path}";
const PANE = /^(%\d+) (\d+) (\d+) ([^:\n]*:\d+\.\d+) (.*)$/gm;

type Read = (...args: string[]) => Promise<string>;

function socketsOf({ TMUX, TMUX_TMPDIR }: Env): string[] {
  const folder = join(TMUX_TMPDIR || "/tmp", `tmux-${process.getuid?.()}`);
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const named = entries.filter((entry) => entry.isSocket()).map(({ name }) => join(folder, name));
  const enclosing = TMUX?.replace(/,\d+,-?\d+$/, "");
  return enclosing && !named.some((path) => basename(path) === basename(enclosing)) ? [...named, enclosing] : named;
}

/** The outermost agent program at or beneath `pid`. */
function providerUnder(pid: number, table: readonly ProcessRow[]): string | undefined {
  const family = table.filter((row) => row.pid === pid);
  for (const row of family) {
    const provider = providerOf(row.argv());
    if (provider) return provider;
    family.push(...table.filter(({ parent }) => parent === row.pid));
  }
  return undefined;
}

/** Such an agent sends orcr no signal, but it animates its screen for as long as it works. */
async function statusOf(read: Read, pane: string, lastOutput: number, stableMs: number) {
  const screen = () => read("capture-pane", "-p", "-t", pane);
  // tmux dates a window's output to the second.
  const deadline = Math.min(lastOutput + 1000, Date.now()) + Math.min(stableMs, LONGEST_WATCH_MS);
  for (const first = await screen(); Date.now() < deadline; ) {
    await sleep(LOOK_EVERY_MS);
    if ((await screen()) !== first) return "working";
  }
  return "idle";
}

export async function agentsInTmux(callerEnv: Env, stableMs: (provider: string) => number): Promise<UnmanagedAgent[]> {
  const bin = findExecutable("tmux", process.env.PATH);
  if (!bin) return [];
  const table = await readProcesses();

  async function agentsAt(socket: string): Promise<UnmanagedAgent[]> {
    const options = { env: {}, timeout: CALL_TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    // A socket may be stale, and a pane may close at any moment.
    const read: Read = (...args) =>
      promisify(execFile)(bin as string, ["-u", "-S", socket, ...args], options).then(
        ({ stdout }) => stdout,
        () => "",
      );
    // A pane is listed once for each session that shares its window.
    const panes = new Map(
      [...(await read("list-panes", "-a", "-F", FORMAT)).matchAll(PANE)].map((pane) => [pane[1], pane]),
    );
    const found = [...panes.values()].map(async ([, pane = "", pid, activity, location = "", cwd]) => {
      const agent = launchFolderOf(Number(pid)) ? undefined : providerUnder(Number(pid), table);
      if (!agent) return [];
      const status = await statusOf(read, pane, Number(activity) * 1000, stableMs(agent));
      const path = unmanagedPath("tmux", basename(socket), pane.slice(1));
      return [{ path, status, agent, cwd: cwd || null, terminal: "tmux", location, managed: false } as const];
    });
    return (await Promise.all(found)).flat();
  }

  return (await Promise.all(socketsOf(callerEnv).map(agentsAt))).flat();
}
