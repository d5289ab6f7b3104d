import type { Caller } from "../../contract/caller.js";
import { isWider, lineOf } from "../../contract/caller.js";
import { OrcrError } from "../../contract/errors.js";
import type { Agents } from "./agents.js";
import type { AgentExtension } from "./extension.js";

/** Why the caller may start no more agents, if that is so. */
export function tooManyChildren({ roster, settings }: Agents, caller: Caller): string | undefined {
  const { max_children } = settings.config.limits;
  // A pool is held to the caps alone.
  if (caller.kind === "owner" || caller.kind === "pool" || roster.activeChildren(caller.id) < max_children)
    return undefined;
  return `${caller.path} may have at most ${max_children} active agents (limits.max_children). Kill one, or let one end.`;
}

/** Gives each new agent its line of descent, and a default mode no wider than its parent's. */
export const descent = (agents: Agents): AgentExtension => ({
  admit(draft, _input, { caller }) {
    if (caller.kind === "owner") return;
    // Requests that arrive together all pass the policy before the first is stored.
    const refusal = tooManyChildren(agents, caller);
    if (refusal) throw new OrcrError("forbidden", refusal, { reason: "max_children" });
    const most = caller.bounds?.permissions;
    if (most && isWider(draft.permissions, most)) draft.permissions = most;
    draft.above = lineOf(caller);
  },
});
