// The changes to the real disk that a layout needs while commands run, and their undoing. They are written down first,
// so that any later process can undo them.
import { readlinkSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../system/files.js";
import { disarmRepository, restoreLink } from "./disarm.js";
import { entryAt, foldersAbove, jsonAt, replaceFile, unique } from "./disk.js";
import { excludeFileOf, markUnchanged, trackedAmong, writeExcludes } from "./git-view.js";
import { controlsWithin, isReadable, type Layout, writableRoots } from "./layout.js";
import { giveUpLease, isPlaceholder, releasePlaceholder, takeLease, takePlaceholder } from "./placeholders.js";
import { filesOf, type Policy } from "./policy.js";

interface Held {
  placeholders: string[];
  /** Hidden files that git has been told to pass over, in the working tree at `top`. */
  marked: string[];
  top?: string;
  links: Record<string, string>;
  /** The repositories that were there before the commands. */
  repositories: string[];
}

const heldBy = (dir: string) => jsonAt<Held>(filesOf(dir).held);
const markLease = (top: string, path: string) => `${join(top, path)}\0marked`;

const repositoriesIn = (policy: Policy) =>
  writableRoots(policy)
    .flatMap((root) => controlsWithin(root))
    .filter((path) => /^(\.git|HEAD)$/.test(basename(path)));

/** Where placeholders must stand: for each guarded path that a command could make, its first part that is missing. */
function placeholdersFor(layout: Layout, dir: string): string[] {
  const needed = layout.changes.filter(([path, access]) => access === "read" && layout.at(dirname(path)) === "write");
  return needed.flatMap(([path]) => {
    const first = [path, ...foldersAbove(path)].findLast((step) => !entryAt(step) || isPlaceholder(dir, step));
    return first && layout.at(dirname(first)) === "write" ? [first] : [];
  });
}

/** Readies the disk for `layout`, and adds the placeholders to it. Gives the file that git is to see replaced, if any. */
export function raiseGuards(policy: Policy, layout: Layout): string | undefined {
  const { dir, mode } = policy;
  const { repository } = layout;
  const before = heldBy(dir);
  // Seatbelt guards paths whether or not they exist.
  const mounts = process.platform === "linux";
  const placeholders = mounts ? unique(placeholdersFor(layout, dir)) : [];
  const hidden = layout.changes.filter(([path, access]) => !isReadable(access) && entryAt(path)).map(([path]) => path);
  const covered = [...placeholders, ...hidden].filter((path) => repository && isWithin(repository.top, path));
  const exclude = mounts && repository && covered.length > 0 ? excludeFileOf(repository) : undefined;
  const needsExclude = exclude && (!entryAt(exclude) || isPlaceholder(dir, exclude));
  const top = repository?.top ?? "";
  // A mark of the owner's own is left alone.
  const tracked = (repository ? trackedAmong(repository, hidden) : []).filter(
    ({ path, marked }) => !marked || isPlaceholder(dir, markLease(top, path)),
  );
  const held: Held = {
    placeholders: unique([...(before?.placeholders ?? []), ...placeholders, ...(needsExclude ? [exclude] : [])]),
    marked: unique([...(before?.marked ?? []), ...tracked.map(({ path }) => path)]),
    top,
    links: { ...Object.fromEntries([...layout.links].map((link) => [link, readlinkSync(link)])), ...before?.links },
    repositories: before?.repositories ?? repositoriesIn(policy),
  };
  replaceFile(filesOf(dir).held, JSON.stringify(held));

  for (const path of [...placeholders, ...(needsExclude ? [exclude] : [])]) takePlaceholder(dir, path);
  for (const path of placeholders) layout.restrict(path, "read");
  for (const { path } of tracked) takeLease(dir, markLease(top, path));
  const unmarked = tracked.filter(({ marked }) => !marked).map(({ path }) => path);
  if (!markUnchanged(top, unmarked, true) && mode !== "read-only")
    throw new Error(`git's index in ${top} is in use, so hidden files cannot be kept out of commits. Try again.`);
  if (exclude && repository) writeExcludes(filesOf(dir).exclude, repository, covered);
  return exclude && entryAt(exclude)?.isFile() ? exclude : undefined;
}

/** Puts right what the commands so far could do in spite of the mounts. */
export function inspectGuards(policy: Policy): void {
  const held = heldBy(policy.dir);
  if (!held) return;
  for (const [link, target] of Object.entries(held.links)) restoreLink(link, target);
  const roots = writableRoots(policy);
  const repositories = repositoriesIn(policy);
  const fresh = repositories.filter(
    (marker) => !held.repositories.includes(marker) && !held.placeholders.includes(marker),
  );
  // The repositories that were there all along are guarded, and their worktrees are the owner's.
  const isOpen = (path: string) =>
    roots.some((root) => isWithin(root, path)) && !held.repositories.some((known) => isWithin(known, path));
  for (const marker of fresh) disarmRepository(marker, isOpen);
  if (fresh.length > 0) replaceFile(filesOf(policy.dir).held, JSON.stringify({ ...held, repositories }));
}

/** Only for a sandbox in which nothing runs: removing a placeholder also removes the mount on it. */
export function lowerGuards(dir: string): void {
  const held = heldBy(dir);
  if (!held) return;
  const { top = "" } = held;
  for (const path of held.placeholders) releasePlaceholder(dir, path);
  const last = held.marked.filter((path) => giveUpLease(dir, markLease(top, path)));
  rmSync(filesOf(dir).held, { force: true });
  if (markUnchanged(top, last, false) || !entryAt(top)) return;
  // The index is in use. The next command's end tries again.
  for (const path of last) takeLease(dir, markLease(top, path));
  replaceFile(filesOf(dir).held, JSON.stringify({ ...held, placeholders: [], marked: last, links: {} }));
}
