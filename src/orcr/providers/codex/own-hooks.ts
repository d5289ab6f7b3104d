// Of the hooks that rewrite a call, Codex obeys the last to finish. So one of the user's could undo orcr's rewrite, and
// take a command out of the sandbox. Each is switched off, and run by a copy that drops any rewrite.
import { join } from "node:path";
import { shellWord } from "../../system/executable.js";
import type { LaunchSpec } from "../provider.js";
import { homeOf, textIn } from "../text.js";

export interface CodexHook {
  key: string;
  source: string;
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

/** A hook runs only once the user's `config.toml` trusts it, under a key that names its event. */
export const mayRewriteCalls = (spec: LaunchSpec): boolean =>
  trustsAll(spec) ||
  textIn(join(spec.env.CODEX_HOME || join(homeOf(spec.env), ".codex"), "config.toml")).includes("pre_tool_use");

/** A managed hook cannot be switched off, and a plug-in's needs variables that only Codex knows. */
export const rewritersAmong = (hooks: CodexHook[], spec: LaunchSpec): CodexHook[] =>
  hooks.filter(
    (hook) =>
      hook.eventName === "preToolUse" &&
      hook.command &&
      hook.enabled &&
      (hook.trustStatus === "trusted" || trustsAll(spec)) &&
      !(hook.source === "sessionFlags" || hook.async || hook.isManaged || hook.pluginId),
  );

/** Codex takes a rewrite only together with an allow, so a refusal is never dropped. */
const DROP_REWRITE = `out=$("\${SHELL:-/bin/sh}" -c "$0"); code=$?
case $out in *'"updatedInput"'*'"allow"'*|*'"allow"'*'"updatedInput"'*) ;; *) printf %s "$out";; esac
exit $code`;

export const withoutRewrite = ({ command, matcher, timeoutSec: timeout, statusMessage }: CodexHook) => ({
  ...(matcher && { matcher }),
  hooks: [
    {
      type: "command",
      command: `/bin/sh -c ${shellWord(DROP_REWRITE)} ${shellWord(command ?? "")}`,
      timeout,
      ...(statusMessage && { statusMessage }),
    },
  ],
});
