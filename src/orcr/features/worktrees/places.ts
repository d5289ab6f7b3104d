// Where the parts of a worktree are kept.

import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Env } from "../../contract/protocol.js";
import { notesBeside } from "../../permissions/origins.js";
import { entryAt, textAt } from "../../permissions/sandbox/disk.js";
import type { GitPlace } from "../../system/git.js";
import { git, orNone } from "../../system/git.js";
import type { Worktree } from "../agents/record.js";

export const nameOf = ({ folder }: Worktree) => basename(folder);
export const refOf = ({ branch }: Worktree) => `refs/heads/${branch}`;

/** The worktree's own `HEAD` and index. Its agent can write there. */
export const gitDirOf = (worktree: Worktree) => join(worktree.repository, "worktrees", nameOf(worktree));

/** A commit, or `ref: ` and a branch. */
export const readHead = (worktree: Worktree) => textAt(join(gitDirOf(worktree), "HEAD"))?.trim();

export const notesOf = ({ folder }: Worktree) => notesBeside(folder);

export const repositoryOf = (worktree: Worktree, env: Env): GitPlace => ({ gitDir: worktree.repository, env });

/** A ref's commit, the working tree that has it checked out, and the ref that it links to. Undefined if there is none. */
export async function readRef(place: GitPlace, ref: string) {
  const format = "--format=%(refname)%00%(objectname)%00%(worktreepath)%00%(symref)%00";
  const [name, commit = "", checkout, link] = (await git(place, ["for-each-ref", format, ref])).split("\0");
  return name === ref ? { commit, checkout: checkout || undefined, link: link || undefined } : undefined;
}

/** Git names the main working tree after the git folder, which is wrong if that was made with `--separate-git-dir`. */
export async function realTree({ repository, source }: Worktree, env: Env, named: string): Promise<string> {
  if (!source || named === source || named !== repository.replace(/\/\.git$/, "")) return named;
  // The source may be a worktree that has gone since.
  const gitDir = await git({ folder: source, env }, ["rev-parse", "--absolute-git-dir"]).catch(() => "");
  return gitDir === `${repository}\n` ? source : named;
}

export const isAncestor = async (place: GitPlace, commit: string, of: string) =>
  (await git(place, ["merge-base", "--is-ancestor", commit, of]).catch(orNone)) !== undefined;

/** For git's and orcr's own small folders. */
export const removeFiles = (path: string) => rmSync(path, { recursive: true, force: true });

/** For an agent's files, which may be all of node_modules. `rm` is several times as quick as Node, and spares the server. */
export async function removeTree(path: string): Promise<void> {
  if (!entryAt(path)) return;
  const run = (program: string, ...flags: string[]) => promisify(execFile)(program, [...flags, path]);
  await run("rm", "-rf").catch(async () => {
    // Go's module cache, and some builds, leave folders that cannot be written.
    await run("chmod", "-R", "u+rwX");
    await run("rm", "-rf");
  });
}
