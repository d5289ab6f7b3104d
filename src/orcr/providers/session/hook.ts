import { hash } from "node:crypto";
import { closeSync, constants, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ToolCall } from "../../contract/tool-call.js";
import { loadBounds } from "../../permissions/bounds.js";
import { shellWord } from "../../system/executable.js";
import { sizeOf } from "../../system/lines.js";
import type { Driver, HookPayload, Preparation, WaitingHook } from "../driver.js";
import { withOwnCommand } from "../placement.js";
import { parseRecord, stringAt } from "../text.js";

const ALONE = fileURLToPath(new URL("./alone.js", import.meta.url));

export const hookScript = (dir: string): string => join(dir, "hook.sh");

/**
 * Writes the script that every hook runs. It is a shell script because starting node costs five times as much. Each
 * payload gets a file of its own, since long appends from two hooks could mix; the journal gives their order. A hook
 * that needs a reply waits on a named pipe, which a later server can open as well as this one.
 */
export function installHook(dir: string, provider: string): Preparation["hook"] {
  const script = hookScript(dir);
  mkdirSync(join(dir, "in"), { recursive: true });
  mkdirSync(join(dir, "waiting"), { recursive: true });
  const source = `dir=${shellWord(dir)}
PATH=/usr/bin:/bin:$PATH
[ "$1" = gate ] && failure=2 || failure=1
file=$1.$$
while [ -e "$dir/in/$file" ]; do file=\${file}x; done
cat >"$dir/in/$file" || exit $failure
if [ "$1" = note ]; then echo "hook $file" >>"$dir/journal"; exit; fi
# A killed server that nobody has reaped still answers to kill, but has no root.
listens() { read -r pid <"$dir/listener" && kill -0 "$pid" && { [ ! -e /proc/self/root ] || [ -e "/proc/$pid/root" ]; }; }
if [ "$1" = gate ] && [ ! -e "$dir/guarded" ] && ! listens 2>/dev/null; then
  if NODE_OPTIONS= ${[process.execPath, ALONE, provider].map(shellWord).join(" ")} "$dir" "$file"; then
    echo "hook $file" >>"$dir/journal"
    exit
  fi
fi
mkfifo "$dir/waiting/$file" || exit $failure
{ echo "hook $file" >>"$dir/journal" && read -r reply; } <>"$dir/waiting/$file" || exit $failure
printf '%s\\n' "$reply"
`;
  // A hook may be reading the one that an earlier server wrote.
  writeFileSync(`${script}.new`, source, { mode: 0o600 });
  renameSync(`${script}.new`, script);
  // Read by the shell that the program has already started, which spares starting another.
  return (kind) => `set -- ${kind}; . ${shellWord(script)}`;
}

export function readPayload(dir: string, file: string): Partial<HookPayload> {
  const path = join(dir, "in", file);
  const payload = !file.includes("\0") && sizeOf(path) > 0 ? parseRecord<HookPayload>(readFileSync(path, "utf8")) : {};
  return file.startsWith("ask") ? withOwnCommand(payload) : payload;
}

/** `host` is orcr's own hook, by which the sandbox asks about a connection. */
export const kindOf = (file: string): WaitingHook | "host" =>
  file.startsWith("gate") ? "gate" : file.startsWith("host") ? "host" : "ask";

/** The call that a waiting hook is about. */
export function callIn(dir: string, file: string, driver: Driver): ToolCall {
  const { tool_name, tool_input = {}, cwd, transcript_path } = readPayload(dir, file);
  if (kindOf(file) === "host")
    return { kind: "network", tool: "network", input: tool_input, host: `${tool_input.host}` };
  if (!tool_name) throw new Error("The hook named no tool.");
  const call = driver.toolCall(tool_name, tool_input, cwd ?? loadBounds(dir).cwd, transcript_path ?? undefined);
  return kindOf(file) === "ask" ? { ...call, programAsks: true } : call;
}

/** The same for a call's gate and for the request that follows it, which carries no id and may add a description. */
export const callKey = ({ tool_name, tool_input = {} }: Partial<HookPayload>): string =>
  hash("sha256", JSON.stringify([tool_name, stringAt(tool_input, "command")?.trim() ?? tool_input]), "base64url");

function openPipe(dir: string, file: string): number | undefined {
  try {
    return openSync(join(dir, "waiting", file), constants.O_WRONLY | constants.O_NONBLOCK);
  } catch {
    // No pipe, or nobody reading it: the hook has ended.
    return undefined;
  }
}

export function isWaiting(dir: string, file: string): boolean {
  const pipe = openPipe(dir, file);
  if (pipe !== undefined) closeSync(pipe);
  return pipe !== undefined;
}

/** False if the hook no longer waits. */
export function sendReply(dir: string, file: string, reply: unknown): boolean {
  const pipe = openPipe(dir, file);
  if (pipe === undefined) return false;
  try {
    // In this order, a death between the two leaves no hook waiting on a pipe that cannot be found.
    writeFileSync(pipe, `${JSON.stringify(reply)}\n`);
    rmSync(join(dir, "waiting", file));
    return true;
  } finally {
    closeSync(pipe);
  }
}
