import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentBounds } from "../permissions/bounds.js";
import { placesIn } from "../permissions/sandbox/policy.js";
import { realPath } from "../system/files.js";
import type { LaunchSpec } from "./provider.js";

export const boundsOf = (spec: LaunchSpec): AgentBounds => ({
  mode: spec.permissions,
  cwd: realPath(spec.cwd),
  folders: [spec.cwd, spec.dataDir].map((folder) => realPath(folder)),
  home: spec.env.ORCR_HOME && realPath(spec.env.ORCR_HOME),
  places: placesIn(spec.env),
  mcpServers: Object.keys(spec.mcpServers ?? {}),
  unattended: spec.unattended,
  ownsWorktree: spec.ownsWorktree,
  sandbox: spec.sandbox,
  noSandbox: spec.noSandbox,
});

/** Leaves word in the launch's folder of whether deny rules apply, for the times when no server listens. */
export function markGuarded(dir: string, guarded: boolean): void {
  if (guarded) writeFileSync(join(dir, "guarded"), "");
  else rmSync(join(dir, "guarded"), { force: true });
}

export const isGuarded = (dir: string): boolean => existsSync(join(dir, "guarded"));
