// What would be lost if a worktree were removed.

import type { GitPlace } from "../../system/git.js";
import { git } from "../../system/git.js";
import type { Checkout } from "./checkout.js";
import { agentsOwn } from "./made.js";
import { readRef, refOf, repositoryOf } from "./places.js";
import { innerRepository, readStatus } from "./status.js";
import { submoduleWork } from "./submodules.js";

/** Whether these commits have any that only agents' branches do. Another agent's may be the next to go. */
export async function hasOwnCommits(place: GitPlace, tips: string[]): Promise<boolean> {
  const elsewhere = ["--not", "HEAD", "--exclude=orcr/*", "--branches", "--tags", "--remotes"];
  return tips.length > 0 && (await git(place, ["rev-list", "-n", "1", ...tips, ...elsewhere])) !== "";
}

/** What would be lost with a worktree that is there, and with its branch, if anything. */
export async function unsavedWork(checkout: Checkout): Promise<string | undefined> {
  const { worktree, env } = checkout;
  const { folder } = worktree;
  const { head, entries } = await readStatus(checkout);
  const own = agentsOwn(worktree, entries);
  if (own.some(({ kind }) => kind !== "ignored")) return `${folder} has uncommitted changes`;
  if (own.length > 0) return `${folder} has files that git ignores`;
  const place = repositoryOf(worktree, env);
  const tips = [head ?? [], (await readRef(place, refOf(worktree)))?.commit ?? []].flat();
  if (await hasOwnCommits(place, tips)) return `${folder} has commits that are not merged`;
  return innerRepository(own) ?? submoduleWork(checkout);
}
