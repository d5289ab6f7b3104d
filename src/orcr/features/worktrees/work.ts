import { existsSync } from "node:fs";
import { stateConflict } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import type { WorkDiff } from "../../contract/schemas/worktree.js";
import { oneLine, shorten } from "../../contract/text.js";
import { Turnstile } from "../../system/turnstile.js";
import { statusOf } from "../agents/lifecycle.js";
import type { AgentRecord } from "../agents/record.js";
import type { Checkout } from "./checkout.js";
import { diffOf } from "./diff.js";
import type { CheckedLanding } from "./landing.js";
import { beginMerge, land } from "./landing.js";
import { projectCommand } from "./open.js";
import { readRef, refOf, repositoryOf } from "./places.js";
import { objectsInUse } from "./remove.js";
import { startOfWork } from "./start.js";
import { Workbench } from "./workbench.js";
import type { WorktreeAgent, Worktrees } from "./worktrees.js";

const SUBJECT_LENGTH = 72;

export interface LandOptions {
  /** Default: the project's. */
  check?: string | undefined;
  /** Default: the branch that the worktree started from. */
  onto?: string | undefined;
  /** Default: the first line of the agent's first prompt. */
  message?: string | undefined;
  dryRun?: boolean | undefined;
  /** That of the diff which was read. No other work lands. */
  digest?: string | undefined;
  /** Someone asked for it, and can stop it. A task's own landing is not so. */
  byHand?: boolean;
}

/** What can be done with the work in an agent's worktree. */
export class Work {
  /** By repository, so that each landing is checked on the tip that it lands on. */
  readonly #landings = new Turnstile();
  /** For each landing that runs or waits for its turn, its agent. */
  readonly #underWay = new Map<AbortController, { uuid: string; byHand: boolean }>();

  constructor(private readonly worktrees: Worktrees) {}

  /** All the work, committed or not. */
  diff(uuid: string, env: Env): Promise<WorkDiff> {
    return this.worktrees.inTurn(uuid, async (agent) => {
      const { worktree } = agent;
      const place = repositoryOf(worktree, env);
      if (worktree.landed) return diffOf(place, worktree.landed.from, worktree.landed.commit);
      const work = this.#isOpen(agent)
        ? (await this.worktrees.use(agent, env, (checkout) => new Workbench(checkout).snapshot("Uncommitted work")))
            .commit
        : ((await readRef(place, refOf(worktree)))?.commit ?? worktree.base);
      return diffOf(place, await startOfWork(place, worktree, work), work);
    });
  }

  /** Lands the work, ends its agent and removes the worktree. Asked again, it gives the same landing. */
  async land(uuid: string, options: LandOptions, env: Env): Promise<CheckedLanding> {
    const { worktrees } = this;
    const { settings, fleet, agents } = worktrees.dependencies;
    const landInTurn = async (agent: WorktreeAgent, signal: AbortSignal) => {
      const { worktree, cwd } = agent;
      if (worktree.landed) return worktree.landed;
      const found =
        options.check === undefined
          ? projectCommand(settings, worktree, cwd, "check")
          : { command: options.check, cwd };
      const check = found && { ...found, limitMs: settings.ms("max_check") };
      const lastTurn = () => agents.turns.table.lastStarted(uuid)?.id;
      const turn = lastTurn();
      const request = {
        target: this.#targetOf(agent, options.onto),
        message: options.message ?? this.#messageFor(agent),
        check,
        dryRun: options.dryRun,
        digest: options.digest,
        dataDir: agent.dataDir,
        signal,
        hasWoken: () => lastTurn() !== turn,
      };
      return this.#alone(agent, env, (checkout) =>
        land(checkout, request, (landed) => worktrees.recordLanding(uuid, landed)),
      );
    };
    const landed = await this.#queue(uuid, options, (signal) =>
      worktrees.inTurn(uuid, (agent) => landInTurn(agent, signal)),
    );
    if (!worktrees.get(uuid).worktree.landed) return landed;
    // One that is still stopping has its worktree removed as its processes go.
    await (worktrees.get(uuid).released ? worktrees.tidy(uuid) : fleet.kill([uuid]));
    return landed;
  }

  /** Stops the agent's landings, so that work that the owner has dropped does not land when its check ends. */
  callOff(uuid: string): void {
    for (const [controller, landing] of this.#underWay) {
      if (landing.uuid === uuid)
        controller.abort(stateConflict("discarded", "The work was discarded before it landed."));
    }
  }

  /** Stops the agent's landings that were asked for by hand. Says whether there were any. */
  stop(uuid: string): boolean {
    const found = [...this.#underWay].filter(([, landing]) => landing.uuid === uuid && landing.byHand);
    for (const [controller] of found)
      controller.abort(stateConflict("stopped", "The landing was stopped, and nothing landed."));
    return found.length > 0;
  }

  /** Merges the base branch into the worktree, and gives the files whose conflicts are left for the agent. */
  beginMerge(uuid: string, env: Env): Promise<string[]> {
    return this.worktrees.inTurn(uuid, async (agent) => {
      const target = this.#targetOf(agent);
      const { conflicts, base } = await this.#alone(agent, env, (checkout) =>
        beginMerge(checkout, { target, message: this.#messageFor(agent), dataDir: agent.dataDir }),
      );
      this.worktrees.update(uuid, {
        base,
        conflicts: [...new Set([...conflicts, ...(agent.worktree.conflicts ?? [])])],
      });
      return conflicts;
    });
  }

  /** Ends the agent, and puts its worktree and branch out of sight until they are restored or pruned. */
  async discard(uuid: string, env: Env): Promise<void> {
    const { worktrees } = this;
    const { store, events, fleet } = worktrees.dependencies;
    this.#refuseGuests(worktrees.get(uuid));
    this.callOff(uuid);
    await fleet.kill([uuid]);
    await worktrees.inTurn(uuid, async ({ path, worktree }) => {
      if (worktree.landed)
        throw stateConflict("already_landed", `The work of ${path} has landed on ${worktree.landed.target}.`);
      if (worktree.discarded) return;
      const discarded = await objectsInUse(worktree, env);
      store.transaction(() => {
        worktrees.update(uuid, { discarded });
        events.add({ type: "worktree.discarded", uuid, path });
      });
    });
    await worktrees.tidy(uuid);
  }

  /** Waits for the repository's turn. A landing that is called off meanwhile fails at once. */
  #queue(
    uuid: string,
    { byHand = false }: LandOptions,
    work: (signal: AbortSignal) => Promise<CheckedLanding>,
  ): Promise<CheckedLanding> {
    const { repository } = this.worktrees.get(uuid).worktree;
    const controller = new AbortController();
    const { signal } = controller;
    this.#underWay.set(controller, { uuid, byHand });
    return new Promise<CheckedLanding>((resolve, reject) => {
      signal.onabort = () => reject(signal.reason);
      const begin = () => {
        signal.onabort = null;
        signal.throwIfAborted();
        return work(signal);
      };
      this.#landings.run(repository, begin).then(resolve, reject);
    }).finally(() => this.#underWay.delete(controller));
  }

  #isOpen({ path, worktree }: WorktreeAgent): boolean {
    if (worktree.discarded)
      throw stateConflict(
        "discarded",
        `The worktree of ${path} was discarded. Bring it back with: orcr worktree restore /${path}`,
      );
    return !worktree.unopened && existsSync(worktree.folder);
  }

  #refuseGuests(agent: WorktreeAgent): void {
    const guest = this.worktrees.guestIn(agent);
    if (guest) throw stateConflict("worktree_in_use", `${guest.path} works in ${agent.worktree.folder}. End it first.`);
  }

  /** Runs `work` on the files while no agent does. Prompts that come meanwhile wait. */
  async #alone<Result>(agent: WorktreeAgent, env: Env, work: (checkout: Checkout) => Promise<Result>): Promise<Result> {
    const { uuid, path, life, worktree } = agent;
    const status = statusOf(life);
    const isResting = ["idle", "parked", "ended"].includes(status) || life.block?.takesPrompts;
    if (!isResting || life.subagents > 0)
      throw stateConflict("agent_busy", `${path} is ${status}. Wait for it first: orcr agent wait /${path}`);
    this.#refuseGuests(agent);
    if (!this.#isOpen(agent)) {
      const why = (await readRef(repositoryOf(worktree, env), refOf(worktree)))
        ? `Its branch ${worktree.branch} is left. Check that out again with: orcr agent resume /${path}`
        : "A worktree goes with its agent when it holds no work.";
      throw stateConflict("no_worktree", `${worktree.folder} is gone. ${why}`);
    }
    const release = this.worktrees.dependencies.fleet.holdPrompts(uuid);
    try {
      return await this.worktrees.use(agent, env, work);
    } finally {
      release();
    }
  }

  #targetOf({ path, worktree }: WorktreeAgent, onto?: string): string {
    const target = onto ?? worktree.target;
    if (!target)
      throw stateConflict("no_branch", `${path} did not start from a branch. Name one to land on with --onto.`);
    return target;
  }

  #messageFor({ uuid, path }: AgentRecord): string {
    const { table } = this.worktrees.dependencies.agents.turns;
    const subject = table
      .get(table.idsNewestFirst(uuid).at(-1) ?? "")
      ?.prompt.trim()
      .replace(/^#+ /, "")
      .split(/\r?\n/)[0];
    return `${shorten(oneLine(subject?.trim() || path), SUBJECT_LENGTH)}\n\nOrcr-Agent: ${path}\n`;
  }
}
