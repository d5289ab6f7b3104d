import { createHash } from "node:crypto";
import type { WorkDiff } from "../../contract/schemas/worktree.js";
import type { GitPlace } from "../../system/git.js";
import { git } from "../../system/git.js";

const MAX_PATCH = 8 * 2 ** 20;
const PLAIN = ["diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv"];
/** A binary file has a dash for each count, and a renamed one has its old path before its new one. */
const COUNTED = /([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;

/** Of each changed file's name, mode and content, so it covers binary files and what a long patch leaves out. */
export async function digestOf(place: GitPlace, from: string, to: string): Promise<string> {
  const changes = await git(place, ["-c", "core.quotePath=true", "diff-tree", "-r", "--raw", "--no-abbrev", from, to]);
  return createHash("sha256").update(changes).digest("hex").slice(0, 32);
}

/** What lies between two commits. */
export async function diffOf(place: GitPlace, from: string, to: string): Promise<WorkDiff> {
  const [counts, patch, digest] = await Promise.all([
    git(place, [...PLAIN, "--numstat", "-z", from, to]),
    git(place, ["-c", "core.quotePath=false", ...PLAIN, "--patch", from, to]),
    digestOf(place, from, to),
  ]);
  const files = [...counts.matchAll(COUNTED)].map(([, added, removed, renamed_from, path = ""]) => ({
    path,
    ...(renamed_from && { renamed_from }),
    added: Number(added) || 0,
    removed: Number(removed) || 0,
  }));
  return { files, patch: patch.slice(0, MAX_PATCH).toWellFormed(), truncated: patch.length > MAX_PATCH, digest };
}
