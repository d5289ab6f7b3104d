// Of the hooks that rewrite a call, Codex obeys the last to finish. So one of the user's could undo orcr's rewrite, and
// take a command out of the sandbox. Each is switched off, and run by a copy that drops any rewrite.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../system/executable.js";
import type { LaunchSpec } from "../provider.js";
import { codexHome, settingsMention } from "./own-settings.js";

export interface CodexHook {
  key: string;
  source: string;
  sourcePath: string;
  currentHash: string;
  eventName: string;
  command?: string | null;
  matcher: string | null;
  timeoutSec: number;
  statusMessage: string | null;
  async: boolean;
  enabled: boolean;
  isManaged: boolean;
  pluginId: string | null;
  trustStatus: string;
}

const trustsAll = ({ args = [] }: LaunchSpec) => args.includes("--dangerously-bypass-hook-trust");

/** Whether there may be a hook to list. Listing starts Codex once more, which most launches can be spared. */
export const mayRewriteCalls = (spec: LaunchSpec): boolean =>
  existsSync(join(codexHome(spec), "plugins/cache")) || settingsMention(spec, /pre_?tool_?use/i);

/** A managed hook cannot be switched off. */
export const rewritersAmong = (hooks: CodexHook[]): CodexHook[] =>
  hooks.filter(
    (hook) =>
      hook.eventName === "preToolUse" &&
      hook.command &&
      hook.enabled &&
      !(hook.source === "sessionFlags" || hook.async || hook.isManaged),
  );

/** The variables that Codex gives a plug-in's hook. A plug-in lies in `plugins/cache/MARKETPLACE/NAME/VERSION`. */
function pluginVariables({ pluginId, sourcePath }: CodexHook): string[] {
  const [root, plugins, marketplace, name] = /^(.*\/plugins)\/cache\/([^/]+)\/([^/]+)\/[^/]+/.exec(sourcePath) ?? [];
  if (!pluginId || !root) return [];
  const own = [`PLUGIN_ROOT=${root}`, `PLUGIN_DATA=${plugins}/data/${name}-${marketplace}`];
  return own.flatMap((variable) => [variable, `CLAUDE_${variable}`]);
}

/** Codex takes a rewrite only together with an allow, so a refusal is never dropped. */
const DROP_REWRITE = `out=$("\${SHELL:-/bin/sh}" -c "$0"); code=$?
case $out in *'"updatedInput"'*'"allow"'*|*'"allow"'*'"updatedInput"'*) ;; *) printf %s "$out";; esac
exit $code`;

/** The user can trust a hook while the agent runs. Codex then writes its hash under its key, and a plug-in's second. */
function onceTrusted({ key, currentHash }: CodexHook, spec: LaunchSpec): string {
  const entry = `grep -sF -A3 -e ${shellWord(key)} ${shellWord(join(codexHome(spec), "config.toml"))}`;
  return currentHash
    .split("/")
    .map((hash) => `${entry} | grep -qF ${shellWord(hash)} || exit 0\n`)
    .join("");
}

export function withoutRewrite(hook: CodexHook, spec: LaunchSpec) {
  const { command, matcher, timeoutSec: timeout, statusMessage } = hook;
  const script = `${hook.trustStatus === "trusted" || trustsAll(spec) ? "" : onceTrusted(hook, spec)}${DROP_REWRITE}`;
  const words = ["/usr/bin/env", ...pluginVariables(hook), "/bin/sh", "-c", script, command ?? ""];
  return {
    ...(matcher && { matcher }),
    hooks: [
      { type: "command", command: words.map(shellWord).join(" "), timeout, ...(statusMessage && { statusMessage }) },
    ],
  };
}
