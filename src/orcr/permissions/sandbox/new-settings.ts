// Agent programs' settings that a command wrote where no placeholder stood, such as in a new subfolder.
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInFolders } from "../bounds.js";
import { setAside } from "./disarm.js";
import { allEntriesIn, entryAt, isShut, jsonAt, replaceFile } from "./disk.js";
import { isProgramSettings } from "./never-written.js";
import { isPlaceholder } from "./placeholders.js";
import { filesOf, type Policy } from "./policy.js";
import { tryGit } from "./repository.js";

/** The settings and repositories that were not there when the guards were raised, and the placeholders among them. */
export interface Newcomers {
  paths: string[];
  placeholders: string[];
}

/** When a file there last changed, or 0 if there is none. */
function lastChange(path: string): number {
  const entry = entryAt(path);
  if (!entry?.isDirectory() || isShut(entry)) return entry?.ctimeMs ?? 0;
  return allEntriesIn(path).reduce((last, { name }) => Math.max(last, lastChange(join(path, name))), 0);
}

/** It changes when a command may have written there. None can write in a placeholder, unless it has been made anew. */
const stampOf = (path: string, { placeholders }: Newcomers) =>
  placeholders.includes(path) ? entryAt(path)?.birthtimeMs : lastChange(path);

/** From now on, settings that appear or change are taken for a command's. A watch that has begun goes on. */
export function startWatching(dir: string, newcomers: Newcomers): void {
  const { watching } = filesOf(dir);
  if (entryAt(watching)) return;
  const stamps = newcomers.paths.filter(isProgramSettings).map((path) => [path, stampOf(path, newcomers)]);
  replaceFile(watching, JSON.stringify(Object.fromEntries(stamps)));
}

/** From now on they are taken for the owner's, or for those of a call that the owner approved. */
export const stopWatching = (dir: string): void => rmSync(filesOf(dir).watching, { force: true });

/** How long an approved call may take to write its file. */
const EXPECTED_MS = 60_000;

/** The first version of each that soon appears is an approved call's. A stamp below zero says until when. */
export function expectSettings(dir: string, paths: string[]): void {
  restamp(dir, Object.fromEntries(paths.map((path) => [path, -(Date.now() + EXPECTED_MS)])));
}

function restamp(dir: string, stamps: Record<string, number | undefined>): void {
  const { watching } = filesOf(dir);
  const before = jsonAt<Record<string, number>>(watching);
  if (before) replaceFile(watching, JSON.stringify({ ...before, ...stamps }));
}

/** A checkout or a clone brought it, and git would take its going for a change. */
const isCommitted = (path: string) =>
  tryGit(dirname(path), ["cat-file", "-e", `HEAD:./${basename(path)}`]) !== undefined;

export function setAsideNewSettings(policy: Policy, newcomers: Newcomers): void {
  const before = jsonAt<Record<string, number>>(filesOf(policy.dir).watching);
  if (!before) return;
  const isNew = (path: string) => stampOf(path, newcomers) !== before[path] && lastChange(path) > 0;
  for (const path of newcomers.paths.filter((path) => isProgramSettings(path) && isInFolders(path, policy))) {
    if (!isNew(path)) continue;
    if (lastChange(path) < -(before[path] ?? 0)) restamp(policy.dir, { [path]: stampOf(path, newcomers) });
    else if (!isPlaceholder(path) && !isCommitted(path)) setAside(path);
  }
}
