// Who makes a call, and what that caller hands down to the agents that it starts.
import { PERMISSION_MODES, type PermissionMode } from "./agent.js";

export interface Caller {
  kind: "owner" | "agent" | "run" | "pool";
  /** `owner`, an agent's UUID, a run's id or `pool:<name>`. */
  id: string;
  path: string;
  /** What its relative paths start from. */
  scope: string;
  cwd?: string;
  loopDataDir?: string;
  /** The agents and runs that an agent descends from. */
  above?: Ancestor[];
  /** The owner has none, nor have the runs of the owner's loops. */
  bounds?: CallerBounds;
  /** Set for a caller that could be anyone: it says why. */
  unproven?: string;
}

export const OWNER: Caller = { kind: "owner", id: "owner", path: "", scope: "" };

/** One agent or loop run in a line of descent. */
export type Ancestor = Pick<Caller, "kind" | "id" | "path" | "cwd">;

export interface CallerBounds {
  permissions: PermissionMode;
  /** Nobody answers for it, nor for the agents that it starts. */
  unattended?: boolean;
  /** A child's folder lies within one of these. */
  folders: string[];
}

/** The caller and all above it, from the top down. The owner is in nobody's line. */
export function lineOf({ kind, id, path, cwd, above = [] }: Caller): Ancestor[] {
  return kind === "owner" ? [] : [...above, { kind, id, path, cwd }];
}

export const agentsIn = (line: Ancestor[] = []) => line.filter(({ kind }) => kind === "agent");

export const descendsFrom = ({ above = [] }: Pick<Caller, "above">, caller: Caller) =>
  above.some(({ id }) => id === caller.id);

export const isWider = (mode: PermissionMode, than: PermissionMode) =>
  PERMISSION_MODES.indexOf(mode) > PERMISSION_MODES.indexOf(than);

export const POOL_CALLER = "pool:";

/** The caller that a worker's server knows a pool as. */
export const poolCallerId = (pool: string) => POOL_CALLER + pool;
