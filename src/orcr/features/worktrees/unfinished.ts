// What an agent can leave in its worktree that must not land, or that a landing would lose.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { stateConflict } from "../../contract/errors.js";
import { git, itemsOf } from "../../system/git.js";
import { stillMarked } from "./conflict-markers.js";
import { gitDirOf, readHead, readRef, refOf, repositoryOf } from "./places.js";
import { conflictIn } from "./rebase.js";
import { innerRepository } from "./status.js";
import { submoduleWork } from "./submodules.js";
import { allEnded, type Workbench, type WorkSnapshot } from "./workbench.js";

const changedAt = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs;

/** Where git can write no markers, as in a binary or deleted file, it leaves one side's file as if that had been chosen. */
async function neverChosen(bench: Workbench, commit: string, unmerged: string[]): Promise<string[]> {
  const { worktree } = bench.checkout;
  const mergedAt = changedAt(join(gitDirOf(worktree), "MERGE_HEAD")) ?? 0;
  const untouched = unmerged.filter((path) => (changedAt(join(worktree.folder, path)) ?? Infinity) <= mergedAt);
  if (untouched.length === 0) return [];
  // A file's time is too coarse to tell an edit that came straight after the merge.
  const [sides, present] = await Promise.all([
    bench.checkout.git(["ls-files", "--unmerged", "-z"]),
    bench.git(["--literal-pathspecs", "ls-tree", "-z", commit, "--", ...untouched]),
  ]);
  return itemsOf(present).flatMap((item) => {
    const [, object = "", path = ""] = /(\w+)\t(.*)/s.exec(item) ?? [];
    return [2, 3].some((stage) => sides.includes(`${object} ${stage}\t${path}\0`)) ? path : [];
  });
}

/** The files whose conflicts the agent has yet to settle: those with markers, and those that can have none. */
export async function unsettledFiles(bench: Workbench, { commit, own }: WorkSnapshot) {
  const unmerged = own.flatMap(({ kind, path }) => (kind === "unmerged" ? path : []));
  const [marked, unchosen] = await Promise.all([
    stillMarked(bench, commit, [...unmerged, ...(bench.checkout.worktree.conflicts ?? [])]),
    neverChosen(bench, commit, unmerged),
  ]);
  return { marked, unchosen };
}

/** An agent that checks out an older commit to try something may never go back. */
async function commitsLeftBehind({ checkout: { worktree, env } }: Workbench, head: string) {
  const ref = refOf(worktree);
  if (readHead(worktree) === `ref: ${ref}`) return undefined;
  const place = repositoryOf(worktree, env);
  const tip = await readRef(place, ref);
  const lacking = ["rev-list", "-n", "1", "--cherry-pick", "--right-only", `${head}...${ref}`, `^${worktree.base}`];
  if (!tip || !(await git(place, lacking))) return undefined;
  return `the branch ${worktree.branch} has commits that are not checked out. Switch back to it, or delete it`;
}

/** Such a name does not survive the trip from git and back, so the file would be left out of the commit. */
function unreadableName({ checkout: { worktree } }: Workbench, { own }: WorkSnapshot) {
  const found = own.find(
    ({ kind, path }) =>
      kind !== "staged" && path.includes("\ufffd") && changedAt(join(worktree.folder, path)) === undefined,
  );
  return found && `the name of ${found.path} is not UTF-8. Rename it, or stage it with git add`;
}

/** Gives the snapshot of the work, if that is fit to land. */
export async function finishedWork(bench: Workbench, message: string): Promise<WorkSnapshot> {
  const { checkout } = bench;
  const [snapshot, inSubmodule] = await allEnded([bench.snapshot(message), submoduleWork(checkout)]);
  if (snapshot.isRebasing)
    throw stateConflict(
      "unfinished_work",
      `A rebase is unfinished in ${checkout.worktree.folder}. Continue it, or abort it.`,
    );
  const { marked, unchosen } = await unsettledFiles(bench, snapshot);
  if (marked.length > 0) throw conflictIn(marked, "Conflict markers are left in");
  if (unchosen.length > 0) throw conflictIn(unchosen, "A version has yet to be chosen, with git add or git rm, for");
  const stale = await checkout.staleFiles();
  if (stale.length > 0)
    throw stateConflict(
      "unfinished_work",
      `A checkout in the sandbox could not update ${stale.join(", ")}, so landing would revert other people's work. In ${checkout.worktree.folder}, outside the sandbox, put those files as HEAD has them, or commit them if they are meant.`,
    );
  const loss =
    innerRepository(snapshot.own) ??
    inSubmodule ??
    unreadableName(bench, snapshot) ??
    (await commitsLeftBehind(bench, snapshot.head));
  if (loss) throw stateConflict("unfinished_work", `Landing would lose work: ${loss}.`);
  return snapshot;
}
