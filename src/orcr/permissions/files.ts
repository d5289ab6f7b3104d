import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

const MAX_LINKS = 40;

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where a write to `path` would land: through every symbolic link, even one whose target does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return resolve(path);
    const folder = realPath(dirname(path), links);
    const whole = join(folder, basename(path));
    const target = links < MAX_LINKS ? linkTarget(whole) : undefined;
    // Not `join`, which would apply a `..` before the link in front of it.
    return target === undefined ? whole : realPath(isAbsolute(target) ? target : `${folder}/${target}`, links + 1);
  }
}
