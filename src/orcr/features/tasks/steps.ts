import { OWNER } from "../../contract/caller.js";
import { OrcrError } from "../../contract/errors.js";
import type { CallContext } from "../../contract/procedures.js";
import type { Settings } from "../../system/config/settings.js";
import { forgetEnv, readEnv } from "../../system/env-files.js";
import type { Home } from "../../system/home.js";
import type { Log } from "../../system/log.js";
import type { Disk } from "../../system/store/disk.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import { admitNow } from "../agents/admit.js";
import type { Agents } from "../agents/agents.js";
import type { Fleet } from "../agents/fleet.js";
import { readmit } from "../agents/readmit.js";
import type { Work } from "../worktrees/work.js";
import type { Worktrees } from "../worktrees/worktrees.js";
import type { TaskStep } from "./decide.js";
import { afterSetback } from "./decide.js";
import { carryOnPrompt, isApproval, reviewPrompt, setbackPrompt } from "./prompts.js";
import type { Setback, TaskRecord } from "./record.js";
import { reviewerPath, taskEnvFile } from "./record.js";
import type { TaskRepository } from "./repository.js";
export interface TaskDependencies {
  home: Home;
  settings: Settings;
  store: Store;
  events: EventLog;
  log: Log;
  disk: Disk;
  agents: Agents;
  fleet: Pick<Fleet, "kill">;
  worktrees: Pick<Worktrees, "update">;
  work: Work;
}

/** The reasons for which a landing fails that the task's own agent can do something about. */
const SETBACKS: Record<string, Setback["kind"]> = {
  conflict: "conflict",
  check_failed: "check",
  unfinished_work: "unfinished",
};

/** Carries out a task's steps. Each ends by storing what came of it, and can be taken again until then. */
export class TaskSteps {
  constructor(
    private readonly dependencies: TaskDependencies,
    private readonly repository: TaskRepository,
  ) {}

  async start(task: TaskRecord): Promise<void> {
    const { agents, worktrees, store } = this.dependencies;
    await agents.terminals.check();
    if (!this.repository.get(task.id)) return;
    store.transaction(() => {
      const { uuid } = admitNow(agents, task.run, this.#context(task, "agent"));
      worktrees.update(uuid, { awaitsLanding: true, target: task.branch });
      this.repository.update(task.id, { phase: "working", agent: uuid, attempts: 1 });
    });
  }

  async take(task: TaskRecord, step: TaskStep): Promise<void> {
    switch (step.type) {
      case "verify":
        return this.#land(task, { dryRun: !task.land || task.review !== undefined });
      case "land":
        return this.#land(task, { dryRun: false });
      case "send-back":
        return this.#sendBack(task);
      case "read-review":
        return this.#readReview(task);
      case "carry-on":
        return this.#carryOn(task);
      case "landed": {
        const { commit, from } = step.landed;
        this.repository.update(task.id, {
          phase: "landed",
          landed: { commit, changed: commit !== from },
          obstacle: undefined,
          checkOutput: undefined,
        });
        return forgetEnv(taskEnvFile(this.dependencies.home, task.id));
      }
      case "fail":
        return this.fail(task, step.reason);
    }
  }

  /** Its agents end with it, so that it holds no slot. Their work stays. */
  fail(task: TaskRecord, obstacle: string): void {
    this.dependencies.store.transaction(() => {
      this.repository.update(task.id, { phase: "failed", obstacle });
      this.endAgents(task);
    });
  }

  /** Gives their UUIDs. */
  endAgents({ agent, reviewer }: TaskRecord): string[] {
    const { agents } = this.dependencies;
    const uuids = [agent, reviewer].flatMap((uuid) => (uuid && agents.roster.find(uuid) ? uuid : []));
    for (const uuid of uuids) agents.end(uuid, "killed");
    return uuids;
  }

  #context({ id, retries, attempts }: TaskRecord, role: string): CallContext {
    const env = readEnv(taskEnvFile(this.dependencies.home, id));
    return { caller: OWNER, env, requestKey: `task:${id}:${retries}:${attempts}:${role}` };
  }

  /** A real landing is stored on the agent, where the next step finds it. */
  async #land(task: TaskRecord, { dryRun }: { dryRun: boolean }): Promise<void> {
    const { id, agent = "", check, review } = task;
    const { work, disk } = this.dependencies;
    const { env } = this.#context(task, "landing");
    try {
      const { commit, from, checkOutput } = await work.land(agent, { check, dryRun }, env);
      if (!dryRun) return;
      // There is nothing to review, and nothing for the owner to land.
      if (commit === from) return void (await work.land(agent, { check }, env));
      if (review) await this.#startReview(task, review.provider, checkOutput);
      else this.repository.update(id, { phase: "ready", checkOutput });
    } catch (error) {
      // A check that a full disk has failed costs no attempt.
      if (!(error instanceof OrcrError && error.code === "state_conflict") || disk.check()) throw error;
      const { reason } = error.details;
      // The owner has resumed its agent, whose work is checked when it ends.
      if (reason === "agent_busy") return this.repository.update(id, { phase: "working" });
      const kind = SETBACKS[String(reason)];
      if (kind) return this.repository.update(id, afterSetback(task, { kind, text: error.message }));
      // The work has passed, and something of the owner's is in the way.
      if (reason === "branch_busy") return this.repository.update(id, { phase: "ready", obstacle: error.message });
      throw error;
    }
  }

  async #sendBack(task: TaskRecord): Promise<void> {
    const { agents, store, work } = this.dependencies;
    const { id, agent = "", setback, attempts } = task;
    if (!setback) return;
    const context = this.#context(task, "agent");
    // A check that fails only on top of the branch's latest commits cannot be mended without them.
    const needsBranch = setback.kind === "conflict" || setback.kind === "check";
    const conflicts = needsBranch ? await work.beginMerge(agent, context.env) : [];
    if (!this.repository.get(id)) return;
    const prompt = setbackPrompt(task, setback, conflicts);
    store.transaction(() => {
      readmit(agents, agents.roster.get(agent), { target: agent, prompt, gc: "immediate" }, context);
      this.repository.update(id, { phase: "working", attempts: attempts + 1 });
    });
  }

  /** Takes back an agent that the owner has resumed under a higher `--max-tokens`. */
  #carryOn(task: TaskRecord): void {
    const { agents, store } = this.dependencies;
    const { id, agent = "", run, attempts, maxAttempts } = task;
    store.transaction(() => {
      // Its work is checked when it has answered and ended.
      const { maxTokens } = agents.roster.update(agent, { gc: "immediate" });
      if (!agents.turns.table.nextToDeliver(agent)) agents.turns.queue(agent, { text: carryOnPrompt(task) });
      const counts = { attempts: attempts + 1, maxAttempts: maxAttempts + 1 };
      this.repository.update(id, { ...counts, run: { ...run, maxTokens }, phase: "working", obstacle: undefined });
    });
  }

  async #startReview(task: TaskRecord, provider: string, checkOutput: string | undefined): Promise<void> {
    const { agents, store, work } = this.dependencies;
    const {
      id,
      path,
      agent = "",
      run: { trust, timeout },
    } = task;
    const context = this.#context(task, "reviewer");
    const prompt = reviewPrompt(task, await work.diff(agent, context.env));
    const { cwd } = agents.roster.get(agent);
    const how = { permissions: "read-only", gc: "immediate", unattended: true, trust, timeout } as const;
    await agents.terminals.check();
    if (!this.repository.get(id)) return;
    store.transaction(() => {
      const { uuid } = admitNow(agents, { ...how, path: reviewerPath(path), agent: provider, cwd, prompt }, context);
      agents.roster.update(uuid, { spendsFor: agent });
      this.repository.update(id, { phase: "reviewing", reviewer: uuid, checkOutput });
    });
  }

  #readReview(task: TaskRecord): void {
    const answer = this.dependencies.agents.turns.table.latest(task.reviewer ?? "")?.response ?? "";
    const objections = { kind: "review", text: `The reviewer did not approve it.\n${answer}` } as const;
    this.repository.update(
      task.id,
      isApproval(answer) ? { phase: task.land ? "approved" : "ready" } : afterSetback(task, objections),
    );
  }
}
