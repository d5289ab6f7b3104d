// The ways for a worktree to go. Each can be taken again after a crash.

import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Env } from "../../contract/protocol.js";
import { git, orNone } from "../../system/git.js";
import type { Worktree } from "../agents/record.js";
import { gitDirOf, nameOf, notesOf, readRef, refOf, removeFiles, removeTree, repositoryOf } from "./places.js";

const discardedRef = (worktree: Worktree) => `refs/orcr/discarded/${nameOf(worktree)}`;
const keptRefs = (worktree: Worktree) =>
  ["branch", "head", "staged"].map((name) => `${discardedRef(worktree)}-${name}`);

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
async function changeRefs(worktree: Worktree, env: Env, lines: string[]): Promise<void> {
  if (!existsSync(worktree.repository)) return;
  const input = lines.map((line) => `${line}\n`).join("");
  await git(repositoryOf(worktree, env), ["update-ref", "--no-deref", "--stdin"], input);
}

/** Removes the folder, git's record of it and the branch, whatever they hold. */
export async function removeWorktree(worktree: Worktree, env: Env, { keepBranch = false } = {}): Promise<void> {
  // Moved first, so that a removal that is cut short never looks like files that the agent deleted.
  const leaving = join(notesOf(worktree), "removed");
  await removeTree(leaving);
  move(worktree.folder, leaving);
  const [, gitFolders] = partsOf(worktree);
  for (const folder of gitFolders) removeFiles(folder);
  const refs = [...keptRefs(worktree), ...(keepBranch ? [] : [refOf(worktree)])];
  const deletions = refs.map((ref) => `delete ${ref}`);
  await Promise.all([changeRefs(worktree, env, deletions), removeTree(notesOf(worktree))]);
}

type Objects = NonNullable<Worktree["discarded"]>;

/** What git's clean-up would take from a worktree that it no longer sees. */
export async function objectsInUse(worktree: Worktree, env: Env): Promise<Objects> {
  if (!existsSync(worktree.repository)) return {};
  const branch = (await readRef(repositoryOf(worktree, env), refOf(worktree)))?.commit;
  if (!existsSync(gitDirOf(worktree))) return { branch };
  const place = { gitDir: gitDirOf(worktree), env };
  const head = await git(place, ["rev-parse", "-q", "--verify", "HEAD"]).catch(orNone);
  // An index with conflicts makes no tree.
  const staged = await git(place, ["write-tree"]).catch(() => undefined);
  return { branch, head: head?.trim(), staged: staged?.trim() };
}

/** Puts the worktree out of sight, whole: ignored files and repositories inside it too. `objects` are kept from git's clean-up. */
export async function setAside(worktree: Worktree, env: Env, objects: Objects): Promise<void> {
  const kept = Object.entries(objects).flatMap(([name, id]) =>
    id ? `update ${discardedRef(worktree)}-${name} ${id}` : [],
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
