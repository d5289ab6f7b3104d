import { readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { PermissionMode } from "../../contract/agent.js";
import type { ToolCall } from "../../contract/tool-call.js";
import { isWithin, realPath } from "../../system/files.js";
import type { Driver } from "../driver.js";
import type { LaunchSpec, ModeVerdict } from "../provider.js";
import { pathsReadBy } from "./reading-commands.js";

/** What an agent may do without asking. */
export interface Bounds {
  mode: PermissionMode;
  cwd: string;
  folders: string[];
  /** orcr's own home. */
  home?: string;
  mcpServers: string[];
}

/** Editing these would change what later runs without asking. */
const PROTECTED =
  /^(\.(git|gitconfig|githooks|husky|claude|claude\.json|mcp\.json|codex|agents|opencode|pi|orcr)|opencode\.jsonc?)$/i;

export function saveBounds(dir: string, spec: LaunchSpec): void {
  const bounds: Bounds = {
    mode: spec.permissions,
    cwd: spec.cwd,
    folders: [spec.cwd, spec.dataDir].map((folder) => realPath(folder)),
    home: spec.env.ORCR_HOME && realPath(spec.env.ORCR_HOME),
    mcpServers: Object.keys(spec.mcpServers ?? {}),
  };
  writeFileSync(join(dir, "bounds.json"), JSON.stringify(bounds), { mode: 0o600 });
}

export const loadBounds = (dir: string): Bounds => JSON.parse(readFileSync(join(dir, "bounds.json"), "utf8"));

type Area = Pick<Bounds, "folders" | "home">;

/** The folders that hold a real path. One that happens to contain orcr's home gives no right to what is in there. */
const holders = (path: string, { folders, home }: Area) =>
  folders.filter((folder) => isWithin(folder, path) && !(home && isWithin(home, path) && isWithin(folder, home)));

const isReadable = (path: string, area: Area) => holders(path, area).length > 0;

export const isEditable = (path: string, area: Area): boolean =>
  holders(path, area).some(
    (folder) =>
      !relative(folder, path)
        .split(sep)
        .some((name) => PROTECTED.test(name)),
  );

const allWithin = (paths: readonly string[] | undefined, area: Area, test = isReadable) =>
  paths !== undefined && paths.length > 0 && paths.every((path) => test(realPath(path), area));

/** The one meaning of the three modes, for every provider. */
export function modeVerdict(call: ToolCall, bounds: Bounds, driver: Pick<Driver, "governs">): ModeVerdict {
  if (bounds.mode === "bypass") return "allow";
  const risky = bounds.mode === "read-only" ? "deny" : "ask";
  switch (call.kind) {
    case "read":
      if (allWithin(call.paths, bounds)) return "allow";
      return driver.governs(call) ? "provider" : "ask";
    case "edit":
      return bounds.mode === "ask" && allWithin(call.paths, bounds, isEditable) ? "allow" : risky;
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
