// Starts the server at login, through the user's own service manager.
import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { OrcrError } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { ensurePrivateFolder, findHome } from "../../system/home.js";
import { isForAnotherHome } from "../../system/tokens.js";
import type { Client } from "../client.js";
import { launchdAgent, type Service, systemdUnit } from "./service-units.js";

export interface Enabled {
  manager: "systemd" | "launchd";
  file: string;
  /** Why the manager did not take it up at once. It still reads the file at the next login. */
  problem: string | null;
}

export interface Disabled {
  manager: Enabled["manager"];
  file: string;
  removed: boolean;
}

interface Manager {
  name: Enabled["manager"];
  file: string;
  /** The link by which the file counts as enabled, where one is needed. */
  link?: string;
  render(service: Service): string;
  reread: string[][];
  start: string[];
}

const CLI = fileURLToPath(new URL("../../cli/bin.cjs", import.meta.url));
const MANAGER_PATIENCE_MS = 20_000;
/** All that the server itself needs. A unit is readable by others, and agents get their askers' variables anyway. */
const CARRIED = ["PATH", "LANG", "ORCR_HERDR_BIN", "ORCR_HERDR_SESSION"];

function managerFor({ env, home }: Client): Manager {
  const userHome = env.HOME || homedir();
  const isDefault = home.root === findHome({ HOME: userHome }).root;
  const name = isDefault ? "orcr" : `orcr-${hash("sha256", home.root).slice(0, 8)}`;
  if (process.platform === "darwin") {
    const label = `local.${name}`;
    const file = join(userHome, "Library", "LaunchAgents", `${label}.plist`);
    const start = ["launchctl", "bootstrap", `gui/${process.getuid?.()}`, file];
    return { name: "launchd", file, render: (service) => launchdAgent(label, service), reread: [], start };
  }
  const { XDG_CONFIG_HOME = "" } = env;
  const folder = join(isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(userHome, ".config"), "systemd", "user");
  const unit = `${name}.service`;
  return {
    name: "systemd",
    file: join(folder, unit),
    link: join(folder, "default.target.wants", unit),
    render: systemdUnit,
    reread: [["systemctl", "--user", "daemon-reload"]],
    start: ["systemctl", "--user", "start", unit],
  };
}

/** Runs the commands in order, and says why the first one that fails did. */
function tell(commands: string[][], env: Env): string | null {
  for (const [program = "", ...args] of commands) {
    const { status, stderr, error } = spawnSync(program, args, { env, encoding: "utf8", timeout: MANAGER_PATIENCE_MS });
    if (status !== 0) return `${program} ${args.join(" ")}: ${error?.message ?? stderr.trim()}`;
  }
  return null;
}

function requireOwner({ env, home }: Client): void {
  ensurePrivateFolder(home.root);
  if (env.ORCR_TOKEN && !isForAnotherHome(home, env.ORCR_TOKEN)) {
    throw new OrcrError("forbidden", "Only the owner may control the server.");
  }
}

export async function enable(client: Client): Promise<Enabled> {
  requireOwner(client);
  const { name, file, link, render, reread, start } = managerFor(client);
  const carried = CARRIED.flatMap((key) => (client.env[key] ? [[key, client.env[key]]] : []));
  const env = { ORCR_HOME: client.home.root, ...Object.fromEntries(carried) };
  mkdirSync(dirname(link ?? file), { recursive: true });
  writeFileSync(file, render({ argv: [process.execPath, CLI, "server", "start", "--foreground"], env }), {
    mode: 0o644,
  });
  if (link) {
    rmSync(link, { force: true });
    symlinkSync(file, link);
  }
  const running = await client.isRunning();
  return { manager: name, file, problem: tell(running ? reread : [...reread, start], client.env) };
}

/** A server that is running carries on. */
export function disable(client: Client): Disabled {
  requireOwner(client);
  const { name, file, link = file, reread } = managerFor(client);
  const removed = existsSync(file);
  for (const path of [link, file]) rmSync(path, { force: true });
  if (removed) tell(reread, client.env);
  return { manager: name, file, removed };
}
