// Where an agent's own work begins, whatever it has done to the history.

import type { GitPlace } from "../../system/git.js";
import { git, orNone } from "../../system/git.js";
import type { Worktree } from "../agents/record.js";
import { isAncestor, readRef } from "./places.js";

export interface WorkStart {
  commit: string;
  /** What became of that commit, if the work's history no longer has it. */
  fate?: "amended" | "dropped";
}

/** An amended commit keeps its author and date. The oldest one missing must be there, or the work lacks its changes. */
async function isAmended(place: GitPlace, base: string, work: string): Promise<boolean> {
  const list = ["rev-list", "--left-right", "--topo-order", "--format=%m%ae %at", `${base}...${work}`];
  const lines = (await git(place, list)).split("\n");
  const oldest = lines.findLast((line) => line.startsWith("<"));
  return oldest !== undefined && lines.includes(`>${oldest.slice(1)}`);
}

/** It lies after whatever the agent has taken in from the branch, which is at `tip`. */
export async function startAgainst(
  place: GitPlace,
  { base, conflicts }: Worktree,
  work: string,
  tip: string | undefined,
): Promise<WorkStart> {
  const fork = (await git(place, ["merge-base", work, base, ...(tip ? [tip] : [])]).catch(orNone))?.trim();
  if (fork && (fork === base || !(await isAncestor(place, fork, base)))) return { commit: fork };
  if (await isAmended(place, base, work)) return { commit: base, fate: "amended" };
  // Work rightly lacks a start that the branch lacks too, or that came with a merge of orcr's which the agent aborted.
  if (conflicts || !tip || !(await isAncestor(place, base, tip))) return { commit: fork ?? base };
  return { commit: base, fate: "dropped" };
}

export async function startOfWork(place: GitPlace, worktree: Worktree, work: string): Promise<string> {
  const tip = worktree.target ? await readRef(place, `refs/heads/${worktree.target}`) : undefined;
  return (await startAgainst(place, worktree, work, tip?.commit)).commit;
}
