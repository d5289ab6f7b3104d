// The working trees that a worktree is a copy of. Git knows no way back to a linked one, to a submodule's folder, or
// to one whose git folder is kept apart, so orcr notes where each of its own worktrees came from.
import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "../system/files.js";
import { findHome, type Home } from "../system/home.js";
import { jsonAt, replaceFile } from "./sandbox/disk.js";
import { repositoryAt } from "./sandbox/repository.js";

export const worktreesOf = (home: Home) => join(realPath(home.root), "worktrees");

/** orcr's own files about a worktree, which no agent can write. */
export const notesBeside = (folder: string) => join(dirname(folder), ".notes", basename(folder));

const noteOf = (folder: string) => join(notesBeside(folder), "origins.json");

export function noteOrigins(folder: string, origins: string[]): void {
  mkdirSync(notesBeside(folder), { recursive: true });
  replaceFile(noteOf(folder), JSON.stringify(origins));
}

/** The nearest first. A note counts only in orcr's home, since an agent could write one in its own folder. */
export function notedOrigins(folder: string): string[] {
  const above = dirname(folder);
  const isOwn = basename(above) === "worktrees" && above === worktreesOf(findHome());
  return (isOwn && jsonAt<string[]>(noteOf(folder))) || [];
}

/** For a linked worktree: its repository's main working tree, or else the git folder that they share. */
export function mainTreeOf(root: string): string | undefined {
  const { gitDir, common } = repositoryAt(root) ?? {};
  if (!common || gitDir === common) return undefined;
  return basename(common) === ".git" ? dirname(common) : common;
}
