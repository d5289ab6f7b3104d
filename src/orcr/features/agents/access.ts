// What agents, loop runs and pools may do to agents.

import { resolve } from "node:path";
import { deny } from "../../../core/index.js";
import { agentsIn, descendsFrom, isWider, lineOf } from "../../contract/caller.js";
import { OrcrError } from "../../contract/errors.js";
import type { AccessCheck, AccessInput, CallContext } from "../../contract/procedures.js";
import { isEditable } from "../../permissions/bounds.js";
import { settingsBelow } from "../../permissions/sandbox/never-written.js";
import { realPath } from "../../system/files.js";
import type { Agents } from "./agents.js";
import { tooManyChildren } from "./children.js";
import type { AgentRecord } from "./record.js";
import { resolveTarget, resolveTargets } from "./targets.js";

const OWNER_OPTIONS = { raw: "--raw", trust: "--trust", args: "provider arguments" } as const;

export function agentAccess(agents: Agents) {
  const { home, roster, settings } = agents;

  const noOwnerOptions: AccessCheck = ({ raw, trust, args }) => {
    const option = raw ? "raw" : trust ? "trust" : args?.length ? "args" : undefined;
    return option && deny("owner_only", `Only the owner may use ${OWNER_OPTIONS[option]}.`);
  };

  function targetsOf({ target, targets = [] }: AccessInput, { caller }: CallContext): AgentRecord[] {
    try {
      if (target !== undefined) return [resolveTarget(roster, target, caller.scope)];
      return resolveTargets(roster, targets, caller.scope);
    } catch (error) {
      // The handler meets the same error, and reports it.
      if (error instanceof OrcrError) return [];
      throw error;
    }
  }

  const descendants: AccessCheck = (input, context) => {
    const { caller } = context;
    const other = targetsOf(input, context).find((record) => !descendsFrom(record, caller));
    return (
      other &&
      deny("not_descendant", `${caller.path} may act only on agents that it started, and not on ${other.path}.`)
    );
  };

  const withinFolders: AccessCheck = ({ cwd }, { caller }) => {
    const folders = caller.bounds?.folders;
    const folder = realPath(resolve(caller.cwd ?? "/", cwd ?? "."));
    if (!folders) return undefined;
    // A command can write settings in a new subfolder, and the new agent's program would run them outside the sandbox.
    const isPlanted = caller.bounds?.permissions === "ask" && settingsBelow(folders, folder);
    if (!isPlanted && isEditable(folder, { folders, home: realPath(home.root) })) return undefined;
    return deny(
      "outside_folder",
      `The folder must lie within ${folders.join(" or ")}, and hold no settings of git or an agent.`,
    );
  };

  const withinMode: AccessCheck = ({ permissions, worktree }, { caller }) => {
    const most = caller.bounds?.permissions;
    if (most === "read-only" && worktree)
      return deny("wider_permissions", "A read-only caller cannot make a worktree.");
    if (!most || !permissions || !isWider(permissions, most)) return undefined;
    return deny(
      "wider_permissions",
      `${caller.path} has the permissions "${most}", so its agents cannot have "${permissions}".`,
    );
  };

  const withinLimits: AccessCheck = (_input, { caller, requestKey }) => {
    const { max_depth } = settings.config.limits;
    if (agentsIn(lineOf(caller)).length >= max_depth) {
      return deny("max_depth", `Agents go at most ${max_depth} levels deep (limits.max_depth). Do the work yourself.`);
    }
    const isRepeat = requestKey && roster.table.byRequest(requestKey);
    const message = isRepeat ? undefined : tooManyChildren(agents, caller);
    return message === undefined ? undefined : deny("max_children", message);
  };

  return { noOwnerOptions, descendants, withinFolders, withinMode, withinLimits };
}
