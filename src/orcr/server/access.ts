// What agents and loop runs may call. A method that is not listed here is the owner's alone.

import { resolve } from "node:path";
import { allow, definePolicy, deny, type PolicyDecision, requireApproval, type Surface } from "../../core/index.js";
import type { RunInput } from "../api/agent-run.js";
import { type Context, findTarget } from "../api/base.js";
import { agentsIn, descendsFrom, isWider, lineOf } from "../contract/caller.js";
import { OrcrError } from "../contract/errors.js";
import { tooManyChildren } from "../features/agents/children.js";
import type { AgentRecord } from "../features/agents/record.js";
import { resolveTargets } from "../features/agents/targets.js";
import { checkLoop, type LoopRequest } from "../features/loops/check.js";
import type { LoopRecord } from "../features/loops/record.js";
import { isEditable } from "../providers/permissions/modes.js";
import { realPath } from "../system/files.js";

/** The fields that decide a right, whichever method has them. */
type Input = Partial<RunInput> & { target?: string; targets?: string[]; names?: string[] };
/** Says nothing if it has no objection. */
type Check = (input: Input, context: Context, isApproved: boolean) => PolicyDecision | undefined;

const OWNER_OPTIONS = { raw: "--raw", trust: "--trust", args: "provider arguments" } as const;

const noOwnerOptions: Check = ({ raw, trust, args }) => {
  const option = raw ? "raw" : trust ? "trust" : args?.length ? "args" : undefined;
  return option && deny("owner_only", `Only the owner may use ${OWNER_OPTIONS[option]}.`);
};

function targetsOf({ target, targets = [] }: Input, context: Context): AgentRecord[] {
  try {
    if (target !== undefined) return [findTarget(context, target)];
    return resolveTargets(context.server.fleet.roster, targets, context.caller.scope);
  } catch (error) {
    // The handler meets the same error, and reports it.
    if (error instanceof OrcrError) return [];
    throw error;
  }
}

const descendantsOnly: Check = (input, context) => {
  const { caller } = context;
  const other = targetsOf(input, context).find((record) => !descendsFrom(record, caller));
  return (
    other && deny("not_descendant", `${caller.path} may act only on agents that it started, and not on ${other.path}.`)
  );
};

const withinFolders: Check = ({ cwd }, { caller, server }) => {
  const folders = caller.bounds?.folders;
  const folder = realPath(resolve(caller.cwd ?? "/", cwd ?? "."));
  if (!folders || isEditable(folder, { folders, home: realPath(server.home.root) })) return undefined;
  return deny(
    "outside_folder",
    `The folder must lie within ${folders.join(" or ")}, and hold no settings of git or an agent.`,
  );
};

const noWidening: Check = ({ permissions, worktree }, { caller }) => {
  const most = caller.bounds?.permissions;
  if (most === "read-only" && worktree) return deny("wider_permissions", "A read-only caller cannot make a worktree.");
  if (!most || !permissions || !isWider(permissions, most)) return undefined;
  return deny(
    "wider_permissions",
    `${caller.path} has the permissions "${most}", so its agents cannot have "${permissions}".`,
  );
};

const withinLimits: Check = (_input, { caller, server, requestKey }) => {
  const { max_depth } = server.settings.config.limits;
  if (agentsIn(lineOf(caller)).length >= max_depth) {
    return deny("max_depth", `Agents go at most ${max_depth} levels deep (limits.max_depth). Do the work yourself.`);
  }
  const isRepeat = requestKey && server.fleet.roster.table.byRequest(requestKey);
  const message = isRepeat ? undefined : tooManyChildren(server.fleet, caller);
  return message === undefined ? undefined : deny("max_children", message);
};

/** The owner is not asked about a loop that could not be made: the caller hears what is wrong with it. */
const ownerApproves: Check = (input, context, isApproved) => {
  if (!isApproved) checkLoop(input as LoopRequest, context, Date.now());
  return requireApproval({
    reason: `${context.caller.path} wants a command to run on a schedule, outside any sandbox.`,
    expiresInMs: context.server.settings.ms("approval_ttl"),
  });
};

/** A loop may be held, ended and read by whoever made it, and from within its own runs. */
const ownLoopsOnly: Check = ({ name = "", names = [name] }, { caller, server }) => {
  const { book } = server.loops;
  const inside = lineOf(caller).flatMap(({ kind, id }) => (kind === "run" ? (book.run(id)?.loop ?? []) : []));
  const isOwn = ({ uuid, creator }: LoopRecord) =>
    inside.includes(uuid) || (creator && lineOf(creator).some(({ id }) => id === caller.id));
  const other = names.map((text) => book.find(text.replace(/^\//, ""))).find((loop) => loop && !isOwn(loop));
  return other && deny("not_descendant", `${caller.path} did not make the loop ${other.name}.`);
};

/** They show what `agent ls` shows, and change nothing. */
const LISTINGS = new Set([
  "agent.ls",
  "agent.get",
  "agent.wait",
  "api.schema",
  "api.snapshot",
  "events.watch",
  "loop.ls",
  "pool.ls",
  "server.status",
]);

const CHECKS: Record<string, Check[]> = {
  "agent.run": [noOwnerOptions, noWidening, withinFolders, withinLimits],
  "agent.resume": [descendantsOnly, withinLimits],
  "agent.send": [noOwnerOptions, descendantsOnly],
  "agent.interrupt": [descendantsOnly],
  "agent.kill": [descendantsOnly],
  "agent.logs": [descendantsOnly],
  "agent.lastResponse": [descendantsOnly],
  "agent.screen": [descendantsOnly],
  "loop.create": [withinFolders, ownerApproves],
  "loop.pause": [ownLoopsOnly],
  "loop.rm": [ownLoopsOnly],
  "loop.logs": [ownLoopsOnly],
  "loop.follow": [ownLoopsOnly],
  "loop.run.ls": [ownLoopsOnly],
  "loop.run.stop": [ownLoopsOnly],
};

/** What reaches this machine through a pool concerns that pool's agents alone. `seesApproval` narrows the approvals. */
const POOL_CHECKS: Record<string, Check[]> = {
  ...Object.fromEntries(Object.entries(CHECKS).filter(([method]) => method.startsWith("agent."))),
  "agent.get": [descendantsOnly],
  "agent.wait": [descendantsOnly],
  "approval.ls": [],
  "approval.show": [],
  "approval.approve": [],
  "approval.deny": [],
  "events.watch": [],
  "pool.state": [],
};

/** Over MCP it is a model that speaks for the owner, so it gets no more than the owner's defaults. */
const withinDefaults: Check = ({ permissions }, { server }) =>
  permissions && isWider(permissions, server.settings.config.defaults.permissions)
    ? deny("wider_permissions", "Over MCP, permissions are no wider than defaults.permissions in config.json.")
    : undefined;

function checksFor(method: string, surface: Surface, { caller }: Context): Check[] {
  if (caller.kind === "owner") return surface === "mcp" ? [noOwnerOptions, withinDefaults] : [];
  if (caller.kind !== "pool" && LISTINGS.has(method)) return [];
  if (caller.unproven) return [() => deny("unknown_caller", caller.unproven)];
  return (
    (caller.kind === "pool" ? POOL_CHECKS : CHECKS)[method] ?? [
      () => deny("owner_only", `Only the owner may use ${method}, and this call comes from ${caller.path}.`),
    ]
  );
}

export const callerPolicy = definePolicy<Context, Input>(
  "callers",
  ({ capability, surface, input, context, approval }) => {
    // Only the server itself reaches this surface, with agents' tool calls.
    if (surface === "workflow") return allow();
    for (const check of checksFor(capability.id, surface, context)) {
      const objection = check(input, context, approval !== undefined);
      if (objection) return objection;
    }
    return allow();
  },
);
