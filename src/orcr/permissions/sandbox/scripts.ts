// The shell scripts that take a command into the sandbox. Starting Node for each command would cost ten times as much.
import { fileURLToPath } from "node:url";
import { shellWord } from "../../system/executable.js";
import { adviceUnder, SIGNS_OF_REFUSAL } from "./advice.js";
import { filesOf, type Policy } from "./policy.js";
import { JAVA_OPTIONS, OUTER, REPLACED } from "./variables.js";

const PREPARE = fileURLToPath(new URL("./prepare.js", import.meta.url));

const words = (argv: string[]) => argv.map(shellWord).join(" ");

/**
 * `sh run PROGRAM ARGUMENT...` runs a program in the sandbox, or fails with 126. It signs in before it reads the plan,
 * and a plan is withdrawn before the guards are lowered, so it never enters with guards that have gone. Where there is no
 * plan, as while the server is away, it has one made, and has its own work inspected.
 */
export function runScript({ dir, mode, hints }: Policy): string {
  const { running, plan } = filesOf(dir);
  const advice = hints && adviceUnder(mode);
  const signs = words(SIGNS_OF_REFUSAL.flatMap((sign) => ["-e", sign]));
  // Output that goes to a file, as Claude Code's does, can be read back. The codes from 129 to 192 are signals'.
  const isStopped = `case $code in 0) [ -f /proc/$$/fd/1 ] && /bin/grep -qF ${signs} /proc/$$/fd/1;; *) [ $code -le 128 ] || [ $code -gt 192 ];; esac`;
  const advise = advice ? `if ${isStopped}; then printf '%s\\n' ${shellWord(advice)} >&2; fi` : "";
  return `state=${shellWord(running)}/$$
plan=${shellWord(plan)}
alone=
finish() { [ -z "$alone" ] || prepare inspect; echo ended >>"$state"; exit "$1"; }
prepare() { /usr/bin/env -i PATH=${shellWord(process.env.PATH ?? "")} ${words([process.execPath, PREPARE, dir])} "$@" </dev/null; }
for try in 1 2 3 4 5; do
  true >"$state" || exit 126
  { [ $try = 1 ] && [ -e "$plan" ]; } || { prepare && alone=1; } || finish 126
  command . "$plan" 2>/dev/null || continue
  enter "$@" 7>&2 6>>"$state" 2>"$state.errors"
  code=$?
  # A file that was to be covered can vanish before it is. The command has then not started, and a new plan will do.
  if [ -s "$state" ]; then
    ${advise}
    finish $code
  fi
done
echo "orcr's sandbox could not be entered, so the command did not run:" >&2
while read -r line; do echo "$line" >&2; done <"$state.errors"
finish 126
`;
}

/** A command line that runs `argv` in the sandbox. It may be started at any time, by any process. */
export const inSandbox = (dir: string, argv: string[]): string[] => ["/bin/sh", filesOf(dir).run, ...argv];

/** The first thing to run inside. It reports that, and gives the command its own error stream and folder back. */
const INSIDE = ["/bin/sh", "-c", 'echo >&6; exec 2>&7 5<&- 6>&- 7>&-; cd -- "$0" && exec "$@"'];

interface Mounts {
  /** A file of bubblewrap's options, which would otherwise fill every listing of processes. */
  options: string;
  /** Each is covered if it is still there as the command starts. A mount on one that has gone would fail. */
  sockets: string[];
  /** Where to look for them. The sandbox's view of the disk may lack what was mounted after its first command. */
  root: string;
}

/** Defines `enter`. */
export function planScript(argv: string[], variables: Record<string, string>, mounts?: Mounts): string {
  const saved = Object.keys(variables).length > 0 ? REPLACED : [];
  const kept = (name: string) => (name === JAVA_OPTIONS ? `" $${name}"` : "");
  const exports = [
    ...saved.map((name) => `[ -z "\${${name}+set}" ] || export ${OUTER}${name}="$${name}"`),
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}${kept(name)}`),
  ];
  // With the pane's terminal a command could type into the pane, and so answer a dialog.
  const detach = 'detach=; if { true </dev/tty; } 2>/dev/null; then detach="--new-session --die-with-parent"; fi';
  const { sockets = [], root = "" } = mounts ?? {};
  const covers = sockets.map(
    (path) => `[ ! -S ${shellWord(root + path)} ] || set -- --ro-bind /dev/null ${shellWord(path)} "$@"`,
  );
  const enter = mounts ? `${words(argv)} --args 5 $detach 5<${shellWord(mounts.options)}` : words(argv);
  return `enter() (
set -- ${words(INSIDE)} "$PWD" "$@"
${[...exports, detach, ...covers].join("\n")}
exec ${enter} "$@"
)
`;
}

/** For a layout with nothing to hold. */
export const OPEN_PLAN = `enter() { ${words(INSIDE)} "$PWD" "$@"; }\n`;
