import { constants, cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { Env } from "../../contract/protocol.js";
import { noteOrigins } from "../../permissions/origins.js";
import { projectsOf } from "../../permissions/projects.js";
import type { Settings } from "../../system/config/settings.js";
import { isWithin, realPath } from "../../system/files.js";
import { git, itemsOf, orNone } from "../../system/git.js";
import type { Worktree } from "../agents/record.js";
import type { Checkout } from "./checkout.js";
import { commandFailed } from "./checkout.js";
import { noteMade } from "./made.js";
import { gitDirOf, notesOf, readRef, refOf, repositoryOf } from "./places.js";
import { readStatus } from "./status.js";
import { readSubmodules } from "./submodules.js";

const INCLUDE_FILE = ".worktreeinclude";

/** Makes the worktree's folder and branch, with no files yet. Gives the commit that a new branch starts from. */
export async function addWorktree(worktree: Worktree, env: Env): Promise<string | undefined> {
  const { folder, branch, start = worktree.base, source, earlierSources = [] } = worktree;
  if (source) noteOrigins(folder, [source, ...earlierSources]);
  const place = repositoryOf(worktree, env);
  // Forced, in case someone deleted the folder by hand and git still lists it.
  const add = ["worktree", "add", "--quiet", "--force", "--no-checkout"];
  if (await readRef(place, refOf(worktree))) return void (await git(place, [...add, folder, branch]));
  const found = await git(place, ["rev-parse", "--quiet", "--verify", `${start}^{commit}`]).catch(orNone);
  // The branch of the agent that asked for this one goes when that agent does.
  if (!found && !start.startsWith("refs/heads/orcr/")) throw new Error(`${start} no longer names a commit.`);
  const base = found?.trim() ?? worktree.base;
  await git(place, [...add, "-b", branch, folder, base]);
  return base;
}

/** git-crypt looks for its keys in the worktree's own git folder. */
function shareKeys(worktree: Worktree): void {
  const [keys, link] = [worktree.repository, gitDirOf(worktree)].map((folder) => join(folder, "git-crypt")) as [
    string,
    string,
  ];
  if (existsSync(keys) && !existsSync(link)) symlinkSync(keys, link);
}

/** Copies in the files that git ignores and `.worktreeinclude` names. Says whether there were any. */
async function copyIncluded({ source, folder }: Worktree, env: Env): Promise<boolean> {
  if (!source || !existsSync(join(source, INCLUDE_FILE))) return false;
  const place = { folder: source, env };
  const named = await git(place, ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${INCLUDE_FILE}`]);
  const paths = itemsOf((await git(place, ["check-ignore", "-z", "--stdin"], named).catch(orNone)) ?? "");
  for (const [index, path] of paths.entries()) {
    const copy = join(folder, path);
    // A link among the committed files must not lead a copy out of the worktree.
    if (!isWithin(folder, realPath(copy))) continue;
    const how = {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
    };
    cpSync(join(source, path), copy, how);
    // It may be all of node_modules, and the server must go on answering.
    if (index % 50 === 49) await breathe();
  }
  return paths.length > 0;
}

/** The `setup` or `check` of the innermost project that has one, with the folder of the worktree to run it in. */
export function projectCommand(settings: Settings, { folder }: Worktree, cwd: string, which: "setup" | "check") {
  const project = projectsOf(settings.config.projects, cwd).findLast((found) => found.settings[which]);
  const command = project?.settings[which];
  return command ? { command, cwd: project.folders.find((found) => isWithin(folder, found)) ?? folder } : undefined;
}

/** Checks out a new worktree's files, copies in the ignored ones that are wanted, and runs the project's set-up. */
export async function fill(checkout: Checkout, cwd: string, settings: Settings, stop: AbortSignal): Promise<void> {
  const { worktree, env } = checkout;
  shareKeys(worktree);
  await checkout.git(["read-tree", "--reset", "-u", "HEAD"]);
  for (const folder of [cwd, notesOf(worktree)]) mkdirSync(folder, { recursive: true });
  const copied = await copyIncluded(worktree, env);
  const setup = projectCommand(settings, worktree, cwd, "setup");
  if (setup) {
    const late = AbortSignal.timeout(settings.ms("max_check"));
    const { code, output } = await checkout.run(setup.command, {
      cwd: setup.cwd,
      signal: AbortSignal.any([stop, late]),
      strict: true,
    });
    if (code !== 0) throw commandFailed("setup", setup.command, { code, output }, late.aborted);
  }
  if (!copied && !setup) return;
  const hasSubmodules = existsSync(join(worktree.folder, ".gitmodules"));
  const unseen = hasSubmodules ? (await readSubmodules(checkout)).unseen : [];
  noteMade(worktree, [...(await readStatus(checkout)).entries, ...unseen]);
}
