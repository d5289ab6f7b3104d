// The changes to the real disk that a layout needs while commands run, and their undoing. They are written down first,
// so that any later process can undo them. Agents may share a folder, and then the last one to leave does.
import { readlinkSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../system/files.js";
import { isOpenAt, isReadable, type Layout, type Openings } from "./access.js";
import type { Cover } from "./bubblewrap.js";
import { disarmGitFolder, restoreLink, setAside } from "./disarm.js";
import { entriesIn, entryAt, foldersAbove, jsonAt, replaceFile, unique } from "./disk.js";
import { excludeFileOf, markUnchanged, trackedAmong, writeExcludes } from "./git-view.js";
import { historyMounts } from "./history.js";
import { writableRoots } from "./layout.js";
import { controlsIn, isRepositoryMarker } from "./never-written.js";
import { expectSettings, setAsideNewSettings, startWatching } from "./new-settings.js";
import { isBlank, makePlaceholder, neededToStart, removePlaceholder, standsForFile } from "./placeholders.js";
import { filesOf, type Policy } from "./policy.js";
import { reachesAddress } from "./reach.js";
import { findRepository, gitFoldersOf } from "./repository.js";

interface Guards {
  placeholders: string[];
  /** Hidden files that git has been told to pass over, in the working tree at `top`. */
  marked: string[];
  top: string;
  /** Where each guarded link led. */
  links: Record<string, string>;
  /** The settings and repositories that were in the writable folders before the commands. */
  found?: string[];
  /** Where any of the commands could write. */
  openings?: Openings;
}

const guardsOf = (dir: string) => jsonAt<Guards>(filesOf(dir).held);
const saveGuards = (dir: string, guards: Guards) => replaceFile(filesOf(dir).held, JSON.stringify(guards));

/** What all the sandboxes beside the one in `dir` hold between them. */
function heldByAny(dir: string) {
  const folder = dirname(filesOf(dir).held);
  const all = entriesIn(folder).flatMap(({ name }) => jsonAt<Guards>(join(folder, name)) ?? []);
  return {
    placeholders: new Set(all.flatMap(({ placeholders }) => placeholders)),
    marked: new Set(all.flatMap(({ marked }) => marked)),
  };
}

const controlsNow = (policy: Policy) => controlsIn(writableRoots(policy));

/**
 * What to guard in the writable folders. While commands run, nothing new is added: one of them could swap it for a link
 * as it is being mounted, and so have any folder mounted in its place.
 */
export const controlsToGuard = (policy: Policy): string[] =>
  guardsOf(policy.dir)?.found?.filter(entryAt) ?? [...controlsNow(policy)];

/** Where placeholders must stand: for each guarded path that a command could make, its first part that is missing. */
function placeholdersFor(layout: Layout, isMissing: (path: string) => boolean): string[] {
  const needed = layout.changes.filter(([path, access]) => access === "read" && layout.at(dirname(path)) === "write");
  return needed.flatMap(([path]) => {
    const first = [path, ...foldersAbove(path)].findLast(isMissing);
    return first && layout.at(dirname(first)) === "write" ? [first] : [];
  });
}

/** Readies the disk for `layout`, and adds the placeholders to it. Gives what git is to see replaced. */
export function raiseGuards(policy: Policy, layout: Layout, found: string[]): Cover[] {
  const { dir, mode } = policy;
  const { repository } = layout;
  const top = repository?.top ?? "";
  const before = guardsOf(dir);
  const held = heldByAny(dir);
  const isMissing = (path: string) => held.placeholders.has(path) || !entryAt(path);
  // Seatbelt guards paths whether or not they exist.
  const mounts = process.platform === "linux";
  const standIns = mounts ? unique(placeholdersFor(layout, isMissing)) : [];
  const hidden = layout.changes.filter(([path, access]) => !isReadable(access) && entryAt(path)).map(([path]) => path);
  const covered = [...standIns, ...hidden].filter((path) => isWithin(top, path));
  const exclude = mounts && repository && covered.length > 0 ? excludeFileOf(repository) : undefined;
  const history = historyMounts(policy, repository);
  const mountPoints = [...(exclude ? [exclude] : []), ...history].flatMap((path) => [
    ...foldersAbove(path).reverse(),
    path,
  ]);
  const placeholders = [
    ...mountPoints.filter(isMissing),
    ...standIns,
    ...neededToStart(policy, standIns).filter(isMissing),
  ];
  // A mark of the owner's own is left alone.
  const tracked = (repository ? trackedAmong(repository, [...hidden, ...standIns.filter(isBlank)]) : []).filter(
    ({ path, marked }) => !marked || held.marked.has(path),
  );
  saveGuards(dir, {
    placeholders: unique([...(before?.placeholders ?? []), ...placeholders]),
    marked: unique([...(before?.marked ?? []), ...tracked.map(({ path }) => path)]),
    top,
    links: { ...Object.fromEntries([...layout.links].map((link) => [link, readlinkSync(link)])), ...before?.links },
    found,
    openings: layout.openings(before?.openings),
  });

  for (const path of placeholders) makePlaceholder(path);
  for (const path of standIns) layout.restrict(path, "read");
  const unmarked = tracked.filter(({ marked }) => !marked).map(({ path }) => path);
  if (!markUnchanged(top, unmarked, true) && mode !== "read-only")
    throw new Error(`git's index in ${top} is in use, so hidden files cannot be kept out of commits. Try again.`);
  if (exclude && repository) writeExcludes(filesOf(dir).exclude, repository, covered);
  const replacing = (path: string, source: string) => ({ path, options: ["--ro-bind", source, path] });
  return [
    ...(exclude && entryAt(exclude)?.isFile() ? [replacing(exclude, filesOf(dir).exclude)] : []),
    ...history.filter(entryAt).map((path) => replacing(path, filesOf(dir).history)),
  ];
}

function disarmRepository(policy: Policy, marker: string, { links, openings = {} }: Guards): void {
  const folders = gitFoldersOf(marker);
  const isWritable = (path: string) => isOpenAt(openings, path);
  // It leads to another agent's folder, where nothing would undo what that one writes.
  const isForeign = (folder: string) => isWithin(policy.home, folder) && !isWritable(folder);
  const own = findRepository(policy.folders[0] ?? "/")?.common;
  if (isWritable(marker) && folders.some((folder) => isForeign(folder) && !(own && isWithin(own, folder))))
    setAside(marker);
  for (const folder of folders)
    disarmGitFolder(folder, {
      top: dirname(marker),
      isOpen: (path) => isWritable(path) && !(path in links),
      isReachable: (url) => reachesAddress(policy, url),
    });
}

/** Puts right what the commands so far could do in spite of the mounts. Gives the controls that no mount guards. */
export function inspectGuards(policy: Policy): string[] {
  const guards = guardsOf(policy.dir);
  for (const [link, target] of Object.entries(guards?.links ?? {})) restoreLink(link, target);
  if (!guards?.found) return [];
  const paths: string[] = [];
  for (const path of controlsNow(policy)) {
    if (isRepositoryMarker(path)) disarmRepository(policy, path, guards);
    if (!guards.found.includes(path)) paths.push(path);
  }
  setAsideNewSettings(policy, { paths, placeholders: guards.placeholders });
  return paths;
}

/** Takes the settings that appear from now on for a command's. `unguarded` is what `inspectGuards` has just given. */
export function watchSettings(policy: Policy, unguarded = inspectGuards(policy)): void {
  const placeholders = guardsOf(policy.dir)?.placeholders;
  if (placeholders) startWatching(policy.dir, { paths: [...unguarded, ...placeholders], placeholders });
}

/** Takes away each folder that stands where an approved call will write a file, whichever sandboxes hold it. */
export function makeWayFor(dir: string, isWanted: (path: string) => boolean): void {
  for (const { name } of entriesIn(dirname(filesOf(dir).held))) {
    const other = join(dirname(dir), basename(name, ".json"));
    const guards = guardsOf(other);
    const paths = guards?.placeholders.filter((path) => standsForFile(path) && isWanted(path)) ?? [];
    if (!guards || paths.length === 0) continue;
    saveGuards(other, { ...guards, placeholders: guards.placeholders.filter((path) => !paths.includes(path)) });
    expectSettings(other, paths);
    for (const path of paths) removePlaceholder(path);
  }
}

/** Only for a sandbox in which nothing runs: removing a placeholder also removes the mount on it. */
export function lowerGuards(dir: string): void {
  const guards = guardsOf(dir);
  if (!guards) return;
  rmSync(filesOf(dir).held, { force: true });
  const others = heldByAny(dir);
  for (const path of guards.placeholders.toReversed()) if (!others.placeholders.has(path)) removePlaceholder(path);
  const marked = guards.marked.filter((path) => !others.marked.has(path));
  // If the index is in use, the next command's end tries again.
  if (!markUnchanged(guards.top, marked, false) && entryAt(guards.top))
    saveGuards(dir, { ...guards, placeholders: [], marked, links: {}, found: undefined, openings: {} });
}
