// One landing, from the agent's files to the base branch. A journal lets the next server finish it or undo it.

import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stateConflict } from "../../contract/errors.js";
import { complaintOf, git } from "../../system/git.js";
import type { Landed, Worktree } from "../agents/record.js";
import type { Checkout } from "./checkout.js";
import { commandFailed, finishing } from "./checkout.js";
import { isAncestor, notesOf, readRef, refOf, repositoryOf } from "./places.js";
import { conflictIn, mergeIn, rebase, stillMarked } from "./rebase.js";
import { innerWork } from "./status.js";
import { Workbench } from "./workbench.js";

/** How often the branch may move under a check before the landing gives up. */
const ROUNDS = 5;

export interface LandingRequest {
  /** The branch to land on. */
  target: string;
  /** For what is not committed yet. */
  message: string;
  check?: { command: string; cwd: string; limitMs: number };
  /** Only find out whether it would land. */
  dryRun?: boolean;
}

interface LandingJournal {
  snapshot: string;
  /** Set once the check has passed, and the branch may move. */
  passed?: Landed;
}

const journalOf = (worktree: Worktree) => join(notesOf(worktree), "landing.json");
export const isLanding = (worktree: Worktree) => existsSync(journalOf(worktree));

function note(worktree: Worktree, journal: LandingJournal): void {
  writeFileSync(`${journalOf(worktree)}.new`, JSON.stringify(journal));
  renameSync(`${journalOf(worktree)}.new`, journalOf(worktree));
}

export async function tipOf({ worktree, env }: Checkout, target: string) {
  const tip = await readRef(repositoryOf(worktree, env), `refs/heads/${target}`);
  if (!tip) throw stateConflict("no_branch", `There is no branch ${target} to land on. Name one with --onto.`);
  return tip;
}

async function runCheck(bench: Workbench, { command, cwd, limitMs }: NonNullable<LandingRequest["check"]>) {
  bench.publish();
  const signal = AbortSignal.timeout(limitMs);
  const ended = await bench.checkout.run(command, { cwd, signal, strict: true });
  if (ended.code !== 0) throw commandFailed("check", command, ended, signal.aborted);
}

/** Moves the branch from `tip` to `result`, with the working tree that has it. False if it is no longer at `tip`. */
async function fastForward(checkout: Checkout, target: string, tip: string, result: string): Promise<boolean> {
  const { commit, checkout: folder } = await tipOf(checkout, target);
  if (commit !== tip || result === tip) return commit === tip;
  const env = { ...checkout.env, ...finishing(checkout.worktree) };
  const merge = [
    "merge",
    "--quiet",
    "--ff-only",
    "--no-squash",
    "--commit",
    "--no-autostash",
    "--no-overwrite-ignore",
    "--no-verify-signatures",
    result,
  ];
  // Unlike update-ref, a fetch leaves alone a branch that is being rebased or bisected.
  const fetch = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    checkout.worktree.repository,
    `${result}:refs/heads/${target}`,
  ];
  try {
    await (folder
      ? checkout.git(merge, { folder, gitDir: undefined, env })
      : git(repositoryOf(checkout.worktree, env), fetch));
    return true;
  } catch (error) {
    if ((await tipOf(checkout, target)).commit !== tip) return false;
    throw stateConflict("branch_busy", `${target} cannot move${folder ? ` in ${folder}` : ""}: ${complaintOf(error)}`);
  }
}

/** The snapshot of work that is fit to land. */
async function takeWork(bench: Workbench, message: string) {
  const { worktree } = bench.checkout;
  const { commit, own, isRebasing, isClean } = await bench.snapshot(message);
  const unmerged = own.flatMap(({ kind, path }) => (kind === "unmerged" ? path : []));
  if (isRebasing)
    throw stateConflict("unfinished_work", `A rebase is unfinished in ${worktree.folder}. Continue it, or abort it.`);
  const [marked, inner] = await Promise.all([
    stillMarked(bench, commit, [...unmerged, ...(worktree.conflicts ?? [])]),
    innerWork(bench.checkout, own),
  ]);
  if (marked.length > 0) throw conflictIn(marked, "Conflict markers are left in");
  if (inner) throw stateConflict("unfinished_work", `Landing would lose work: ${inner}.`);
  return { commit, isClean };
}

/** Lands the work, and has `record` store that. If it throws, the worktree and every branch are as they were. */
export async function land(
  checkout: Checkout,
  request: LandingRequest,
  record: (landed: Landed) => void,
): Promise<Landed> {
  const { worktree } = checkout;
  const { target, message, check, dryRun } = request;
  const bench = new Workbench(checkout);
  const { commit: snapshot, isClean } = await takeWork(bench, message);
  note(worktree, { snapshot });
  try {
    if (!isClean) await bench.switchTo(snapshot);
    for (let round = 1; round <= ROUNDS; round++) {
      const { commit: tip } = await tipOf(checkout, target);
      const commit = await rebase(bench, snapshot, tip, message);
      if (check) await runCheck(bench, check);
      const passed = { target, commit, from: tip, at: Date.now() };
      if (dryRun) return passed;
      note(worktree, { snapshot, passed });
      if (await fastForward(checkout, target, tip, commit)) {
        record(passed);
        rmSync(journalOf(worktree));
        return passed;
      }
      await bench.restore(snapshot);
    }
    throw stateConflict("branch_busy", `${target} moved during each of ${ROUNDS} checks. Try again.`);
  } finally {
    await settleLanding(checkout, record);
  }
}

/** Deals with a landing that was cut short: records it if the branch had moved, and else puts the worktree back. */
export async function settleLanding(checkout: Checkout, record: (landed: Landed) => void): Promise<void> {
  const { worktree, env } = checkout;
  if (!isLanding(worktree)) return;
  const { snapshot, passed }: LandingJournal = JSON.parse(readFileSync(journalOf(worktree), "utf8"));
  const place = repositoryOf(worktree, env);
  const tip = passed && (await readRef(place, `refs/heads/${passed.target}`));
  if (passed && tip && (await isAncestor(place, passed.commit, tip.commit))) record(passed);
  else await new Workbench(checkout).restore(snapshot);
  rmSync(journalOf(worktree));
}

/** Begins a merge of the branch in the agent's own worktree, so that it has only the markers to settle. Gives their files. */
export async function beginMerge(checkout: Checkout, target: string, message: string): Promise<string[]> {
  const { worktree, env } = checkout;
  const bench = new Workbench(checkout);
  const { commit: snapshot, own, isRebasing } = await bench.snapshot(message);
  const unsettled = await stillMarked(bench, snapshot, [
    ...own.flatMap(({ kind, path }) => (kind === "unmerged" ? path : [])),
    ...(worktree.conflicts ?? []),
  ]);
  if (isRebasing || unsettled.length > 0) return unsettled;
  note(worktree, { snapshot });
  await bench.switchTo(snapshot);
  const files = await mergeIn(bench, (await tipOf(checkout, target)).commit);
  writeFileSync(join(bench.gitDir, "HEAD"), `ref: ${refOf(worktree)}\n`);
  await git(repositoryOf(worktree, env), ["update-ref", "--no-deref", refOf(worktree), snapshot]);
  bench.publish();
  rmSync(journalOf(worktree));
  return files;
}
