import type { Reply, WaitingHook } from "./driver.js";

/** In seconds. A hook that times out gives no yes, so this only has to outlast any approval. */
export const WAIT_TIMEOUT = 14 * 24 * 60 * 60;

/** A reply in the format that Claude Code and Codex share. */
export function hookReply(hook: WaitingHook, reply: Reply): unknown {
  if (reply.say === "pass") return {};
  const reason = reply.say === "deny" ? reply.reason : undefined;
  const updatedInput = reply.say === "deny" ? undefined : reply.input;
  return {
    hookSpecificOutput:
      hook === "gate"
        ? { hookEventName: "PreToolUse", permissionDecision: reply.say, permissionDecisionReason: reason, updatedInput }
        : { hookEventName: "PermissionRequest", decision: { behavior: reply.say, message: reason } },
  };
}
