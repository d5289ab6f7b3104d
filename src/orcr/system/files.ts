import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

const MAX_LINKS = 40;
const LONGEST_PATH = 4096;

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

function follow(path: string, links: number): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return resolve(path);
    const folder = follow(dirname(path), links);
    const whole = join(folder, basename(path));
    const target = links < MAX_LINKS ? linkTarget(whole) : undefined;
    // Not `join`, which would apply a `..` before the link in front of it.
    return target === undefined ? whole : follow(isAbsolute(target) ? target : `${folder}/${target}`, links + 1);
  }
}

/** Where a write to `path` would land: through every symbolic link, even one whose target does not exist yet. */
export function realPath(path: string): string {
  // No system opens a longer path, but a tool may tidy it first, or make the folders at its start.
  const usable = path.length > LONGEST_PATH ? resolve(path) : path;
  const cut = usable.length > LONGEST_PATH ? usable.lastIndexOf(sep, LONGEST_PATH) : usable.length;
  return follow(usable.slice(0, cut) || sep, 0) + usable.slice(cut);
}
