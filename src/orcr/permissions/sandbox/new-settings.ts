// Agent programs' settings that a command wrote where no placeholder stood, such as in a new subfolder.
import { rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInFolders } from "../bounds.js";
import { setAside } from "./disarm.js";
import { entriesIn, entryAt } from "./disk.js";
import { isProgramSettings } from "./never-written.js";
import { isPlaceholder } from "./placeholders.js";
import { filesOf, type Policy } from "./policy.js";
import { tryGit } from "./repository.js";

/** From now on, new settings are taken for a command's. The file's time is by the same clock as theirs. */
export const startWatching = (dir: string): void => writeFileSync(filesOf(dir).watching, `${Date.now()}`);

/** From now on they are taken for the owner's, or for those of a call that the owner approved. */
export const stopWatching = (dir: string): void => rmSync(filesOf(dir).watching, { force: true });

function holdsNewFile(path: string, since: number): boolean {
  const entry = entryAt(path);
  if (entry?.isDirectory()) return entriesIn(path).some(({ name }) => holdsNewFile(join(path, name), since));
  return entry !== undefined && entry.ctimeMs >= since;
}

/** A checkout or a clone brought it, and git would take its going for a change. */
const isCommitted = (path: string) =>
  tryGit(dirname(path), ["cat-file", "-e", `HEAD:./${basename(path)}`]) !== undefined;

/** `unguarded` is the settings and repositories that no mount protects. */
export function setAsideNewSettings(policy: Policy, unguarded: string[]): void {
  const since = entryAt(filesOf(policy.dir).watching)?.ctimeMs;
  if (since === undefined) return;
  for (const path of unguarded.filter((path) => isProgramSettings(path) && isInFolders(path, policy)))
    if (holdsNewFile(path, since) && !isPlaceholder(path) && !isCommitted(path)) setAside(path);
}
