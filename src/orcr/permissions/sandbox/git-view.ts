// Keeps `git add -A` and `git clean` working where the sandbox covers files, and keeps them from recording the covers.
import { join, relative } from "node:path";
import { isWithin } from "../../system/files.js";
import { SET_ASIDE_PATTERN } from "./disarm.js";
import { entryAt, replaceFile, textAt } from "./disk.js";
import { type Repository, repositoryAt, tryGit } from "./repository.js";

const within = (top: string, paths: string[]) =>
  paths.filter((path) => path !== top && isWithin(top, path)).map((path) => relative(top, path));

export const excludeFileOf = ({ common }: Repository): string => join(common, "info/exclude");

/** The line that has git ignore exactly `path`. */
export const patternFor = ({ top }: Repository, path: string): string =>
  `/${relative(top, path)
    .replace(/[\\*?[ ]/g, "\\$&")
    .replaceAll("\n", "?")}`;

/** Writes the repository's own list of ignored paths, and `covered`, to `file`. Only commands in the sandbox see it. */
export function writeExcludes(file: string, repository: Repository, covered: string[]): void {
  const patterns = covered.filter((path) => path !== repository.top).map((path) => patternFor(repository, path));
  replaceFile(file, [textAt(excludeFileOf(repository)) ?? "", ...patterns, SET_ASIDE_PATTERN, ""].join("\n"));
}

const git = (top: string, args: string[]) => tryGit(top, ["--literal-pathspecs", ...args]);

/** Only `skip-worktree` also keeps `git stash` and `git reset --hard` from a file, but a sparse checkout owns that mark. */
function markIn(top: string): "skip-worktree" | "assume-unchanged" {
  const { gitDir = top } = repositoryAt(top) ?? {};
  return entryAt(join(gitDir, "info/sparse-checkout")) ? "assume-unchanged" : "skip-worktree";
}

/**
 * The tracked files among `hidden`, which git would take for changed or deleted. `marked` ones are those that git has
 * already been told to pass over.
 */
export function trackedAmong({ top }: Repository, hidden: string[]): { path: string; marked: boolean }[] {
  const paths = within(top, hidden).filter((path) => !/^\.git(\/|$)/.test(path));
  const listing = paths.length > 0 ? (git(top, ["ls-files", "-v", "-z", "--", ...paths]) ?? "") : "";
  const tags = markIn(top) === "skip-worktree" ? "Ss" : "Ssh";
  return [...listing.matchAll(/([HhSs]) ([^\0]+)\0/g)].map(([, tag = "", path = ""]) => ({
    path: join(top, path),
    marked: tags.includes(tag),
  }));
}

/** Tells git to pass over tracked files, or to look at them again. False if the index is in use. */
export const markUnchanged = (top: string, paths: string[], on: boolean): boolean =>
  paths.length === 0 || git(top, ["update-index", `--${on ? "" : "no-"}${markIn(top)}`, "--", ...paths]) !== undefined;
