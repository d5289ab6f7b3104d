// What was in a worktree before its agent started: the copied files, and what the set-up command made or changed.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, entryAt } from "../../permissions/sandbox/disk.js";
import type { Worktree } from "../agents/record.js";
import { blockerOf } from "./paths.js";
import { notesOf } from "./places.js";
import type { PathStatus } from "./status.js";

interface Made extends PathStatus {
  stamp: string;
}

const FOLDER = "folder";
const madeFile = (worktree: Worktree) => join(notesOf(worktree), "made.json");

export const isTracked = ({ kind }: PathStatus) => kind !== "ignored" && kind !== "untracked";

/** A tracked file is known by its content, since a stash, a second install or a landing writes it anew. */
function stampOf({ folder }: Worktree, entry: PathStatus): string {
  const path = join(folder, entry.path);
  const stats = entryAt(path);
  if (!stats) return "absent";
  if (stats.isDirectory()) return FOLDER;
  const kind = `${stats.isFile()} ${stats.mode & 0o100}`;
  const content = isTracked(entry) && attempt(() => (stats.isFile() ? readFileSync(path) : readlinkSync(path)));
  return `${kind} ${content ? createHash("sha256").update(content).digest("hex") : `${stats.size} ${stats.mtimeMs}`}`;
}

export function noteMade(worktree: Worktree, entries: PathStatus[]): void {
  const made = entries.map((entry): Made => ({ ...entry, stamp: stampOf(worktree, entry) }));
  writeFileSync(madeFile(worktree), JSON.stringify(made));
}

function readMade(worktree: Worktree): Made[] {
  const file = madeFile(worktree);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
}

export const madePaths = (worktree: Worktree) => readMade(worktree).map(({ path }) => path);

const isIntact = (worktree: Worktree, made: Made | undefined) =>
  made !== undefined && !blockerOf(worktree.folder, made.path) && made.stamp === stampOf(worktree, made);

/** The entries that are the agent's doing. */
export function agentsOwn(worktree: Worktree, entries: PathStatus[]): PathStatus[] {
  const made = new Map(readMade(worktree).map((entry) => [entry.path, entry]));
  return entries.filter(({ path }) => !isIntact(worktree, made.get(path)));
}

/** Set-up's changes to files that git does not ignore, where the agent has left them as they were. */
export const setUpChanges = (worktree: Worktree): PathStatus[] =>
  readMade(worktree).filter((made) => made.kind !== "ignored" && made.stamp !== FOLDER && isIntact(worktree, made));
