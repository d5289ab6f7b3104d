// git overwrites an uncommitted file when it checks out a commit that has its name, and deletes it on the way back.

import { git, itemsOf } from "../../system/git.js";
import type { Checkout } from "./checkout.js";
import { bare, blockerOf, isBelow } from "./paths.js";
import { repositoryOf } from "./places.js";

/** The paths at which any of `commits` differs from `work`. */
export async function pathsTouched({ worktree, env }: Checkout, work: string, commits: string[]): Promise<Set<string>> {
  const args = ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames"];
  const pairs = commits.map((commit) => `${commit} ${work}\n`).join("");
  return new Set(itemsOf(await git(repositoryOf(worktree, env), args, pairs)));
}

/** Those of the `loose` files and folders, or of the files inside them, that stand where a touched path would be. */
export function inTheWay(folder: string, loose: string[], touched: Set<string>): string[] {
  const roots = new Set(loose.map(bare));
  const taken = [...touched].filter((path) => roots.has(path) || isBelow(path, roots));
  const covered = [...roots].filter((path) => isBelow(path, touched));
  return [...taken.map((path) => blockerOf(folder, path) ?? path), ...covered];
}
