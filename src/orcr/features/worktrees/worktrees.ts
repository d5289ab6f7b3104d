import { existsSync, mkdirSync } from "node:fs";
import { invalidRequest, OrcrError, stateConflict } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { confines } from "../../permissions/sandbox/policy.js";
import { sandboxFault } from "../../permissions/sandbox/proof.js";
import type { Settings } from "../../system/config/settings.js";
import { isWithin } from "../../system/files.js";
import { complaintOf, withoutLocators } from "../../system/git.js";
import type { Home } from "../../system/home.js";
import type { Log } from "../../system/log.js";
import { withoutMarkers } from "../../system/markers.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import { Turnstile } from "../../system/turnstile.js";
import type { Agents } from "../agents/agents.js";
import type { AgentExtension } from "../agents/extension.js";
import type { Fleet } from "../agents/fleet.js";
import type { AgentRecord, Landed, Worktree } from "../agents/record.js";
import { isActive, landingsOf } from "../agents/record.js";
import { sandboxRulesFor } from "../agents/sandboxes.js";
import type { Confinement } from "./checkout.js";
import { awaitFinishing, Checkout, endStrays } from "./checkout.js";
import { isLanding, settleLanding } from "./landing.js";
import { addWorktree, fill } from "./open.js";
import { readRef, refOf, repositoryOf } from "./places.js";
import { planWorktree } from "./plan.js";
import { bringBack, removeWorktree, setAside } from "./remove.js";
import { WorktreeTable } from "./table.js";
import { hasOwnCommits, unsavedWork } from "./unsaved.js";
import { Workbench } from "./workbench.js";

export interface WorktreeDependencies {
  home: Home;
  settings: Settings;
  store: Store;
  events: EventLog;
  log: Log;
  agents: Pick<Agents, "roster" | "turns" | "end">;
  fleet: Pick<Fleet, "kill" | "holdPrompts">;
}

export type WorktreeAgent = AgentRecord & { worktree: Worktree };

/** The worktrees of one home: their records, and the making and removing of them as agents come and go. */
export class Worktrees {
  readonly table: WorktreeTable;
  /** By folder for all that is done to a worktree, and by repository for what git would refuse to do twice at once. */
  readonly turnstile = new Turnstile();

  constructor(readonly dependencies: WorktreeDependencies) {
    this.table = new WorktreeTable(dependencies.store);
  }

  readonly extension: AgentExtension = {
    admit: (draft, { worktree, base }, context) => {
      if (base !== undefined && !worktree)
        throw invalidRequest("--base is where a worktree starts. Give --worktree too.");
      if (worktree) planWorktree(draft, this.dependencies.home, base, context);
    },
    launching: async ({ uuid, worktree }, spec, signal) => {
      if (!worktree) return;
      spec.env = withoutLocators(spec.env);
      await this.inTurn(uuid, (agent) => this.#open(agent, spec.env, signal));
    },
    stopped: async ({ uuid, path, worktree }) => {
      const reason = worktree && (await this.tidy(uuid));
      if (reason) this.dependencies.log.info(`The worktree of ${path} stays: ${reason}`);
    },
    pruning: ({ uuid, worktree }, { dryRun }) => worktree && this.tidy(uuid, { dryRun, pruning: true }),
  };

  get(uuid: string): WorktreeAgent {
    const agent = this.dependencies.agents.roster.get(uuid);
    if (!agent.worktree)
      throw stateConflict("no_worktree", `${agent.path} has no worktree. It was started without --worktree.`);
    return agent as WorktreeAgent;
  }

  update(uuid: string, patch: Partial<Worktree>): WorktreeAgent {
    return this.dependencies.agents.roster.update(uuid, {
      worktree: { ...this.get(uuid).worktree, ...patch },
    }) as WorktreeAgent;
  }

  /** Runs `work` once nothing else is being done to the worktree, and any landing that was cut short is dealt with. */
  inTurn<Result>(uuid: string, work: (agent: WorktreeAgent) => Promise<Result>): Promise<Result> {
    const { folder } = this.get(uuid).worktree;
    const done = this.turnstile.run(folder, async () => {
      const agent = this.get(uuid);
      if (isLanding(agent.worktree) && existsSync(agent.worktree.folder)) {
        await Promise.all([endStrays(agent.worktree), awaitFinishing(agent.worktree)]);
        await this.use(agent, process.env, async (checkout) => {
          await new Workbench(checkout).keepChanges(agent.dataDir);
          await settleLanding(checkout, agent.dataDir, (landed) => this.recordLanding(uuid, landed));
        });
      }
      return work(this.get(uuid));
    });
    return done.catch((error) => {
      // Such as a repository that has been moved, or a commit that cannot be signed.
      const isGits = (error as { cmd?: string }).cmd?.startsWith("git ");
      throw isGits ? stateConflict("git_failed", `git failed in ${folder}: ${complaintOf(error)}`) : error;
    });
  }

  use<Result>(agent: WorktreeAgent, env: Env, work: (checkout: Checkout) => Promise<Result>): Promise<Result> {
    return Checkout.use(agent.worktree, env, () => this.#sandboxOf(agent, env), work);
  }

  recordLanding(uuid: string, landed: Landed): void {
    const { store, events, agents } = this.dependencies;
    if (this.get(uuid).worktree.landed) return;
    store.transaction(() => {
      const { path } = this.update(uuid, { landed });
      agents.end(uuid, "completed");
      events.add({ type: "worktree.landed", uuid, path, branch: landed.target, commit: landed.commit });
    });
  }

  /** Finishes what the last server was doing when it died. */
  start(): () => void {
    for (const { uuid, worktree, released } of this.table.agents()) {
      if (!worktree || !(isLanding(worktree) || (released && (worktree.landed || worktree.discarded)))) continue;
      this.inTurn(uuid, async (agent) => agent.released && (await this.#tidy(agent, {}))).catch((error) =>
        this.dependencies.log.error(`taking up the worktree ${worktree.folder}`, error),
      );
    }
    return () => {};
  }

  /** The active agent that works in another's worktree, if any does. */
  guestIn({ uuid, worktree }: WorktreeAgent): AgentRecord | undefined {
    return this.dependencies.agents.roster
      .active()
      .find((other) => other.uuid !== uuid && isWithin(worktree.folder, other.cwd));
  }

  /** Removes an ended agent's worktree and branch, or says what would be lost. */
  tidy(uuid: string, options: { dryRun?: boolean; pruning?: boolean } = {}): Promise<string | undefined> {
    return this.inTurn(uuid, (agent) => this.#tidy(agent, options));
  }

  async #tidy(agent: WorktreeAgent, { dryRun = false, pruning = false }): Promise<string | undefined> {
    const { uuid, worktree } = agent;
    const { env } = process;
    if (isActive(agent)) return "it has been resumed";
    if (worktree.discarded && !pruning)
      return void (await this.#inRepository(worktree, () => setAside(worktree, env, worktree.discarded ?? {})));
    const reason = await this.#reasonToKeep(agent).catch(
      (error) => `${worktree.folder} could not be checked: ${complaintOf(error)}`,
    );
    if (reason || dryRun) return reason;
    await this.#inRepository(worktree, () => removeWorktree(worktree, env));
    this.table.remove(uuid);
    return undefined;
  }

  async #reasonToKeep(agent: WorktreeAgent): Promise<string | undefined> {
    const { worktree } = agent;
    const { folder, repository, branch, landed, discarded, unopened, awaitsLanding } = worktree;
    if (landed || discarded) return undefined;
    const guest = this.guestIn(agent);
    if (guest) return `${guest.path} works in ${folder}`;
    if (awaitsLanding) return "its task has not landed";
    if (existsSync(folder) && !unopened) return this.use(agent, process.env, unsavedWork);
    const place = repositoryOf(worktree, process.env);
    const tip = existsSync(repository) && (await readRef(place, refOf(worktree)));
    return tip && (await hasOwnCommits(place, [tip.commit]))
      ? `the branch ${branch} has commits that are not merged`
      : undefined;
  }

  /** The sandbox that the agent's own commands have, less its way to orcr. */
  async #sandboxOf(agent: WorktreeAgent, env: Env): ReturnType<Confinement> {
    const { home, settings } = this.dependencies;
    const { uuid, permissions: mode, cwd, dataDir } = agent;
    const rules = sandboxRulesFor(settings.config, agent);
    if (!rules.enabled || !confines({ mode, rules })) return {};
    const fault = await sandboxFault(rules, home.root);
    if (fault) return mode === "bypass" ? {} : { fault };
    const folders = [cwd, agent.worktree.folder, dataDir];
    return {
      request: { id: `${uuid}-worktree`, mode, folders, rules, env: { ...withoutMarkers(env), ORCR_HOME: home.root } },
    };
  }

  /** Git's locks make commands fail rather than wait. */
  #inRepository<Result>({ repository }: Worktree, work: () => Promise<Result>): Promise<Result> {
    return this.turnstile.run(repository, work);
  }

  async restore({ uuid, worktree }: WorktreeAgent, env: Env): Promise<WorktreeAgent> {
    await this.#inRepository(worktree, () => bringBack(worktree, env));
    return this.update(uuid, { discarded: undefined });
  }

  /** Makes the worktree unless it is there. A resumed agent gets its own branch back, or a new one once that has gone. */
  async #open(found: WorktreeAgent, env: Env, signal: AbortSignal): Promise<void> {
    const { uuid, cwd, worktree: before } = found.worktree.discarded ? await this.restore(found, env) : found;
    if (existsSync(before.folder) && !before.unopened && !before.landed)
      return void mkdirSync(cwd, { recursive: true });
    try {
      if (existsSync(before.folder) || before.landed) {
        await endStrays(before);
        await this.#inRepository(before, () => removeWorktree(before, env, { keepBranch: !before.landed }));
      }
      this.table.add(uuid);
      const earlierLandings = before.landed ? landingsOf(before) : before.earlierLandings;
      const { worktree } = this.update(uuid, {
        unopened: true,
        landed: undefined,
        earlierLandings,
        conflicts: undefined,
      });
      const base = await this.#inRepository(worktree, () => addWorktree(worktree, env));
      const isUntouched = base !== undefined || !(await hasOwnCommits(repositoryOf(worktree, env), [refOf(worktree)]));
      const agent = this.update(uuid, { base: base ?? worktree.base });
      const sandboxOf = async () => (worktree.ownersCode && isUntouched ? {} : this.#sandboxOf(agent, env));
      await Checkout.use(agent.worktree, env, sandboxOf, (checkout) =>
        fill(checkout, cwd, this.dependencies.settings, signal),
      );
      this.update(uuid, { unopened: undefined });
    } catch (error) {
      throw error instanceof OrcrError ? error : new Error(`Its worktree could not be made: ${complaintOf(error)}`);
    }
  }
}
