import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf, OrcrError } from "../../contract/errors.js";
import type { Env } from "../../contract/protocol.js";
import { forgetEnv } from "../../system/env-files.js";
import { Reconciler } from "../../system/reconciler.js";
import { sleep } from "../../system/timers.js";
import { statusOf } from "../agents/lifecycle.js";
import { noAnswer } from "../agents/no-answer.js";
import type { Standing } from "./decide.js";
import { nextStep } from "./decide.js";
import { whyHeld } from "./held.js";
import type { TaskRecord } from "./record.js";
import { taskEnvFile } from "./record.js";
import { TaskRepository } from "./repository.js";
import type { TaskDependencies } from "./steps.js";
import { TaskSteps } from "./steps.js";

const RETRY_MS = 1000;

/** The tasks of one home. Callers write to the repository; this reacts to what has become durable there and in the agents. */
export class Tasks {
  readonly repository: TaskRepository;
  readonly #steps: TaskSteps;
  readonly #reconciler: Reconciler;
  /** The step that each task is in the middle of. */
  readonly #busy = new Map<string, Promise<void>>();
  #isStarting = false;

  constructor(private readonly dependencies: TaskDependencies) {
    const { store, events, log } = dependencies;
    this.repository = new TaskRepository(store, events, (task) => whyHeld(dependencies.agents, task));
    this.#steps = new TaskSteps(dependencies, this.repository);
    this.#reconciler = new Reconciler({ doing: "moving tasks on", log, pass: (changed) => void this.#pass(changed) });
  }

  /** Picks up where the last server left off, and gives what stops the tasks. A step that is cut short is taken again. */
  start(): () => void {
    const { home, agents, events } = this.dependencies;
    const { repository } = this;
    const folder = taskEnvFile(home, "");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const id of readdirSync(folder))
      if ((repository.get(id)?.phase ?? "landed") === "landed") forgetEnv(join(folder, id));
    // An agent that ends frees a slot, whoever's it is. Only an unattended one can be a task's.
    agents.roster.listen((uuid) =>
      this.#reconciler.changed(agents.roster.find(uuid)?.unattended ? repository.of(uuid)?.id : undefined),
    );
    events.listen((event) => {
      if (event.type === "config.reloaded" || event.type === "task.created") this.#reconciler.changed();
      if (event.type === "task.status" || event.type === "task.updated") this.#reconciler.changed(event.task.id);
    });
    agents.holds.listen(() => {
      repository.announceHolds();
      this.#reconciler.changed();
    });
    for (const { id } of repository.started()) this.#reconciler.changed(id);
    this.#reconciler.start();
    return () => this.#reconciler.stop();
  }

  /** Ends the task's agents, and discards the work that has not landed. */
  async abandon(task: TaskRecord, env: Env): Promise<void> {
    const { agents, fleet, work } = this.dependencies;
    const { id, agent } = task;
    await this.#busy.get(id);
    await fleet.kill(this.#steps.endAgents(task));
    const worktree = agent && agents.roster.find(agent)?.worktree;
    if (worktree && !worktree.landed && existsSync(worktree.repository)) await work.discard(agent, env);
  }

  async remove(doomed: TaskRecord[], env: Env): Promise<void> {
    const { store, work } = this.dependencies;
    // All at once, so that none starts in another's place, and a crash leaves no agent at work for nobody.
    store.transaction(() => {
      for (const task of doomed) {
        this.#steps.endAgents(task);
        this.#forget(task);
      }
    });
    for (const { agent } of doomed) if (agent) work.callOff(agent);
    for (const task of doomed) await this.abandon(task, env);
  }

  /** Removes the tasks that ended before `time`, unless another waits for them. Gives their number. */
  prune(time: number, dryRun: boolean): number {
    const old = this.repository.endedBefore(time).filter(({ id }) => this.repository.dependents(id).length === 0);
    if (dryRun) return old.length;
    for (const task of old) this.#forget(task);
    this.dependencies.events.forget(old.map(({ id }) => id));
    return old.length;
  }

  #forget(task: TaskRecord): void {
    const { home, store, agents, worktrees } = this.dependencies;
    // From here on its worktree is kept only if that holds work.
    if (task.agent && agents.roster.find(task.agent)) worktrees.update(task.agent, { awaitsLanding: undefined });
    this.repository.remove(task);
    store.afterCommit(() => forgetEnv(taskEnvFile(home, task.id)));
  }

  #pass(changed: string[]): void {
    // A new server takes over once there is room again.
    if (this.dependencies.disk.fault) return;
    for (const id of changed) {
      const task = this.#busy.has(id) ? undefined : this.repository.get(id);
      const step = task && nextStep(task, this.#standing(task.agent), this.#standing(task.reviewer));
      if (step) void this.#work(task, () => this.#steps.take(task, step));
    }
    this.#startNext();
  }

  /** Only when there is room, so that reviews and second attempts never queue behind the whole backlog. */
  #startNext(): void {
    const { agents, settings } = this.dependencies;
    if (this.#isStarting) return;
    const { holds, roster } = agents;
    const hasRoom = (provider: string) => roster.queue.hasRoom(settings.config.concurrency, provider);
    const canStart = ({ id, path, provider }: Pick<TaskRecord, "id" | "path" | "provider">) =>
      !holds.reasonFor({ path, provider, queued: true }) && hasRoom(provider) && !this.#busy.has(id);
    const heads = this.repository.firstDue();
    // A budget can hold the first of a provider's tasks and not those behind it.
    const looksFurther = holds.any && heads.some((head) => hasRoom(head.provider) && !canStart(head));
    const task = looksFurther ? this.repository.findDue(canStart) : heads.find(canStart);
    if (!task) return;
    this.#isStarting = true;
    void this.#work(task, () => this.#steps.start(task)).finally(() => (this.#isStarting = false));
  }

  #work(task: TaskRecord, step: () => Promise<void>): Promise<void> {
    const { disk, log } = this.dependencies;
    const done = step()
      .catch((error) => {
        // The next server takes the step again, once there is room.
        if (disk.check()) throw error;
        if (!(error instanceof OrcrError)) log.error(`moving the task ${task.path} on`, error);
        this.#steps.fail(task, messageOf(error));
      })
      .catch(async (error) => {
        log.error(`moving the task ${task.path} on`, error);
        await sleep(RETRY_MS);
      })
      .finally(() => {
        this.#busy.delete(task.id);
        this.#reconciler.changed(task.id);
      });
    this.#busy.set(task.id, done);
    return done;
  }

  #standing(uuid: string | undefined): Standing | undefined {
    const { roster, turns } = this.dependencies.agents;
    const record = uuid === undefined ? undefined : roster.find(uuid);
    const turn = record && statusOf(record.life) === "idle" ? turns.table.unanswered(record.uuid) : undefined;
    return record && { record, unanswered: turn && noAnswer(record.path, turn) };
  }
}
