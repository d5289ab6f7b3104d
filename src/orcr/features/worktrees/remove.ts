// The ways for a worktree to go. Each can be taken again after a crash.

import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { git } from "../../system/git.js";
import type { Worktree } from "../agents/record.js";
import { gitDirOf, nameOf, notesOf, refOf, removeFiles, removeTree, repositoryOf } from "./places.js";

const discardedRef = (worktree: Worktree) => `refs/orcr/discarded/${nameOf(worktree)}`;
const keptRefs = (worktree: Worktree) => ["branch", "head"].map((name) => `${discardedRef(worktree)}-${name}`);

/** Each part of a worktree, and where it lies while it is discarded. A rename cannot leave its disk. */
const partsOf = (worktree: Worktree) =>
  [
    [worktree.folder, join(notesOf(worktree), "discarded")],
    [gitDirOf(worktree), join(worktree.repository, "orcr-discarded", nameOf(worktree))],
  ] as const;

function move(from: string, to: string): void {
  if (!existsSync(from)) return;
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

/** An agent can make its branch a link to another, which must not be followed. */
const changeRefs = (worktree: Worktree, env: Env, lines: string[]) =>
  git(repositoryOf(worktree, env), ["update-ref", "--no-deref", "--stdin"], lines.map((line) => `${line}\n`).join(""));

/** Removes the folder, git's record of it and the branch, whatever they hold. */
export async function removeWorktree(worktree: Worktree, env: Env, { keepBranch = false } = {}): Promise<void> {
  // Moved first, so that a removal that is cut short never looks like files that the agent deleted.
  const leaving = join(notesOf(worktree), "removed");
  await removeTree(leaving);
  move(worktree.folder, leaving);
  const [, gitFolders] = partsOf(worktree);
  for (const folder of gitFolders) removeFiles(folder);
  const refs = [...keptRefs(worktree), ...(keepBranch ? [] : [refOf(worktree)])];
  const deleting =
    existsSync(worktree.repository) &&
    changeRefs(
      worktree,
      env,
      refs.map((ref) => `delete ${ref}`),
    );
  await Promise.all([deleting, removeTree(notesOf(worktree))]);
}

/** Puts the worktree out of sight, whole: ignored files and repositories inside it too. `commits` are kept from git's clean-up. */
export async function setAside(
  worktree: Worktree,
  env: Env,
  commits: { branch?: string; head?: string },
): Promise<void> {
  const kept = Object.entries(commits).flatMap(([name, commit]) =>
    commit ? `update ${discardedRef(worktree)}-${name} ${commit}` : [],
  );
  await changeRefs(worktree, env, [...kept, `delete ${refOf(worktree)}`]);
  for (const [place, aside] of partsOf(worktree)) move(place, aside);
}

export async function bringBack(worktree: Worktree, env: Env): Promise<void> {
  for (const [place, aside] of partsOf(worktree)) move(aside, place);
  const branch = worktree.discarded?.branch;
  await changeRefs(worktree, env, [
    ...(branch ? [`update ${refOf(worktree)} ${branch}`] : []),
    ...keptRefs(worktree).map((ref) => `delete ${ref}`),
  ]);
}
