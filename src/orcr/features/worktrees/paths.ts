// Paths within a worktree, as git gives them.

import { dirname, join } from "node:path";
import { entryAt } from "../../permissions/sandbox/disk.js";

/** git ends a folder's path with a slash. */
export const bare = (path: string) => path.replace(/\/$/, "");

/** The outermost first. */
export const foldersAbove = (path: string): string[] =>
  path.includes("/") ? [...foldersAbove(dirname(path)), dirname(path)] : [];

export const isBelow = (path: string, folders: Set<string>) => foldersAbove(path).some((above) => folders.has(above));

/** The file or link that stands where `path` needs a folder. A link could lead out of the worktree. */
export const blockerOf = (folder: string, path: string) =>
  foldersAbove(path).find((above) => entryAt(join(folder, above))?.isDirectory() === false);
