import type { Capability } from "../../core/index.js";
import type { ToolEntry } from "../tools/catalog.js";
import type { Toolbox } from "../tools/toolbox.js";
import type { MCPCaller } from "./options.js";

export const scopesOf = (capability: Capability | undefined): readonly string[] =>
  capability?.meta.adapters?.mcp?.scopes ?? [];

export const hasScopes = ({ scopes }: MCPCaller, needed: readonly string[]): boolean =>
  scopes === undefined || needed.every((scope) => scopes.includes(scope));

/** The capability whose scopes the caller lacks for this call. `approvals_resume` needs those of what it would run. */
export async function beyondScopes(toolbox: Toolbox, caller: MCPCaller, entry: ToolEntry, args: unknown) {
  if (caller.scopes === undefined) return undefined;
  const request = entry.capability ? undefined : await toolbox.ownRequest(entry.input.read(args), caller);
  const capability = request ? toolbox.runtime.registry.get(request.capabilityId) : entry.capability;
  return hasScopes(caller, scopesOf(capability)) ? undefined : capability;
}

/** A refusal for want of a scope would give a hidden tool away, so it is only for those that the caller may know of. */
export async function isKnownTo(
  { runtime }: Toolbox,
  { actor, context, correlationId }: MCPCaller,
  { id }: Capability,
) {
  return (await runtime.describe("mcp", { actor, context, correlationId, scope: { ids: [id] } })).length > 0;
}
