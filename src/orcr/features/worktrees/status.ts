import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { itemsOf } from "../../system/git.js";
import type { Worktree } from "../agents/record.js";
import type { Checkout } from "./checkout.js";
import { gitDirOf, notesOf } from "./places.js";

export interface PathStatus {
  path: string;
  /** `staged` has no further change in the file itself. A folder's path ends in a slash. */
  kind: "staged" | "changed" | "unmerged" | "untracked" | "ignored";
}

/** Looking inside a submodule would run whatever its own configuration names. */
const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignored=matching",
  "--ignore-submodules=dirty",
];
const ENTRY = /^(?:1 .(.)(?: \S+){6}|u(?: \S+){9}|[?!]) (.*)$/s;
const KINDS: Record<string, PathStatus["kind"]> = { u: "unmerged", "?": "untracked", "!": "ignored" };

export async function readStatus(checkout: Checkout, gitDir = gitDirOf(checkout.worktree)) {
  const items = itemsOf(await checkout.git(STATUS, { gitDir }));
  const entries = items.flatMap((item): PathStatus | [] => {
    const [, inFile, path] = ENTRY.exec(item) ?? [];
    return path ? { path, kind: KINDS[item.charAt(0)] ?? (inFile === "." ? "staged" : "changed") } : [];
  });
  return { head: /^# branch\.oid ([0-9a-f]+)$/.exec(items[0] ?? "")?.[1], entries };
}

const madeFile = (worktree: Worktree) => join(notesOf(worktree), "made.json");

function stampOf({ folder }: Worktree, path: string): string {
  const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
  return !stats || stats.isDirectory() ? String(Boolean(stats)) : `${stats.size} ${stats.mtimeMs}`;
}

/** Notes what is in the worktree before its agent starts: the copied files, and what the set-up command made. */
export function noteMade(worktree: Worktree, entries: PathStatus[]): void {
  writeFileSync(madeFile(worktree), JSON.stringify(entries.map(({ path }) => [path, stampOf(worktree, path)])));
}

function readMade(worktree: Worktree): [path: string, stamp: string][] {
  const file = madeFile(worktree);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
}

export const madePaths = (worktree: Worktree) => readMade(worktree).map(([path]) => path);

/** The entries that are the agent's doing. */
export function agentsOwn(worktree: Worktree, entries: PathStatus[]): PathStatus[] {
  const made = new Map(readMade(worktree));
  return entries.filter(({ path }) => !made.has(path) || made.get(path) !== stampOf(worktree, path));
}

/** Names an untracked repository inside the worktree. No commit of the outer one would keep its work. */
export function innerRepository(entries: PathStatus[]): string | undefined {
  const untracked = entries.find(({ kind, path }) => kind === "untracked" && path.endsWith("/"));
  return untracked && `${untracked.path} is a repository of its own`;
}
