// What a caller hands down to the agents that it starts. Pure.
import { PERMISSION_MODES, type PermissionMode } from "../agent.js";
import type { AgentRecord } from "../fleet/record.js";
import type { Caller } from "../server/callers.js";

/** One agent or loop run in a line of descent. */
export type Ancestor = Pick<Caller, "kind" | "id" | "path" | "cwd">;

export interface Bounds {
  permissions: PermissionMode;
  /** A child's folder lies within one of these. */
  folders: string[];
}

/** The caller and all above it, from the top down. The owner is in nobody's line. */
export function lineOf({ kind, id, path, cwd, above = [] }: Caller): Ancestor[] {
  return kind === "owner" ? [] : [...above, { kind, id, path, cwd }];
}

export const agentsIn = (line: Ancestor[] = []) => line.filter(({ kind }) => kind === "agent");

export const descendsFrom = ({ above = [] }: AgentRecord, caller: Caller) => above.some(({ id }) => id === caller.id);

export const isWider = (mode: PermissionMode, than: PermissionMode) =>
  PERMISSION_MODES.indexOf(mode) > PERMISSION_MODES.indexOf(than);
