// Looks at a disk that others change meanwhile: what is missing or closed to us is no error.
import {
  chmodSync,
  type Dirent,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "../../system/files.js";

export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export const entryAt = (path: string): Stats | undefined => attempt(() => lstatSync(path, { throwIfNoEntry: false }));

/** `realPath`, but quick for the many guarded paths that do not exist. */
export const resolved = (path: string): string =>
  entryAt(path) || dirname(path) === path ? realPath(path) : join(resolved(dirname(path)), basename(path));

export const entriesIn = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Whether we own a folder and lack some of `rights` to it. A command can take them away, and give them back later. */
const lacks = (entry: Stats | undefined, rights: number) =>
  entry?.isDirectory() === true && entry.uid !== 0 && entry.uid === process.getuid?.() && (~entry.mode & rights) !== 0;

/** A folder of our own that cannot be entered, so that nothing in it can be found or mounted. */
export const isShut = (entry: Stats | undefined): boolean => lacks(entry, 0o100);

/** Acts with all of its owner's rights to a folder, and leaves its mode as it was. */
export function withRightsTo<T>(folder: string, action: () => T, entry = entryAt(folder)): T {
  if (!entry || !lacks(entry, 0o700)) return action();
  attempt(() => chmodSync(folder, entry.mode | 0o700));
  try {
    return action();
  } finally {
    attempt(() => chmodSync(folder, entry.mode));
  }
}

/** `entriesIn`, even for a folder of ours that a command has made unlistable. */
export const allEntriesIn = (folder: string, entry = entryAt(folder)): Dirent[] =>
  lacks(entry, 0o400) ? withRightsTo(folder, () => entriesIn(folder), entry) : entriesIn(folder);

/** Only a plain file is opened: an agent can leave a pipe in its place, which would never answer. */
export const textAt = (path: string): string | undefined =>
  entryAt(path)?.isFile() ? attempt(() => readFileSync(path, "utf8")) : undefined;

export const jsonAt = <T>(path: string): T | undefined => attempt(() => JSON.parse(textAt(path) ?? "") as T);

/** No reader sees half of it. */
export function replaceFile(path: string, text: string): void {
  if (textAt(path) === text) return;
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, path);
}

/** Makes a file, whole, unless it exists. Says whether it did. */
export function publishFile(path: string, text: string): boolean {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, text, { mode: 0o600 });
  const made = attempt(() => linkSync(draft, path) ?? true) ?? false;
  rmSync(draft);
  return made;
}

/** The folders above a path, from the nearest to the root. */
export function foldersAbove(path: string): string[] {
  const folders = [];
  for (let step = path; dirname(step) !== step; step = dirname(step)) folders.push(dirname(step));
  return folders;
}

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];
