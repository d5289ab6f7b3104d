import type { WorkDiff } from "../../contract/schemas/worktree.js";
import type { GitPlace } from "../../system/git.js";
import { git } from "../../system/git.js";

const MAX_PATCH = 8 * 2 ** 20;
const PLAIN = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];
/** A binary file has a dash for each count, and a renamed one has its old path before its new one. */
const COUNTED = /([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;

/** What lies between two commits. */
export async function diffOf(place: GitPlace, from: string, to: string): Promise<WorkDiff> {
  const [counts, patch] = await Promise.all([
    git(place, [...PLAIN, "--numstat", "-z", from, to]),
    git(place, ["-c", "core.quotePath=false", ...PLAIN, "--patch", from, to]),
  ]);
  const files = [...counts.matchAll(COUNTED)].map(([, added, removed, renamed_from, path = ""]) => ({
    path,
    ...(renamed_from && { renamed_from }),
    added: Number(added) || 0,
    removed: Number(removed) || 0,
  }));
  return { files, patch: patch.slice(0, MAX_PATCH).toWellFormed(), truncated: patch.length > MAX_PATCH };
}
