// Git goes on when it cannot write a file, and leaves a tree that is part old and part new. A commit of that reverts
// other people's work. So such a command is refused before it starts, and so is a commit after one that got through.
import { dirname } from "node:path";
import { realPath } from "../system/files.js";
import type { AgentBounds } from "./bounds.js";
import { rewritesFiles, rewrittenBy } from "./git-rewrites.js";
import { type CommandLine, gitPartsOf } from "./invocations.js";
import { foldersAfter, type Route } from "./route.js";
import { wayOutUnder } from "./sandbox/advice.js";
import { attempt } from "./sandbox/disk.js";
import { FixedFiles } from "./sandbox/fixed-files.js";
import { confines, loadPolicy } from "./sandbox/policy.js";
import { findRepository } from "./sandbox/repository.js";
import { quoted } from "./shell-words.js";

/** Each costs a start of git. */
const MAX_COMMANDS = 8;
const MAX_NAMED = 20;

const listed = (names: string[]) => names.slice(0, MAX_NAMED).map(quoted).join(" ");
const records = (verb: string) => verb === "add" || verb === "commit";

function fixedFilesOf({ sandbox, cwd }: AgentBounds): FixedFiles | undefined {
  const [tmp] = sandbox?.write ?? [];
  const policy = tmp ? attempt(() => loadPolicy(dirname(tmp))) : undefined;
  const repository = policy && confines(policy) && findRepository(cwd);
  return policy && repository ? new FixedFiles(policy, repository) : undefined;
}

function repairOf(tree: FixedFiles, names: string[]): string {
  const git = `git -C ${quoted(tree.repository.top)} --literal-pathspecs`;
  // `restore` takes away a file that the commit lacks only if the index has it.
  return `${git} add -f -- ${listed(names)}; ${git} restore --source=HEAD --staged --worktree -- ${listed(names)}`;
}

/** Why the line must not run in the sandbox, for the model. Only the agent's own repository is looked at. */
export function halfwayIn({ invocations }: CommandLine, route: Route, bounds: AgentBounds): string | undefined {
  const calls = invocations.flatMap(({ program, args }, index) => {
    const { moves = [], verb, rest = [] } = program === "git" ? gitPartsOf(args) : {};
    const matters = verb && (records(verb.text) || (rewritesFiles(verb.text) && !rest.some(({ expands }) => expands)));
    return matters ? [{ verb: verb.text, args: rest.map(({ text }) => text), moves, index }] : [];
  });
  const tree = calls.length > 0 ? fixedFilesOf(bounds) : undefined;
  if (!tree) return undefined;
  for (const { verb, args, moves, index } of calls.slice(0, MAX_COMMANDS)) {
    const folders = foldersAfter(moves, route.folders[index] ?? []);
    if (!folders.some((folder) => findRepository(realPath(folder))?.top === tree.repository.top)) continue;
    // If the sandbox cannot be laid out, the command will hear why when it starts.
    const names = attempt(() => (records(verb) ? tree.leftBehind() : rewrittenBy(verb, args, tree))) ?? [];
    if (names.length === 0) continue;
    const wayOut = wayOutUnder(bounds.mode);
    return records(verb)
      ? `Nothing ran. An earlier checkout could not update ${listed(names)} in the sandbox, so a commit could revert other people's work. The line below puts that right. ${wayOut}\n${repairOf(tree, names)}`
      : `Nothing ran. git ${verb} would change ${listed(names)}, which the sandbox protects, and so would stop halfway. Give that git command by itself. ${wayOut}`;
  }
  return undefined;
}
