// One landing, from the agent's files to the base branch. A journal lets the next server finish it or undo it.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stateConflict } from "../../contract/errors.js";
import { replaceFile } from "../../permissions/sandbox/disk.js";
import { complaintOf, git } from "../../system/git.js";
import { sleep } from "../../system/timers.js";
import type { Landed, Worktree } from "../agents/record.js";
import type { Checkout } from "./checkout.js";
import { commandFailed, finishing, tailOf } from "./checkout.js";
import { digestOf } from "./diff.js";
import { isAncestor, notesOf, readRef, realTree, refOf, repositoryOf } from "./places.js";
import { mergeableTip, mergeIn, rebase } from "./rebase.js";
import { startAgainst, startOfWork } from "./start.js";
import { finishedWork, unsettledFiles } from "./unfinished.js";
import { allEnded, Workbench, type WorkSnapshot } from "./workbench.js";

/** How often the branch may move under a check before the landing gives up. */
const ROUNDS = 5;
/** Editors and shell prompts run git all the time, and each run holds a lock for a moment. */
const LOCK_WAITS_MS = [50, 200, 1000, 2000];

export interface LandingRequest {
  /** The branch to land on. */
  target: string;
  /** For what is not committed yet. */
  message: string;
  check?: { command: string; cwd: string; limitMs: number };
  /** Only find out whether it would land. */
  dryRun?: boolean;
  /** What the work's diff must still be. */
  digest?: string;
  /** The agent's data folder, for the files that change during the check. */
  dataDir: string;
  /** Calls it off, unless the branch has begun to move. */
  signal: AbortSignal;
  /** Whether the agent has begun a turn since the landing did. Someone can type in its pane, or it can wake by itself. */
  hasWoken(): boolean;
}

/** With the last of what the check printed, if one ran. */
export type CheckedLanding = Landed & { checkOutput?: string | undefined };

interface LandingJournal {
  snapshot: string;
  /** Set once the check has passed, and the branch may move. */
  passed?: Landed;
}

const journalOf = (worktree: Worktree) => join(notesOf(worktree), "landing.json");
export const isLanding = (worktree: Worktree) => existsSync(journalOf(worktree));

function note(worktree: Worktree, journal: LandingJournal): void {
  replaceFile(journalOf(worktree), JSON.stringify(journal));
}

export async function tipOf({ worktree, env }: Checkout, target: string) {
  const tip = await readRef(repositoryOf(worktree, env), `refs/heads/${target}`);
  if (!tip) throw stateConflict("no_branch", `There is no branch ${target} to land on. Name one with --onto.`);
  if (target === worktree.branch || tip.link === refOf(worktree))
    throw stateConflict(
      "no_branch",
      `${target} is the worktree's own branch, which goes with it. Name another with --onto.`,
    );
  return tip;
}

async function assertUnchanged({ worktree, env }: Checkout, work: string, digest: string): Promise<void> {
  const place = repositoryOf(worktree, env);
  if ((await digestOf(place, await startOfWork(place, worktree, work), work)) !== digest)
    throw stateConflict("work_changed", "The work has changed since its diff was read. Read it again.");
}

async function runCheck(
  bench: Workbench,
  { ignored }: WorkSnapshot,
  { check, signal, hasWoken, dataDir }: LandingRequest,
): Promise<string | undefined> {
  if (!check) return undefined;
  const { command, cwd, limitMs } = check;
  bench.publish();
  const late = AbortSignal.timeout(limitMs);
  const ended = await bench.checkout.run(command, { cwd, signal: AbortSignal.any([signal, late]), strict: true });
  if (hasWoken()) {
    // Its new work lies on top of the rebased files, and would be lost if those were put back or removed.
    await bench.handOver(bench.head, dataDir);
    rmSync(journalOf(bench.checkout.worktree));
    throw stateConflict("agent_busy", "The agent went back to work during the check. Land it again when it is done.");
  }
  await bench.keepChanges(dataDir);
  signal.throwIfAborted();
  if (ended.code !== 0) throw commandFailed("check", command, ended, late.aborted, ignored);
  return tailOf(ended.output);
}

/** Moves the branch from `tip` to `result`, with the working tree that has it. False if it is no longer at `tip`. */
async function fastForward(
  checkout: Checkout,
  target: string,
  tip: string,
  result: string,
  [wait, ...waits] = LOCK_WAITS_MS,
): Promise<boolean> {
  const { commit, checkout: named } = await tipOf(checkout, target);
  if (commit !== tip || result === tip) return commit === tip;
  const env = { ...checkout.env, ...finishing(checkout.worktree) };
  const folder = named && (await realTree(checkout.worktree, env, named));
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
    if (wait !== undefined && /\.lock\b.*: /.test(complaintOf(error))) {
      await sleep(wait);
      return fastForward(checkout, target, tip, result, waits);
    }
    // git lists the files that are in the way below its first line, which is all that a listing shows.
    const why = complaintOf(error).replace(/\n\t/, " ").replaceAll("\n\t", ", ");
    throw stateConflict("branch_busy", `${target} cannot move${folder ? ` in ${folder}` : ""}: ${why}`);
  }
}

/** Lands the work, and has `record` store that. If it throws, the worktree and every branch are as they were. */
export async function land(
  checkout: Checkout,
  request: LandingRequest,
  record: (landed: Landed) => void,
): Promise<CheckedLanding> {
  const { worktree } = checkout;
  const { target, message, dryRun, digest, dataDir, signal } = request;
  const bench = new Workbench(checkout);
  const [work, start] = await allEnded([finishedWork(bench, message), tipOf(checkout, target)]);
  const { commit: snapshot } = work;
  if (digest) await assertUnchanged(checkout, snapshot, digest);
  note(worktree, { snapshot });
  try {
    for (let round = 1; round <= ROUNDS; round++) {
      await bench.clear(work);
      const { commit: tip } = round === 1 ? start : await tipOf(checkout, target);
      const commit = await rebase(bench, work, tip, request);
      const checkOutput = await runCheck(bench, work, request);
      signal.throwIfAborted();
      const passed = { target, commit, from: tip, at: Date.now() };
      if (dryRun) return { ...passed, checkOutput };
      note(worktree, { snapshot, passed });
      if (await fastForward(checkout, target, tip, commit)) {
        record(passed);
        await bench.hidden.keepIn(dataDir);
        rmSync(journalOf(worktree));
        return { ...passed, checkOutput };
      }
      await bench.restore(snapshot);
    }
    throw stateConflict("branch_busy", `${target} moved during each of ${ROUNDS} checks. Try again.`);
  } finally {
    await settleLanding(checkout, dataDir, record);
  }
}

/** Deals with a landing that was cut short: records it if the branch had moved, and else puts the worktree back. */
export async function settleLanding(
  checkout: Checkout,
  dataDir: string,
  record: (landed: Landed) => void,
): Promise<void> {
  const { worktree, env } = checkout;
  if (!isLanding(worktree)) return;
  const { snapshot, passed }: LandingJournal = JSON.parse(readFileSync(journalOf(worktree), "utf8"));
  const place = repositoryOf(worktree, env);
  const tip = passed && (await readRef(place, `refs/heads/${passed.target}`));
  const bench = new Workbench(checkout);
  if (passed && tip && (await isAncestor(place, passed.commit, tip.commit))) {
    record(passed);
    await bench.hidden.keepIn(dataDir);
  } else await bench.restore(snapshot);
  rmSync(journalOf(worktree));
}

/**
 * Begins a merge of the branch in the agent's own worktree, so that it has only the markers to settle. Gives their
 * files, and the commit from which the agent's own work now counts.
 */
export async function beginMerge(
  checkout: Checkout,
  { target, message, dataDir }: Pick<LandingRequest, "target" | "message" | "dataDir">,
) {
  const { worktree, env } = checkout;
  const bench = new Workbench(checkout);
  const [work, { commit: tip }] = await allEnded([bench.snapshot(message), tipOf(checkout, target)]);
  const { marked, unchosen } = await unsettledFiles(bench, work);
  if (work.isRebasing || marked.length + unchosen.length > 0)
    return { conflicts: [...marked, ...unchosen], base: worktree.base };
  const { fate } = await startAgainst(repositoryOf(worktree, env), worktree, work.commit, tip);
  if (fate === "dropped") return { conflicts: [], base: worktree.base };
  const snapshot = fate === "amended" ? await bench.squashOn(worktree.base, message) : work.commit;
  const base = await mergeableTip(bench, tip);
  // With nothing to merge, the failed try is not committed, and so never lands as a commit of its own.
  if (await isAncestor(repositoryOf(worktree, env), base, snapshot)) return { conflicts: [], base };
  note(worktree, { snapshot });
  await bench.clear({ ...work, commit: snapshot, isClean: false });
  const conflicts = await bench.sparing(work, [base], () => mergeIn(bench, base));
  bench.publish();
  await bench.handOver(snapshot, dataDir);
  rmSync(journalOf(worktree));
  return { conflicts, base };
}
