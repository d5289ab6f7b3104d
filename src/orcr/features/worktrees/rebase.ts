// Puts an agent's work on top of a branch's tip, on the workbench.

import { stateConflict } from "../../contract/errors.js";
import type { GitPlace } from "../../system/git.js";
import { git, itemsOf, orNone } from "../../system/git.js";
import { isAncestor, repositoryOf } from "./places.js";
import { startAgainst } from "./start.js";
import type { Workbench, WorkSnapshot } from "./workbench.js";

const REBASE = ["-c", "rebase.updateRefs=false", "rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash"];

interface LandingGoal {
  target: string;
  /** For work that is squashed. */
  message: string;
}

export const conflictIn = (files: string[], what: string) =>
  stateConflict("conflict", `${what}: ${files.join(", ")}`, { files });

/** After a reset, nothing tells changes that the agent has undone from those that it only happens to lack. */
const startDropped = (base: string, target: string) =>
  stateConflict(
    "unfinished_work",
    `The work no longer has the commit that it started from. To land its files as they are, run: git reset --soft ${base}\nTo land only its new commits, run: git rebase ${target}`,
  );

const unmergedFiles = async (bench: Workbench) => [
  ...new Set(
    itemsOf(await bench.git(["ls-files", "--unmerged", "-z"])).map((line) => line.slice(line.indexOf("\t") + 1)),
  ),
];

/** Merges `commit` into what is checked out, and commits nothing. Gives the files that conflict. */
export async function mergeIn(bench: Workbench, commit: string): Promise<string[]> {
  try {
    await bench.git([
      "merge",
      "--quiet",
      "--no-commit",
      "--no-ff",
      "--no-squash",
      "--no-autostash",
      "--no-verify-signatures",
      commit,
    ]);
    return [];
  } catch (error) {
    const files = await unmergedFiles(bench);
    if (files.length === 0) throw error;
    return files;
  }
}

/** The agent's own commits, oldest first, each followed by its parents. */
async function ownCommits(place: GitPlace, work: string, others: string[]): Promise<string[][]> {
  const listed = await git(place, ["rev-list", "--parents", "--topo-order", "--reverse", work, "--not", ...others]);
  return listed
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "));
}

/**
 * The commit to merge with in place of `tip`. If the branch lacks the worktree's start, as after a reset or with
 * `--onto`, a merge would count the commits that it lacks as work. This one has the tip's files and both histories.
 */
export async function mergeableTip(bench: Workbench, tip: string): Promise<string> {
  const { worktree, env } = bench.checkout;
  if (await isAncestor(repositoryOf(worktree, env), worktree.base, tip)) return tip;
  const args = ["commit-tree", "-p", tip, "-p", worktree.base, `${tip}^{tree}`];
  return (await bench.git(args, "Leave out the commits that the base branch lacks\n")).trim();
}

/** A rebase would forget how a merge settled its conflicts. It also stops at one that a later commit undid. */
async function squash(bench: Workbench, work: string, tip: string, { target, message }: LandingGoal): Promise<string> {
  await bench.switchTo(await mergeableTip(bench, tip));
  const files = await mergeIn(bench, work);
  if (files.length > 0) throw conflictIn(files, `The work conflicts with ${target}`);
  const isSame = (await bench.git(["diff-index", "--cached", "--quiet", tip]).catch(orNone)) !== undefined;
  const result = isSame ? tip : await bench.commit([tip], message);
  await bench.switchTo(result);
  return result;
}

/** Leaves the result checked out, and gives its commit. It is `tip` itself if the work adds nothing. */
export async function rebase(
  bench: Workbench,
  snapshot: WorkSnapshot,
  tip: string,
  onto: LandingGoal,
): Promise<string> {
  const { worktree, env } = bench.checkout;
  const { base } = worktree;
  const { commit: work } = snapshot;
  const place = repositoryOf(worktree, env);
  const commits = await ownCommits(place, work, [tip, base]);
  if (work !== base && !commits.some((line) => line.includes(base))) {
    const { fate } = await startAgainst(place, worktree, work, tip);
    if (fate === "dropped") throw startDropped(base, onto.target);
    if (fate === "amended")
      return rebase(bench, { ...snapshot, commit: await bench.squashOn(base, onto.message) }, tip, onto);
  }
  const from = commits[0]?.[1] ?? work;
  const isLinear = !snapshot.mustSquash && commits.every((line) => line.length === 2);
  if (isLinear && from === tip) return bench.sparing(snapshot, [], async () => work);
  return bench.sparing(snapshot, [tip, ...(isLinear ? commits.map(([commit = ""]) => commit) : [])], async () => {
    const isRebased = isLinear && (await bench.git([...REBASE, "--onto", tip, from]).catch(orNone)) !== undefined;
    return isRebased ? bench.head : squash(bench, work, tip, onto);
  });
}
