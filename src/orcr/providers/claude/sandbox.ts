// Claude Code starts every command through `CLAUDE_CODE_SHELL_PREFIX`. Ours puts each in the sandbox unless it carries
// a pass from the gate, so a hook of the user's that rewrites commands cannot take one out.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sandboxOfLaunch } from "../../permissions/sandbox/policy.js";
import { inSandbox } from "../../permissions/sandbox/scripts.js";
import { shellWord } from "../../system/executable.js";
import type { Environment } from "../../system/markers.js";
import { commandsFolder, sandboxingFlag } from "../placement.js";

/**
 * Hooks and MCP servers come through it too. A command is known by its end, where Claude Code notes the shell's last
 * folder in a file. The sandbox cannot write that file, so it is opened outside. A command that fails or exits notes
 * nothing, and Claude Code would take the empty file for a move out of its folders, so that is removed.
 */
function prefixScript(dir: string, own: string | undefined): string {
  const line = own ? `${shellWord(`${own} "$0"`)} "$line"` : '"$line"';
  const sandboxed = `${inSandbox(sandboxOfLaunch(dir), []).map(shellWord).join(" ")} "$shell" -c ${line}`;
  return `#!/bin/sh
line=$1
case $line in 'set -- '*${shellWord(dir)}*) eval "$line"; exit;; esac
${own ? `export CLAUDE_CODE_SHELL_PREFIX=${shellWord(own)}` : "unset CLAUDE_CODE_SHELL_PREFIX"}
case $SHELL in */bash|*/zsh) shell=$SHELL;; *) shell=$(command -v bash || echo /bin/sh);; esac
case $line in
  *'pwd -P >| '*) ;;
  *) case $AI_AGENT in *_agent) ;; *) [ -x /bin/bash ] && shell=/bin/bash; exec "$shell" -c ${line};; esac;;
esac
[ -e ${shellWord(sandboxingFlag(dir))} ] || exec "$shell" -c ${line}
case $line in *'# orcr-pass-'*)
  pass=$(printf '%s\\n' "$line" | /usr/bin/env PATH=/usr/bin:/bin sed -n 's/.*# orcr-pass-\\([0-9a-f]\\{32\\}\\)$/\\1/p;' | { read -r first; echo "$first"; })
  [ -n "$pass" ] && /bin/rm ${shellWord(commandsFolder(dir))}/"$pass" 2>/dev/null && exec "$shell" -c ${line};;
esac
case $line in *'pwd -P >| '*)
  note=\${line##*'pwd -P >| '}
  case $note in /*-cwd)
    line="\${line%"$note"}/dev/null >&8"
    ${sandboxed} 8>"$note"
    code=$?
    [ -s "$note" ] || /bin/rm -f "$note"
    exit $code;;
  esac;;
esac
exec ${sandboxed}
`;
}

/** Gives the variable that sends Claude Code's commands through the prefix. The user's own prefix runs within it. */
export function installShellPrefix(dir: string, env: Environment): Environment {
  const path = join(dir, "shell-prefix");
  writeFileSync(path, prefixScript(dir, env.CLAUDE_CODE_SHELL_PREFIX), { mode: 0o700 });
  return { CLAUDE_CODE_SHELL_PREFIX: path };
}
