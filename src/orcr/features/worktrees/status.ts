import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../system/executable.js";
import type { GitPlace } from "../../system/git.js";
import { git, itemsOf } from "../../system/git.js";
import type { Worktree } from "../agents/record.js";
import type { Checkout } from "./checkout.js";
import { gitDirOf, notesOf, readRef, refOf, repositoryOf } from "./places.js";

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

/** The entries that are the agent's doing. */
export function agentsOwn(worktree: Worktree, entries: PathStatus[]): PathStatus[] {
  const file = madeFile(worktree);
  const made = new Map<string, string>(existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []);
  return entries.filter(({ path }) => !made.has(path) || made.get(path) !== stampOf(worktree, path));
}

const SUBMODULE_WORK = `git status --porcelain --ignore-submodules=none | grep -q . && echo "$displaypath"; test -z "$(git rev-list -n 1 HEAD --branches --not --remotes --tags)" || echo "$displaypath"`;

/** Names an untracked repository inside the worktree. No commit of the outer one would keep its work. */
export function innerRepository(entries: PathStatus[]): string | undefined {
  const untracked = entries.find(({ kind, path }) => kind === "untracked" && path.endsWith("/"));
  return untracked && `${untracked.path} is a repository of its own`;
}

/** Names a submodule that holds work. */
export async function submoduleWork(checkout: Checkout): Promise<string | undefined> {
  const { folder } = checkout.worktree;
  const links = (await checkout.git(["ls-files", "--stage", "-z"])).matchAll(/(?<=^|\0)160000 \S+ \d\t([^\0]*)/g);
  if (![...links].some(([, path = ""]) => existsSync(join(folder, path, ".git")))) return undefined;
  const { code, output } = await checkout.run(
    `git submodule --quiet foreach --recursive ${shellWord(SUBMODULE_WORK)}`,
    { cwd: folder },
  );
  if (code !== 0) return `a repository inside it could not be checked (${output.trim()})`;
  return output ? `the submodule ${output.split("\n")[0]} has changes, or commits that are not pushed` : undefined;
}

/** Whether these commits have any that only agents' branches do. Another agent's may be the next to go. */
export async function hasOwnCommits(place: GitPlace, tips: string[]): Promise<boolean> {
  const elsewhere = ["--not", "HEAD", "--exclude=orcr/*", "--branches", "--tags", "--remotes"];
  return tips.length > 0 && (await git(place, ["rev-list", "-n", "1", ...tips, ...elsewhere])) !== "";
}

/** What would be lost with a worktree that is there, and with its branch, if anything. */
export async function unsavedWork(checkout: Checkout): Promise<string | undefined> {
  const { worktree, env } = checkout;
  const { folder } = worktree;
  const { head, entries } = await readStatus(checkout);
  const own = agentsOwn(worktree, entries);
  if (own.some(({ kind }) => kind !== "ignored")) return `${folder} has uncommitted changes`;
  if (own.length > 0) return `${folder} has files that git ignores`;
  const place = repositoryOf(worktree, env);
  const tips = [head ?? [], (await readRef(place, refOf(worktree)))?.commit ?? []].flat();
  if (await hasOwnCommits(place, tips)) return `${folder} has commits that are not merged`;
  return innerRepository(own) ?? submoduleWork(checkout);
}
