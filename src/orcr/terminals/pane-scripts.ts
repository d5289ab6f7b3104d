import { shellWord } from "../system/executable.js";
import type { Environment } from "../system/markers.js";

/**
 * The pane's own process. The right of the pipe survives a hang-up, so the journal learns of the program's end either
 * way. A program can meet the end of its input and exit before the hang-up reaches it, so an exit counts only while the
 * terminal is still there. After an exit the pane is held open, because its last screen would go with it.
 */
export function wrapperScript(dir: string, paneVariables: readonly string[]): string {
  const kept = paneVariables.map((name) => `\${${name}+"${name}=$${name}"}`).join(" ");
  return `dir=${shellWord(dir)}
trap : INT QUIT TERM
echo "start $$" >>"$dir/journal"
exec 3<&0 4>&1
{
  trap : INT QUIT TERM
  /usr/bin/env -i "$1" ${kept} /bin/sh "$dir/launch.sh" <&3 >&4 3<&- 4>&-
  echo $?
} | {
  trap '' HUP INT QUIT TERM
  if read -r code && [ -t 4 ]; then echo "exit $code"; else echo lost; fi >>"$dir/journal"
}
stty -echo
exec sleep 2147483647
`;
}

const SHELL_NAME = /^[A-Za-z_]\w*$/;
const SHELL_OWNED =
  /^(IFS|OPTIND|PPID|UID|EUID|GROUPS|RANDOM|SECONDS|LINENO|SHELLOPTS|BASHOPTS|BASH_VERSINFO|PS[124])$/;

/**
 * Sets the environment and becomes the program, so that no value is ever an argument. It removes itself first. A shell
 * cannot hold every name: those values travel under stand-in names, which `env -S` swaps back.
 */
export function launchScript(argv: readonly string[], cwd: string, env: Environment): string {
  const exports: string[] = [];
  const standIns: string[] = [];
  const swaps: string[] = [];
  for (const [name, value] of Object.entries({ ...env, PWD: cwd })) {
    const held = SHELL_NAME.test(name) && !SHELL_OWNED.test(name) ? name : `ORCR_STAND_IN_${swaps.length}`;
    exports.push(`export ${held}=${shellWord(value)}`);
    if (held === name) continue;
    standIns.push(`-u ${held}`);
    swaps.push(`'${name.replace(/['\\]/g, "\\$&")}='\${${held}}`);
  }
  const swap = swaps.length > 0 ? ["/usr/bin/env", "-S", [...standIns, "--", ...swaps].join(" ")] : [];
  return `rm -f -- "$0"
cd -- ${shellWord(cwd)} || exit 126
unset OLDPWD
${exports.join("\n")}
exec ${[...swap, ...argv].map(shellWord).join(" ")}
`;
}
