import { readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { PermissionMode } from "../contract/agent.js";
import type { Env } from "../contract/protocol.js";
import { isWithin } from "../system/files.js";
import { isCopilotSettings, isSettingsName } from "./sandbox/never-written.js";

/** An agent's mode, with all that the mode's meaning depends on. Paths are real ones. */
export interface AgentBounds {
  mode: PermissionMode;
  cwd: string;
  folders: string[];
  /** orcr's own home. */
  home?: string | undefined;
  /** The agent's variables that say where the user's secrets and settings are. */
  places?: Env | undefined;
  /** The MCP servers that govern themselves. */
  mcpServers: string[];
  /** Nobody will answer, so what would be asked is refused. */
  unattended?: boolean | undefined;
  /** It works in a worktree that was made for it, where only its own work can be lost. */
  ownsWorktree?: boolean | undefined;
  /** Set if its commands run in a proved sandbox. `write` starts with `TMPDIR`. The rest are its rules. */
  sandbox?: { write: string[]; hide: string[]; logins?: string[] } | undefined;
  /** Where there is no sandbox: how to get one. */
  noSandbox?: string | undefined;
}

export const saveBounds = (dir: string, bounds: AgentBounds): void =>
  writeFileSync(join(dir, "bounds.json"), JSON.stringify(bounds), { mode: 0o600 });

export const loadBounds = (dir: string): AgentBounds => JSON.parse(readFileSync(join(dir, "bounds.json"), "utf8"));

type Area = Pick<AgentBounds, "folders" | "home" | "sandbox">;

/** The folders that hold a path. One that happens to contain orcr's home gives no right to what is in there. */
const holders = (path: string, folders: string[], home: string | undefined) =>
  folders.filter((folder) => isWithin(folder, path) && !(home && isWithin(home, path) && isWithin(folder, home)));

export const isInFolders = (path: string, { folders, home }: Area) => holders(path, folders, home).length > 0;

/** Whether a change there would alter what later runs outside the sandbox by itself. */
export function isNeverWritten(path: string, area: Area): boolean {
  const [folder] = holders(path, [...area.folders, ...(area.sandbox?.write ?? [])], area.home).sort(
    (a, b) => b.length - a.length,
  );
  if (!folder && area.home && isWithin(area.home, path)) return true;
  const inner = relative(folder ?? sep, path);
  return (
    isCopilotSettings(inner) || inner.split(sep).some((name) => isSettingsName(name) || name.toLowerCase() === ".git")
  );
}

export const isEditable = (path: string, area: Area): boolean =>
  holders(path, [...area.folders, ...(area.sandbox?.write ?? [])], area.home).length > 0 && !isNeverWritten(path, area);
