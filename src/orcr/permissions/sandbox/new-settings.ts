// Agent programs' settings that a command wrote where no placeholder stood, such as in a new subfolder.
import { basename, dirname, join } from "node:path";
import { setAside } from "./disarm.js";
import { entriesIn, entryAt } from "./disk.js";
import { PROJECT_SETTINGS } from "./never-written.js";
import { isPlaceholder } from "./placeholders.js";
import { tryGit } from "./repository.js";

/** A file system's clock runs a little behind. */
const CLOCK_SLACK_MS = 50;

function holdsNewFile(path: string, since: number): boolean {
  const entry = entryAt(path);
  if (entry?.isDirectory()) return entriesIn(path).some(({ name }) => holdsNewFile(join(path, name), since));
  return entry !== undefined && entry.ctimeMs >= since - CLOCK_SLACK_MS;
}

/** A checkout or a clone brought it, and git would take its going for a change. */
const isCommitted = (path: string) =>
  tryGit(dirname(path), ["cat-file", "-e", `HEAD:./${basename(path)}`]) !== undefined;

/** `paths` were not there when the commands began, at the time `since`. */
export function setAsideNewSettings(paths: string[], since: number): void {
  for (const path of paths) {
    const isNew = PROJECT_SETTINGS.includes(basename(path)) && holdsNewFile(path, since) && !isPlaceholder(path);
    if (isNew && !isCommitted(path)) setAside(path);
  }
}
