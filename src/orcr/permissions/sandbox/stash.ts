// `git stash` in a linked worktree. The repository's stash is everyone's, so commands get one of their own, with only
// their worktree's entries. What they push or drop there is then done to the repository's, where it is safe.
import { mkdirSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, jsonAt, replaceFile, textAt } from "./disk.js";
import { filesOf } from "./policy.js";
import { type Repository, tryGit } from "./repository.js";

const MAX_ENTRIES = 100;

interface StashEntry {
  commit: string;
  /** Who made it, and when. */
  stamp: string;
  message: string;
}

/** The oldest first. */
const entriesOf = (log: string): StashEntry[] =>
  [...(textAt(log) ?? "").matchAll(/^[\da-f]+ ([\da-f]{40,64}) ([^\t\n]*)\t(.*)$/gm)].map(
    ([, commit = "", stamp = "", message = ""]) => ({ commit, stamp, message }),
  );

const commitsOf = (entries: StashEntry[]) => entries.map(({ commit }) => commit);

/** The folders that stand in for git's `refs` and `logs/refs`. Commands can write them. */
export const stashFoldersOf = (dir: string) => ({
  refs: join(filesOf(dir).stash, "refs"),
  logs: join(filesOf(dir).stash, "logs"),
});

function writeOwnStash(dir: string, entries: StashEntry[]): void {
  const { refs, logs } = stashFoldersOf(dir);
  const lines = entries.map(
    ({ commit, stamp, message }, index) =>
      `${entries[index - 1]?.commit ?? "0".repeat(commit.length)} ${commit} ${stamp}\t${message}\n`,
  );
  const draft = join(filesOf(dir).stash, "draft");
  for (const [folder, text] of [
    [refs, `${entries.at(-1)?.commit}\n`],
    [logs, lines.join("")],
  ] as const) {
    // A rename follows no link that a command has left there.
    writeFileSync(draft, text);
    attempt(() => (entries.length > 0 ? renameSync(draft, join(folder, "stash")) : unlinkSync(join(folder, "stash"))));
  }
}

/** Brings the two stashes into line. Call it between commands. */
export function syncStash(dir: string, { top, gitDir, common }: Repository): void {
  const { refs, logs } = stashFoldersOf(dir);
  for (const folder of [refs, logs]) mkdirSync(folder, { recursive: true });
  const shared = () => entriesOf(join(common, "logs/refs/stash"));
  const record = join(filesOf(dir).stash, "synced.json");
  const before = jsonAt<string[]>(record) ?? [];
  const own = entriesOf(join(logs, "stash")).slice(-MAX_ENTRIES);
  const pushed = own.filter(({ commit }) => !before.includes(commit) && !commitsOf(shared()).includes(commit));
  // If git fails, the entries stay where they are until the next time.
  if (pushed.some(({ commit, message }) => tryGit(top, ["stash", "store", "-m", message, commit]) === undefined))
    return;
  // Only an entry that names a branch of orcr's, or that a command made, can be dropped from here.
  for (const commit of before.filter((commit) => !commitsOf(own).includes(commit))) {
    const place = commitsOf(shared()).reverse().indexOf(commit);
    if (place >= 0) tryGit(top, ["stash", "drop", `stash@{${place}}`]);
  }

  const [, branch] = /^ref: refs\/heads\/(orcr\/.+)/.exec(textAt(join(gitDir, "HEAD")) ?? "") ?? [];
  const made = commitsOf([...pushed, ...own.filter(({ commit }) => before.includes(commit))]);
  const isOwn = ({ commit, message }: StashEntry) =>
    made.includes(commit) || /^(?:WIP on|On) (\S+): /.exec(message)?.[1] === (branch ?? "");
  const now = shared().filter(isOwn).slice(-MAX_ENTRIES);
  if (`${commitsOf(now)}` !== `${commitsOf(own)}`) writeOwnStash(dir, now);
  replaceFile(record, JSON.stringify(commitsOf(now)));
}
