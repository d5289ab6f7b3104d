import { writeFileSync } from "node:fs";
import type { PermissionMode } from "../../contract/agent.js";
import { ADVISED, adviceUnder, SIGNS_OF_REFUSAL } from "../../permissions/sandbox/advice.js";
import { shellWord } from "../../system/executable.js";
import { hookScript } from "../session/hook.js";
import { overrides } from "./config.js";

/**
 * Commands run in orcr's sandbox, which cannot start within Codex's own. A profile that allows everything turns that
 * off and, unlike `danger-full-access`, still has Codex ask about `require_escalated`, which no other hook shows.
 */
export function modeFlags(mode: PermissionMode): string[] {
  // A command with a terminal takes more input through `write_stdin`, which passes no hook.
  const noInput = overrides({ "features.unified_exec_tty": false });
  if (mode === "bypass") return ["-s", "danger-full-access", "-a", "never", ...noInput];
  const settings = overrides({
    default_permissions: "orcr",
    "permissions.orcr": { filesystem: { ":root": "write" }, network: { enabled: true } },
    // Web search runs at the model service, where no hook sees it.
    web_search: "disabled",
    approvals_reviewer: "user",
  });
  return ["-a", "on-request", ...settings, ...noInput];
}

/** Writes the hook that follows each command, and tells the model how to ask if its output shows a refusal. */
export function installAdvice(dir: string, mode: PermissionMode): void {
  const additionalContext = adviceUnder(mode);
  const reply = JSON.stringify({ hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext } });
  const signs = SIGNS_OF_REFUSAL.map((sign) => `*${shellWord(sign)}*`).join("|");
  const advise = additionalContext ? `printf '%s\\n' ${shellWord(reply)}` : "";
  writeFileSync(
    `${hookScript(dir)}.advice`,
    `case $(/bin/cat) in *${shellWord(ADVISED)}*) ;; ${signs}) ${advise};; esac\n`,
  );
}
