// From a linked worktree the repository is read-only, but git takes a lock at the top of it for a rebase, and writes a
// stash among its refs. So each command gets scratch folders there, with all that the real ones hold mounted in them.
import { join } from "node:path";
import type { Layout } from "./access.js";
import type { Cover } from "./bubblewrap.js";
import { entriesIn, entryAt } from "./disk.js";
import { filesOf, type Policy } from "./policy.js";
import type { Repository } from "./repository.js";
import { stashFoldersOf } from "./stash.js";

/** Git would make these if they are missing, and what it wrote there would be lost with the scratch folder. */
const NEVER_SCRATCH = ["lfs", "annex", "refs/tags", "refs/remotes", "refs/notes", "refs/replace"];

/** Not for a whole program: its mounts last for hours, and one on `packed-refs` would miss a later `git gc`. */
export const hasWorktreeView = ({ mode, state }: Policy, { gitDir, common }: Repository): boolean =>
  process.platform === "linux" && mode === "ask" && !state && gitDir !== common && !entryAt(join(common, "reftable"));

export function worktreeView(policy: Policy, layout: Layout): Cover[] {
  const { repository } = layout;
  if (!repository || !hasWorktreeView(policy, repository)) return [];
  const { common } = repository;
  const [refs, logs, refLogs] = [join(common, "refs"), join(common, "logs"), join(common, "logs/refs")];
  const scratch = [common, refs, logs, refLogs];
  if (scratch.some((folder) => layout.at(folder) !== "read")) return [];

  const real = scratch.flatMap((folder) =>
    entriesIn(folder)
      .filter((entry) => (folder === common || folder === logs ? !entry.name.endsWith(".lock") : entry.isDirectory()))
      .map(({ name }) => join(folder, name)),
  );
  const laidOut = new Set(layout.changes.map(([path]) => path));
  const isOrdinary = (path: string) => !scratch.includes(path) && !laidOut.has(path);
  const missing = (names: string[]) => names.map((name) => join(common, name)).filter((path) => !entryAt(path));
  const own = stashFoldersOf(policy.dir);
  return [
    { path: common, options: ["--tmpfs", common] },
    { path: refs, options: ["--bind", own.refs, refs] },
    { path: refLogs, options: ["--bind", own.logs, refLogs] },
    ...real.filter(isOrdinary).map((path) => ({ path, options: ["--ro-bind-try", path, path] })),
    ...missing(NEVER_SCRATCH).map((path) => ({ path, options: ["--tmpfs", path, "--remount-ro", path] })),
    // Otherwise `git pack-refs` would move the agent's branch into a scratch file.
    ...missing(["packed-refs"]).map((path) => ({ path, options: ["--ro-bind", filesOf(policy.dir).empty, path] })),
  ];
}
