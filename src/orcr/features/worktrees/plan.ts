import { join } from "node:path";
import { invalidRequest } from "../../contract/errors.js";
import type { CallContext } from "../../contract/procedures.js";
import type { Env } from "../../contract/protocol.js";
import { notedOrigins, worktreesOf } from "../../permissions/origins.js";
import type { GitPlace } from "../../system/git.js";
import { complaintOf, gitSync } from "../../system/git.js";
import type { Home } from "../../system/home.js";
import type { AgentRecord } from "../agents/record.js";

const BRANCHES = "refs/heads/";

function lookUp(place: GitPlace, args: string[], need: string): string[] {
  try {
    return gitSync(place, args).split("\n");
  } catch (error) {
    throw invalidRequest(`${need}: ${complaintOf(error).split("\n")[0]}`);
  }
}

/** The local branch that a ref is, or that follows it from a remote. */
function branchOf(place: GitPlace, ref: string): string | undefined {
  if (ref.startsWith(BRANCHES)) return ref;
  if (!ref.startsWith("refs/remotes/")) return undefined;
  const pairs = gitSync(place, ["for-each-ref", "--format=%(upstream) %(refname)", BRANCHES]).split("\n");
  return pairs.find((pair) => pair.startsWith(`${ref} `))?.slice(ref.length + 1);
}

/** The commit and the ref that `--base` means. git takes a tag before a branch of that name, or names neither. */
function resolveBase(place: GitPlace, base: string, need: string): string[] {
  const found = lookUp(place, ["rev-parse", `${base}^{commit}`, "--symbolic-full-name", base], need);
  if (found[1] && !found[1].startsWith("refs/tags/")) return found;
  const names = [`${BRANCHES}${base}`, `refs/remotes/${base}`];
  const refs = lookUp(place, ["for-each-ref", "--format=%(objectname) %(refname)", ...names], need);
  return refs.map((line) => line.split(" ")).find(([, ref = ""]) => names.includes(ref)) ?? found;
}

/** The repository that `cwd` is in, what a worktree would start from, and the branch that its work would land on. */
export function findStart(cwd: string, base: string | undefined, env: Env) {
  const place = { folder: cwd, env };
  const facts = [
    "--path-format=absolute",
    "--git-common-dir",
    "--show-toplevel",
    "--is-inside-work-tree",
    "--show-prefix",
  ];
  const need = `A worktree needs git, and a repository with a commit at ${cwd}`;
  const [repository = "", source = "", isInside, prefix = "", head = "", current = ""] = lookUp(
    place,
    ["rev-parse", ...facts, "HEAD", "--symbolic-full-name", "HEAD"],
    need,
  );
  // A repository's settings can name any folder as its working tree, whose project and files the worktree would get.
  if (isInside !== "true") throw invalidRequest(`${need}: its working tree is ${source}.`);
  const [commit = "", ref = ""] =
    base === undefined ? [head, current] : resolveBase(place, base, `${base} names no commit in ${source}`);
  const target = (branchOf(place, ref) ?? branchOf(place, current))?.slice(BRANCHES.length);
  return { repository, source, prefix, base: commit, start: ref.startsWith("refs/") ? ref : commit, target };
}

/** Moves a new agent into a worktree that is yet to be made, at the same place within the repository. */
export function planWorktree(
  draft: AgentRecord,
  home: Home,
  base: string | undefined,
  { caller, env }: CallContext,
): void {
  const { prefix, ...found } = findStart(draft.cwd, base, env);
  // The start of a UUID is its time, which agents started together share.
  const name = `${draft.path.replaceAll("/", "-").slice(-128)}-${draft.uuid.slice(-8)}`.replace(/^-+/, "");
  const folder = join(worktreesOf(home), name);
  const ownersCode = caller.bounds === undefined && !found.start.startsWith(`${BRANCHES}orcr/`);
  const earlierSources = notedOrigins(found.source);
  draft.worktree = { ...found, earlierSources, folder, branch: `orcr/${name}`, ownersCode, unopened: true };
  draft.cwd = join(folder, prefix.replace(/\/$/, ""));
}
