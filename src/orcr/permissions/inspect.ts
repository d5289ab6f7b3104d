// Looks up on the disk all that `decide` needs to know of a call.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ToolCall } from "../contract/tool-call.js";
import { isWithin, realPath } from "../system/files.js";
import { type AgentBounds, isInFolders, isNeverWritten } from "./bounds.js";
import { discardIn } from "./discards.js";
import { halfwayIn } from "./halfway.js";
import { type CommandLine, readCommandLine } from "./invocations.js";
import { type FileUse, namedFiles } from "./named-files.js";
import { routeOf } from "./route.js";
import type { Rules } from "./rules.js";
import { isHiddenBy } from "./sandbox/denied.js";
import { isControlByReference } from "./sandbox/never-written.js";
import { isSecret, userHome } from "./sandbox/secrets.js";
import { type SweptFile, sweptFile } from "./searches.js";

export interface InspectedCommand extends CommandLine {
  /** The folder that it starts in, and all in which a part of it may run. */
  start: string;
  visited: string[];
  startsInFolders: boolean;
  /** Every `cd` plainly leads into the agent's folders too, and no git command runs in a repository made there. */
  staysInFolders: boolean;
  /** The files that it names. They are looked up only if a deny rule has a path. */
  files: Map<string, Set<FileUse>>;
  /** It may name files beyond those. */
  namesMore: boolean;
  /** Its first command that throws work away, in a few words. */
  discard: string | undefined;
  /** Why git would leave the working tree half changed if the line ran in the sandbox. */
  halfway: string | undefined;
}

export interface InspectedCall extends ToolCall {
  /** Where each of `paths` really is. */
  targets: string[];
  /** The targets that the sandbox hides. */
  secrets: string[];
  /** For an edit: the targets that decide what later runs outside the sandbox. */
  neverWritten: string[];
  /** For a search: a denied or hidden file that it would read. */
  sweeps?: SweptFile | undefined;
  line?: InspectedCommand;
}

/** Git obeys the configuration of the nearest repository, and an agent can make one within its folder. */
function isInNestedRepository(folder: string, bounds: AgentBounds): boolean {
  const has = (name: string) => existsSync(join(folder, name));
  if (folder === bounds.cwd) return has("HEAD") && !has(".git");
  if (has("HEAD") || has(".git")) return true;
  return isInFolders(dirname(folder), bounds) && folder !== "/" && isInNestedRepository(dirname(folder), bounds);
}

function inspectCommand(call: ToolCall, bounds: AgentBounds, { deny }: Rules): InspectedCommand {
  const line = readCommandLine(call.command, call.foreignSyntax);
  const { invocations } = line;
  const start = realPath(call.cwd ?? bounds.cwd);
  const route = routeOf(invocations, start);
  const visited = [...new Set(route.folders.flat())];
  const gitFolders = [...new Set(route.folders.filter((_, at) => invocations[at]?.program === "git").flat())];
  const staysInFolders =
    route.certain &&
    visited.every((folder) => isInFolders(folder, bounds)) &&
    !gitFolders.some((folder) => isInNestedRepository(folder, bounds));
  const { files, complete } = namedFiles(deny.some(({ path }) => path) ? invocations : [], route);
  const mayWriteInside = !call.alreadyRan && (bounds.mode === "ask" ? !call.leavesSandbox : bounds.mode === "bypass");
  return {
    ...line,
    start,
    visited,
    startsInFolders: isInFolders(start, bounds),
    staysInFolders,
    files,
    namesMore: line.opaque || !complete || !route.complete,
    discard: discardIn(line, route, bounds.sandbox?.write[0]),
    halfway: mayWriteInside ? halfwayIn(line, route, bounds) : undefined,
  };
}

function inspectFiles(call: ToolCall, bounds: AgentBounds, rules: Rules) {
  const { kind, paths = [], searches } = call;
  const { cwd, folders, sandbox, places: env = {} } = bounds;
  const targets = paths.map((path) => realPath(path));
  const own = [...folders, ...(sandbox?.write ?? [])];
  const isHidden = (path: string) =>
    isSecret(path, { folders: own, env }, sandbox?.logins) ||
    isHiddenBy(sandbox?.hide ?? [], path, { cwd, env }) ||
    (searches !== undefined && isWithin(path, realPath(userHome(env))));
  const isControl = (path: string) => isNeverWritten(path, bounds) || isControlByReference(path, { folders: own, env });
  return {
    targets,
    secrets: targets.filter(isHidden),
    neverWritten: kind === "edit" ? targets.filter(isControl) : [],
    sweeps: searches && targets[0] ? sweptFile(call, targets[0], bounds, rules) : undefined,
  };
}

export const inspect = (call: ToolCall, bounds: AgentBounds, rules: Rules): InspectedCall => ({
  ...call,
  ...inspectFiles(call, bounds, rules),
  ...(call.kind === "shell" && { line: inspectCommand(call, bounds, rules) }),
});
