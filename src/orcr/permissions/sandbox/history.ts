// A hidden file that was ever committed is also in git's store, where no mount can cover it. So git in the sandbox is
// given a replacement ref for each version of it, and shows a notice in `log -p`, `diff`, `grep` and `archive`.
import { closeSync, constants, ftruncateSync, mkdirSync, openSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../../system/files.js";
import { type GitPlace, git, gitBytes, itemsOf } from "../../system/git.js";
import { deniedNow, readDenials } from "./denied.js";
import { attempt, entriesIn, entryAt, resolved, textAt, unique } from "./disk.js";
import { filesOf, type Policy } from "./policy.js";
import { findRepository, placeOfGit, type Repository } from "./repository.js";

const NOTICE = "The owner has hidden this file from orcr's sandbox. Do not try another way to read it.\n";
/** Git never packs the refs under `refs/worktree`, so these cannot get into the real repository. */
const REF_BASE = "refs/worktree/orcr-hidden";
const MAX_COMMITS = 10_000;
const KEPT_SCANS = 64;

/** What has been read of a history: all that `tips` lead to. */
interface HistoryScan {
  tips: string[];
  blobs: string[];
}

const scans = new Map<string, HistoryScan>();
const linesOf = (output: string) => output.split("\n").filter(Boolean);

/** Reads only the commits that are new since the last scan with this `key`. */
async function scan(place: GitPlace, key: string, isHidden: (name: string) => boolean): Promise<string[]> {
  const before = scans.get(key) ?? { tips: [], blobs: [] };
  const tips = linesOf(await git(place, ["rev-list", "--no-walk", "--ignore-missing", "--all"]));
  if (tips.every((tip) => before.tips.includes(tip))) return before.blobs;
  const options = ["--objects", "--ignore-missing", "--missing=allow-any", `--max-count=${MAX_COMMITS}`, "--stdin"];
  const range = [...tips, ...before.tips.map((tip) => `^${tip}`)].join("\n");
  const named = [...(await git(place, ["rev-list", ...options], `${range}\n`)).matchAll(/^([\da-f]+) (.+)$/gm)];
  const matches = named.filter(([, , name = ""]) => isHidden(name)).map(([, object]) => `${object}\n`);
  const kinds = await git(place, ["cat-file", "--batch-check"], matches.join(""));
  const found = [...kinds.matchAll(/^([\da-f]+) blob [1-9]/gm)].map(([, blob = ""]) => blob);
  const blobs = new Set([...before.blobs, ...found]);
  // A file that may be read can have the same content, and so the same object.
  for (const entry of found.length > 0 ? itemsOf(await git(place, ["ls-files", "-s", "-z"])) : []) {
    const [, blob = "", name = ""] = /^\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    if (found.includes(blob) && !before.blobs.includes(blob) && !isHidden(name)) blobs.delete(blob);
  }
  if (scans.size >= KEPT_SCANS) scans.clear();
  scans.set(key, { tips, blobs: [...blobs] });
  return [...blobs];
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
  // Where git cannot read the history, neither can a command. It may be about to repair it.
  const blobs = await scan(placeIn(repository), key, (name) => covers(join(top, name))).catch(() => written);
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

/** A checkout in the sandbox writes the notice in place of a hidden file that was missing. This puts the file there. */
export function restoreCheckouts(policy: Policy): void {
  const repository = entriesIn(filesOf(policy.dir).history).length > 0 && findRepository(policy.folders[0] ?? "/");
  if (!repository || policy.mode === "read-only") return;
  const filesAt = (path: string): string[] =>
    entryAt(path)?.isDirectory() ? entriesIn(path).flatMap(({ name }) => filesAt(join(path, name))) : [path];
  const notices = deniedNow(policy, "read", repository)
    .flatMap(({ path }) => (isWithin(repository.top, path) ? filesAt(path) : []))
    .filter((path) => entryAt(path)?.size === NOTICE.length && textAt(path) === NOTICE);
  for (const path of notices)
    attempt(() => {
      const content = gitBytes(placeOfGit(repository.top), [
        "cat-file",
        "blob",
        `:0:${relative(repository.top, path)}`,
      ]);
      const file = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      // A process that still runs may have made a folder on the way a link.
      if (readlinkSync(`/proc/self/fd/${file}`) === path) {
        writeFileSync(file, content);
        ftruncateSync(file, content.length);
      }
      closeSync(file);
    });
}
