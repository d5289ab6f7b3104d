import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { stateConflict } from "../../contract/errors.js";
import { git } from "../../system/git.js";
import type { Checkout } from "./checkout.js";
import { handMade } from "./ignored.js";
import { inTheWay, pathsTouched } from "./in-the-way.js";
import { agentsOwn, isTracked, setUpChanges } from "./made.js";
import { Overlay } from "./overlay.js";
import { isBelow } from "./paths.js";
import { gitDirOf, notesOf, readHead, refOf, removeFiles, repositoryOf } from "./places.js";
import { copyTree, folderToKeep, Shelf } from "./shelf.js";
import type { PathStatus } from "./status.js";
import { readStatus } from "./status.js";
import { withoutSetUp } from "./without-set-up.js";

/** What git also looks for in a worktree's own git folder. */
const SHARED = /^(git-crypt|modules|info|config\.worktree|sharedindex\..*)$/;
/** The files that say what the agent has checked out, staged and begun to merge. */
const STATE = ["HEAD", "index", "MERGE_HEAD", "MERGE_MSG"];
const UNFINISHED = ["rebase-merge", "rebase-apply"];

/** Copies a plain file, or that there is none. It follows no link, and keeps the time by which git judges an index. */
function mirror(from: string, to: string): void {
  const stats = lstatSync(from, { throwIfNoEntry: false });
  const copy = `${to}.orcr`;
  removeFiles(stats?.isFile() ? copy : to);
  if (!stats?.isFile()) return;
  // Renamed into place, since a git folder that a full disk has left with no HEAD is no longer one.
  copyFileSync(from, copy, constants.COPYFILE_EXCL);
  utimesSync(copy, stats.atime, stats.mtime);
  if (lstatSync(to, { throwIfNoEntry: false })?.isDirectory()) removeFiles(to);
  renameSync(copy, to);
}

/** As `Promise.all`, but a failure waits for the rest, so that nothing is still at work on the bench afterwards. */
export const allEnded = <Steps extends unknown[] | []>(steps: Steps) =>
  Promise.allSettled(steps).then(() => Promise.all(steps));

export type WorkSnapshot = Awaited<ReturnType<Workbench["snapshot"]>>;

/**
 * A private git folder over an agent's files. What is committed and rebased here leaves the agent's own branch and index
 * alone, and nothing that the agent writes meanwhile can turn it on another branch.
 */
export class Workbench {
  readonly gitDir: string;
  readonly #saved: string;
  /** The ignored files that the check must not see. */
  readonly hidden: Shelf;
  /** The other uncommitted files, whose names a commit has taken. */
  readonly #displaced: Shelf;
  readonly #overlay: Overlay;

  constructor(readonly checkout: Checkout) {
    this.gitDir = join(notesOf(checkout.worktree), "git");
    this.#saved = join(this.gitDir, "saved");
    this.hidden = new Shelf(checkout.worktree.folder, join(this.#saved, "hidden"));
    this.#displaced = new Shelf(checkout.worktree.folder, join(this.#saved, "displaced"));
    this.#overlay = new Overlay(checkout.worktree.folder, join(this.#saved, "set-up"));
  }

  git(args: string[], input?: string): Promise<string> {
    return this.checkout.git(args, { gitDir: this.gitDir, input });
  }

  /** Makes one commit of all the agent's work, committed or not, and changes nothing that the agent can see. */
  async snapshot(message: string) {
    const { checkout } = this;
    const { worktree } = checkout;
    const theirs = gitDirOf(worktree);
    const { head, entries } = await readStatus(checkout);
    if (!head) throw stateConflict("no_commit", `${worktree.folder} is on a branch that has no commit.`);
    removeFiles(this.gitDir);
    mkdirSync(this.#saved, { recursive: true });
    writeFileSync(join(this.gitDir, "commondir"), worktree.repository);
    for (const name of readdirSync(theirs))
      if (SHARED.test(name)) symlinkSync(join(theirs, name), join(this.gitDir, name));
    for (const name of STATE) mirror(join(theirs, name), join(this.#saved, name));
    mirror(join(theirs, "index"), join(this.gitDir, "index"));
    this.#point(head);

    const own = agentsOwn(worktree, entries).filter(({ kind }) => kind !== "ignored");
    const mergeHead = join(this.#saved, "MERGE_HEAD");
    const merged = existsSync(mergeHead) ? (readFileSync(mergeHead, "utf8").match(/^[0-9a-f]+$/gm) ?? []) : [];
    const parents = [head, ...merged];
    const all = own.length + merged.length > 0 ? await this.#commitAll(own, parents, message) : head;
    const setUp = setUpChanges(worktree);
    const { commit, mustSquash } = await withoutSetUp(this, all, { setUp, entries, parents, message });
    this.#point(commit);
    const isRebasing = UNFINISHED.some((name) => existsSync(join(theirs, name)));
    const overlaid = setUp.filter(isTracked).map(({ path }) => path);
    const isClean = overlaid.length === 0 && !entries.some((entry) => entry.kind === "changed" && !own.includes(entry));
    const ignored = handMade(worktree, entries);
    const placed = new Set([...ignored, ...own.map(({ path }) => path)]);
    const loose = [...entries, ...setUp].flatMap((entry) =>
      isTracked(entry) || placed.has(entry.path) ? [] : entry.path,
    );
    return { commit, head, own, isRebasing, isClean, mustSquash, overlaid, ignored, loose };
  }

  /** Leaves the files of the snapshot, less those that a landing could not vouch for. `restore` undoes it. */
  async clear({ commit, isClean, ignored, overlaid }: WorkSnapshot): Promise<void> {
    await this.#overlay.save(overlaid);
    await this.hidden.take(ignored);
    if (!isClean) await this.switchTo(commit);
  }

  /**
   * Runs `change`, which checks out `commits` or mixtures of them, with the files that it would overwrite put aside.
   * Then it brings back those, and set-up's changes, wherever there is room.
   */
  async sparing<Result>(work: WorkSnapshot, commits: string[], change: () => Promise<Result>): Promise<Result> {
    const { commit, loose, overlaid } = work;
    const mayClash = commits.length > 0 && loose.length + overlaid.length > 0;
    const touched = mayClash ? await pathsTouched(this.checkout, commit, commits) : new Set<string>();
    await this.#displaced.take(inTheWay(this.checkout.worktree.folder, loose, touched));
    const result = await change();
    await this.#displaced.putBack({ replace: false });
    await this.#overlay.apply(touched);
    return result;
  }

  /** Commits what is staged here, and gives the commit. */
  async commit(parents: string[], message: string): Promise<string> {
    const tree = (await this.git(["write-tree"])).trim();
    const options = [...parents.flatMap((parent) => ["-p", parent]), ...(this.checkout.signsCommits ? ["-S"] : [])];
    return (await this.git(["commit-tree", ...options, tree], message)).trim();
  }

  /** Makes what is checked out here one commit on top of `parent`, and gives that. */
  async squashOn(parent: string, message: string): Promise<string> {
    const commit = await this.commit([parent], message);
    this.#point(commit);
    return commit;
  }

  /** Makes the files those of `commit`, whatever was under way. */
  async switchTo(commit: string): Promise<void> {
    for (const name of [...UNFINISHED, "index.lock", "HEAD.lock", "MERGE_HEAD"]) removeFiles(join(this.gitDir, name));
    await this.git(["read-tree", "--reset", "-u", commit]);
    this.#point(commit);
  }

  get head(): string {
    return readFileSync(join(this.gitDir, "HEAD"), "utf8").trim();
  }

  /** Lets git in the worktree itself see what is checked out here. */
  publish(): void {
    for (const name of STATE) mirror(join(this.gitDir, name), join(gitDirOf(this.checkout.worktree), name));
  }

  /** Points the agent's branch at `commit`, and its `HEAD` at that branch unless it has moved on from `commit`. */
  async handOver(commit: string, dataDir: string): Promise<void> {
    const { worktree, env } = this.checkout;
    await this.hidden.putBack({ replace: false });
    await this.hidden.keepIn(dataDir);
    await git(repositoryOf(worktree, env), ["update-ref", "--no-deref", refOf(worktree), commit]);
    const theirs = join(gitDirOf(worktree), "HEAD");
    if (readHead(worktree) !== commit) return;
    this.#point(`ref: ${refOf(worktree)}`);
    mirror(join(this.gitDir, "HEAD"), theirs);
  }

  /** Copies what differs from the commit checked out here. A check's litter cannot be told from a person's edits. */
  async keepChanges(dataDir: string): Promise<void> {
    const { worktree } = this.checkout;
    const { entries } = await readStatus(this.checkout, this.gitDir);
    const changed = agentsOwn(worktree, entries).filter(
      ({ kind, path }) => kind !== "ignored" && existsSync(join(worktree.folder, path)),
    );
    if (changed.length === 0) return;
    const kept = await folderToKeep(dataDir, "changed-while-landing-");
    for (const { path } of changed) await copyTree(join(worktree.folder, path), join(kept, path));
  }

  /** Puts back the files of the snapshot and the agent's own state, less what a check has left lying about. */
  async restore(snapshot: string): Promise<void> {
    const { worktree } = this.checkout;
    await this.switchTo(snapshot);
    await this.#overlay.apply();
    const { entries } = await readStatus(this.checkout, this.gitDir);
    for (const { kind, path } of agentsOwn(worktree, entries)) {
      if (kind === "untracked") await rm(join(worktree.folder, path), { recursive: true, force: true });
    }
    for (const shelf of [this.#displaced, this.hidden]) await shelf.putBack({ replace: true });
    for (const name of STATE) mirror(join(this.#saved, name), join(gitDirOf(worktree), name));
  }

  /** `git add` would look inside submodules, and so run what their configuration names. */
  async #commitAll(entries: PathStatus[], parents: string[], message: string): Promise<string> {
    // git refuses a path below a folder that has become a link. `--replace` removes it.
    const added = new Set(entries.flatMap(({ kind, path }) => (kind === "untracked" ? path : [])));
    const paths = entries
      .filter(({ kind, path }) => kind !== "staged" && !path.endsWith("/") && !isBelow(path, added))
      .map(({ path }) => `${path}\0`);
    await this.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths.join(""));
    return this.commit(parents, message);
  }

  /** Renamed into place: with a `HEAD` that a kill has left empty, git could not put the worktree back. */
  #point(target: string): void {
    const head = join(this.gitDir, "HEAD");
    writeFileSync(`${head}.new`, `${target}\n`);
    renameSync(`${head}.new`, head);
  }
}
