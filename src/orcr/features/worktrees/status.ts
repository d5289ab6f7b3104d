import { itemsOf } from "../../system/git.js";
import type { Checkout } from "./checkout.js";
import { gitDirOf } from "./places.js";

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

/** Names an untracked repository inside the worktree. No commit of the outer one would keep its work. */
export function innerRepository(entries: PathStatus[]): string | undefined {
  const untracked = entries.find(({ kind, path }) => kind === "untracked" && path.endsWith("/"));
  return untracked && `${untracked.path} is a repository of its own`;
}
