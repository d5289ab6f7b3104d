import { existsSync, lstatSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import type { Driver } from "../driver.js";
import type { LaunchSpec, ModeVerdict, PermissionMode, ToolCall } from "../provider.js";
import { pathsReadBy } from "./reading-commands.js";

/** What an agent may do without asking. */
export interface Bounds {
  mode: PermissionMode;
  cwd: string;
  folders: string[];
  mcpServers: string[];
}

/** Editing these would change what later runs without asking. */
const PROTECTED = /^(\.(git|claude|codex|agents|opencode|pi|orcr|mcp\.json|claude\.json|gitconfig)|opencode\.jsonc?)$/i;

/** Where a path leads once links are followed, whether or not it exists. A link to nowhere leads to no folder. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  const parent = realPath(dirname(path));
  const real = join(parent, basename(path));
  return existsSync(join(parent, "./")) && lstatSync(real, { throwIfNoEntry: false }) ? sep : real;
}

export function saveBounds(dir: string, spec: LaunchSpec): void {
  const bounds: Bounds = {
    mode: spec.permissions,
    cwd: spec.cwd,
    folders: [spec.cwd, spec.dataDir].map(realPath),
    mcpServers: Object.keys(spec.mcpServers ?? {}),
  };
  writeFileSync(join(dir, "bounds.json"), JSON.stringify(bounds), { mode: 0o600 });
}

export const loadBounds = (dir: string): Bounds => JSON.parse(readFileSync(join(dir, "bounds.json"), "utf8"));

function allWithin(paths: readonly string[] | undefined, { folders }: Bounds, barred?: RegExp): boolean {
  const within = (path: string) =>
    folders.some((folder) => {
      if (path !== folder && !path.startsWith(join(folder, sep))) return false;
      return !path
        .slice(folder.length)
        .split(sep)
        .some((name) => barred?.test(name));
    });
  return paths !== undefined && paths.length > 0 && paths.map(realPath).every(within);
}

/** The one meaning of the three modes, for every provider. */
export function modeVerdict(call: ToolCall, bounds: Bounds, driver: Pick<Driver, "governs">): ModeVerdict {
  if (bounds.mode === "bypass") return "allow";
  const risky = bounds.mode === "read-only" ? "deny" : "ask";
  switch (call.kind) {
    case "read":
      if (allWithin(call.paths, bounds)) return "allow";
      return driver.governs(call) ? "provider" : "ask";
    case "edit":
      return bounds.mode === "ask" && allWithin(call.paths, bounds, PROTECTED) ? "allow" : risky;
    case "shell":
      if (driver.governs(call)) return "provider";
      return allWithin(pathsReadBy(call.command ?? "", bounds.cwd), bounds) ? "allow" : risky;
    case "mcp":
      return bounds.mcpServers.some((server) => call.tool.startsWith(`mcp__${server}__`)) ? "allow" : risky;
    case "fetch":
      return risky;
    case "other":
      return driver.governs(call) ? "provider" : risky;
  }
}
