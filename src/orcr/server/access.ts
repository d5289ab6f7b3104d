import type { Surface } from "../../core/index.js";
import { allow, definePolicy, deny } from "../../core/index.js";
import type { Caller } from "../contract/caller.js";
import { isWider } from "../contract/caller.js";
import type { Method } from "../contract/index.js";
import { contract } from "../contract/index.js";
import type { Traits } from "../contract/method.js";
import type { AccessCheck, AccessChecks, AccessInput, CallContext } from "../contract/procedures.js";
import type { Settings } from "../system/config/settings.js";
/** Holds each call to the `access` and `poolAccess` that the contract gives its method. */
export function callerPolicy(checks: AccessChecks, settings: Settings) {
  /** Over MCP it is a model that speaks for the owner, so it gets no more than the owner's defaults. */
  const withinDefaults: AccessCheck = ({ permissions }) =>
    permissions && isWider(permissions, settings.config.defaults.permissions)
      ? deny("wider_permissions", "Over MCP, permissions are no wider than defaults.permissions in config.json.")
      : undefined;

  function checksFor(method: Method, surface: Surface, caller: Caller): AccessCheck[] {
    if (caller.kind === "owner") return surface === "mcp" ? [checks.noOwnerOptions, withinDefaults] : [];
    const { access, poolAccess }: Traits = contract[method];
    const rules = caller.kind === "pool" ? poolAccess : access;
    if (rules === "anyone") return [];
    if (caller.unproven) return [() => deny("unknown_caller", caller.unproven)];
    if (rules) return rules.map((rule) => checks[rule]);
    return [() => deny("owner_only", `Only the owner may use ${method}, and this call comes from ${caller.path}.`)];
  }

  return definePolicy<CallContext, AccessInput>("callers", ({ capability, surface, input, context, approval }) => {
    for (const check of checksFor(capability.id as Method, surface, context.caller)) {
      const objection = check(input, context, approval !== undefined);
      if (objection) return objection;
    }
    return allow();
  });
}
