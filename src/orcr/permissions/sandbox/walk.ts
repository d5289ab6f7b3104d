// Finds files before each command, quickly: a folder is read again only when it has changed.
import { join } from "node:path";
import { allEntriesIn, entryAt, isShut } from "./disk.js";

/** Too big to search for every command. */
const SKIPPED = new Set(["node_modules", ".git", ".venv", "__pycache__"]);
/** A file system's clock is coarse, so a folder that changed this recently may change again under the same time. */
const SETTLED_MS = 20;

export interface Search {
  root: string;
  /** A match is not entered. */
  matches(path: string, name: string): boolean;
  /** How many levels of folders to enter. */
  depth?: number;
  maxFolders: number;
  /** Whether a folder that cannot be entered is a match, since it may hold one. */
  shutMatches?: boolean;
}

interface Listing {
  changed: number;
  found: string[];
  folders: string[];
}

/** Gives a function that finds the matches, the shallowest first. It follows no link. */
function searcher({ root, matches, depth = Infinity, maxFolders, shutMatches }: Search): () => string[] {
  let known = new Map<string, Listing>();

  function list(folder: string): Listing {
    const status = entryAt(folder);
    if (shutMatches && isShut(status)) return { changed: Number.NaN, found: [folder], folders: [] };
    const changed = status?.ctimeMs ?? Number.NaN;
    const before = known.get(folder);
    if (before?.changed === changed) return before;
    const listing: Listing = {
      changed: Date.now() - changed > SETTLED_MS ? changed : Number.NaN,
      found: [],
      folders: [],
    };
    for (const entry of allEntriesIn(folder, status)) {
      const path = join(folder, entry.name);
      if (matches(path, entry.name)) listing.found.push(path);
      else if (entry.isDirectory() && !SKIPPED.has(entry.name)) listing.folders.push(path);
    }
    return listing;
  }

  return () => {
    const seen = new Map<string, Listing>();
    for (let level = [root], entered = 0; level.length > 0 && entered <= depth; entered++) {
      level = level.slice(0, maxFolders - seen.size).flatMap((folder) => {
        const listing = list(folder);
        seen.set(folder, listing);
        return listing.folders;
      });
    }
    // Making many folders must not push an earlier match out of reach.
    if (seen.size >= maxFolders)
      for (const [folder, { found }] of known)
        if (found.length > 0 && !seen.has(folder)) seen.set(folder, list(folder));
    known = seen;
    return [...seen.values()].flatMap(({ found }) => found);
  };
}

const KEPT_SEARCHES = 64;
const searches = new Map<string, () => string[]>();

/** Runs a search, with what the last one of the same `name` learnt. Only the latest few are remembered. */
export function search(name: string, describe: () => Search): string[] {
  const find = searches.get(name) ?? searcher(describe());
  searches.delete(name);
  searches.set(name, find);
  if (searches.size > KEPT_SEARCHES) searches.delete(searches.keys().next().value as string);
  return find();
}
