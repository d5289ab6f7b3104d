// A hidden file that was ever committed is also in git's store, where no mount can cover it. So git in the sandbox is
// given a replacement ref for each version of it, and shows a notice in `log -p`, `diff`, `grep` and `archive`.
import { closeSync, constants, ftruncateSync, mkdirSync, openSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../../system/files.js";
import { type GitPlace, git, gitBytes } from "../../system/git.js";
import { deniedNow, readDenials } from "./denied.js";
import { attempt, entriesIn, entryAt, resolved, textAt, unique } from "./disk.js";
import { filesOf, type Policy } from "./policy.js";
import { findRepository, placeOfGit, type Repository, tryGit } from "./repository.js";

const NOTICE = "The owner has hidden this file from orcr's sandbox. Do not try another way to read it.\n";
/** Git never packs the refs under `refs/worktree`, so these cannot get into the real repository. */
const REF_BASE = "refs/worktree/orcr-hidden";
const MAX_COMMITS = 10_000;
const KEPT_SCANS = 64;

interface HistoryScan {
  /** The commits whose history has been read, and the hidden files' staged versions. */
  tips: Set<string>;
  /** Every version of a hidden file. */
  versions: Set<string>;
  /** Those whose content no readable file has. Git keeps one object for equal content. */
  blobs: string[];
}

const scans = new Map<string, HistoryScan>();
const LIST_STAGED = ["--literal-pathspecs", "ls-files", "-s", "-z", "--"];

const stagedIn = (listing: string) =>
  [...listing.matchAll(/100\d{3} (\w+) 0\t([^\0]+)\0/g)].map(([, blob = "", name = ""]) => ({ blob, name }));

interface HiddenFiles {
  /** Names the repository and the patterns. */
  key: string;
  /** Those that are on the disk now. */
  present: string[];
  isHidden(name: string): boolean;
}

/** Reads only the commits that are new since the last scan. */
async function scan(place: GitPlace, { key, present, isHidden }: HiddenFiles): Promise<string[]> {
  const before = scans.get(key) ?? { tips: new Set<string>(), versions: [], blobs: [] };
  const [heads, listing] = await Promise.all([
    git(place, ["rev-list", "--no-walk", "--ignore-missing", "--all"]),
    present.length > 0 ? git(place, [...LIST_STAGED, ...present]) : "",
  ]);
  const commits = heads.split("\n").filter(Boolean);
  const staged = stagedIn(listing).map(({ blob }) => blob);
  const tips = new Set([...commits, ...staged]);
  if ([...tips].every((tip) => before.tips.has(tip))) return before.blobs;

  const options = ["--objects", "--reflog", "--ignore-missing", "--missing=allow-any", `--max-count=${MAX_COMMITS}`];
  const range = [...commits, ...[...before.tips].map((tip) => `^${tip}`)].map((line) => `${line}\n`).join("");
  const named = [...(await git(place, ["rev-list", ...options, "--stdin"], range)).matchAll(/^([\da-f]+) (.+)$/gm)];
  const objects = [...named.filter(([, , name = ""]) => isHidden(name)).map(([, object]) => object), ...staged];
  const kinds = objects.length > 0 ? await git(place, ["cat-file", "--batch-check"], `${objects.join("\n")}\n`) : "";
  const found = [...kinds.matchAll(/^([\da-f]+) blob [1-9]/gm)].map(([, blob = ""]) => blob);
  const versions = new Set([...before.versions, ...found]);
  const files = versions.size > 0 ? stagedIn(await git(place, LIST_STAGED)) : [];
  const readable = files.filter(({ blob, name }) => versions.has(blob) && !isHidden(name)).map(({ blob }) => blob);
  const blobs = [...versions].filter((blob) => !readable.includes(blob));
  if (scans.size >= KEPT_SCANS) scans.clear();
  scans.set(key, { tips, versions, blobs });
  return blobs;
}

const placeIn = ({ top }: Repository): GitPlace => ({ ...placeOfGit(top), timeoutMs: 60_000 });

/** Writes the replacement refs, in the sandbox's own folder. */
export async function hideHistory(policy: Policy): Promise<void> {
  const folder = filesOf(policy.dir).history;
  const repository = process.platform === "linux" && findRepository(policy.folders[0] ?? "/");
  if (!repository) return;
  const { top, gitDir } = repository;
  const { patterns, covers } = readDenials(policy, top);
  if (patterns.length === 0) return rmSync(folder, { recursive: true, force: true });
  const written = entriesIn(folder).map(({ name }) => name);
  const key = JSON.stringify([gitDir, patterns]);
  const present = deniedNow(policy, "read", repository).filter((path) => isWithin(top, path) && entryAt(path));
  const isHidden = (name: string) => covers(join(top, name));
  // Where git cannot read the history, neither can a command. It may be about to repair it.
  const blobs = await scan(placeIn(repository), { key, present, isHidden }).catch(() => written);
  for (const blob of written) if (!blobs.includes(blob)) rmSync(join(folder, blob), { force: true });
  const added = blobs.filter((blob) => !written.includes(blob));
  if (added.length === 0) return;
  // If the notice cannot be stored, each ref leads back to its own object, and git refuses to read that.
  const notice = await git(placeIn(repository), ["hash-object", "-w", "--stdin"], NOTICE).catch(() => undefined);
  mkdirSync(folder, { recursive: true });
  for (const blob of added) writeFileSync(join(folder, blob), notice ?? `${blob}\n`);
}

/** Where the replacement refs are to be mounted, if there are any. */
export function historyMounts({ dir }: Policy, repository: Repository | undefined): string[] {
  if (!repository || entriesIn(filesOf(dir).history).length === 0) return [];
  const paths = unique([repository.gitDir, repository.common]).map((folder) => join(folder, REF_BASE));
  return paths.filter((path) => resolved(path) === path);
}

export const HISTORY_VARIABLES = { GIT_REPLACE_REF_BASE: `${REF_BASE}/` };

/** A checkout in the sandbox writes the notice in place of a hidden file. This puts the real content there. */
export function restoreCheckouts({ dir, mode }: Policy, { top }: Repository): void {
  const hidden = new Set(entriesIn(filesOf(dir).history).map(({ name }) => name));
  if (hidden.size === 0 || mode === "read-only") return;
  for (const { blob, name } of stagedIn(tryGit(top, LIST_STAGED) ?? "")) {
    const path = join(top, name);
    if (hidden.has(blob) && isWithin(top, path) && entryAt(path)?.size === NOTICE.length && textAt(path) === NOTICE)
      attempt(() => overwrite(path, gitBytes(placeOfGit(top), ["cat-file", "blob", blob])));
  }
}

/** Follows no link, not even one that a running process has just put in place of a folder on the way. */
function overwrite(path: string, content: Buffer): void {
  const file = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    if (readlinkSync(`/proc/self/fd/${file}`) !== path) return;
    writeFileSync(file, content);
    ftruncateSync(file, content.length);
  } finally {
    closeSync(file);
  }
}
