import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { invalidRequest } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { realPath } from "../../system/files.js";
import { complaintOf, git, gitSync } from "../../system/git.js";
import type { Home } from "../../system/home.js";
import type { AgentRecord, Worktree } from "../agents/record.js";

/** Moves a new agent into a worktree that is yet to be made, at the same place within the repository. */
export function planWorktree(draft: AgentRecord, home: Home, env: Env): void {
  let found: string;
  try {
    found = gitSync(
      draft.cwd,
      ["rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix", "HEAD"],
      env,
    );
  } catch (error) {
    const [cause] = complaintOf(error).split("\n");
    throw invalidRequest(`A worktree needs git, and a repository with a commit at ${draft.cwd}: ${cause}`);
  }
  const [repository = "", prefix = "", base = ""] = found.split("\n");
  // The start of a UUID is its time, which agents started together share.
  const name = `${draft.path.replaceAll("/", "-").slice(-128)}-${draft.uuid.slice(-8)}`.replace(/^-/, "");
  const folder = join(realPath(home.root), "worktrees", name);
  draft.worktree = { repository, folder, branch: `orcr/${name}`, base };
  draft.cwd = join(folder, prefix.replace(/\/$/, ""));
}

const hasBranch = async ({ repository, branch }: Worktree) =>
  (await git(repository, ["for-each-ref", `refs/heads/${branch}`])) !== "";

/** Makes the worktree unless it is there. A resumed agent gets its own branch back. */
export async function openWorktree(worktree: Worktree, cwd: string, env: Env): Promise<void> {
  const { repository, folder, branch, base } = worktree;
  try {
    if (!existsSync(folder)) {
      const start = (await hasBranch(worktree)) ? [folder, branch] : ["-b", branch, folder, base];
      // Forced, in case someone deleted the folder by hand and git still lists it.
      await git(repository, ["worktree", "add", "--quiet", "--force", ...start], env);
    }
    mkdirSync(cwd, { recursive: true });
  } catch (error) {
    throw new Error(`Its worktree could not be made: ${complaintOf(error)}`);
  }
}

/** What would be lost with the worktree and its branch, if anything. */
export async function unsavedWork(worktree: Worktree): Promise<string | undefined> {
  const { repository, folder, branch } = worktree;
  const isThere = existsSync(folder);
  if (!isThere && !existsSync(repository)) return undefined;
  const tips = (await hasBranch(worktree)) ? [`refs/heads/${branch}`] : [];
  if (isThere) {
    const status = ["status", "--porcelain", "--untracked-files=normal", "--ignored", "--ignore-submodules=none"];
    const changes = (await git(folder, status)).split("\n").filter(Boolean);
    if (changes.some((line) => !line.startsWith("!!"))) return `${folder} has uncommitted changes`;
    if (changes.length > 0) return `${folder} has files that git ignores`;
    tips.push((await git(folder, ["rev-parse", "HEAD"])).trim());
  }
  if (tips.length === 0) return undefined;
  // Another agent's branch is no safe place: it may be the next to go.
  const elsewhere = ["--not", "HEAD", "--exclude=orcr/*", "--branches", "--tags", "--remotes"];
  const unmerged = await git(repository, ["rev-list", "-n", "1", ...tips, ...elsewhere]);
  return unmerged ? `${isThere ? folder : `the branch ${branch}`} has commits that are not merged` : undefined;
}

/** Only for a worktree with no unsaved work. Git checks the folder once more, since the removal is not forced. */
export async function removeWorktree(worktree: Worktree): Promise<void> {
  const { repository, folder, branch } = worktree;
  if (!existsSync(repository)) return;
  const isListed = (await git(repository, ["worktree", "list", "--porcelain"])).includes(`worktree ${folder}\n`);
  if (isListed) await git(repository, ["worktree", "remove", folder]);
  if (await hasBranch(worktree)) await git(repository, ["branch", "--quiet", "-D", branch]);
}
