import type { ChildProcess } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { messageOf } from "../../contract/errors.js";
import type { Settings } from "../../system/config/settings.js";
import { forgetEnv } from "../../system/env-files.js";
import type { Home } from "../../system/home.js";
import type { Log } from "../../system/log.js";
import { Reconciler } from "../../system/reconciler.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import type { Agents } from "../agents/agents.js";
import type { Fleet } from "../agents/fleet.js";
import { finish, fire, requestStop, rewind } from "./changes.js";
import { nextToStart } from "./decide.js";
import { RunDriver } from "./driver.js";
import { launch } from "./launch.js";
import { admitUnderLoop, readmitUnderLoop } from "./names.js";
import { type LoopRecord, loopEnvFile, loopFolder, type RunRecord } from "./record.js";
import { LoopRepository } from "./repository.js";
import { LEAD_MS, SpareSupervisors } from "./supervisors.js";

/** Many loops that are due at once start a few at a time, so that the server goes on answering. */
const STARTING_AT_ONCE = 8;

export interface LoopDependencies {
  home: Home;
  settings: Settings;
  store: Store;
  events: EventLog;
  log: Log;
  agents: Pick<Agents, "roster" | "extensions">;
  fleet: Pick<Fleet, "kill">;
}

/** The loops of one home. Callers write to the repository; this reacts to what has become durable there. */
export class Loops {
  readonly repository: LoopRepository;
  readonly #drivers = new Map<string, RunDriver>();
  readonly #spares: SpareSupervisors;
  #starting = 0;
  /** When this server began to keep time. Undefined before it starts and once it stops. */
  #since: number | undefined;
  /** The last time read from the clock, which may also have been set back while no server ran. */
  #latest = Number.POSITIVE_INFINITY;
  readonly #reconciler: Reconciler;

  constructor(private readonly dependencies: LoopDependencies) {
    const { home, store, events, log, agents } = dependencies;
    this.repository = new LoopRepository(home, store, events);
    this.#spares = new SpareSupervisors(this.repository);
    this.#reconciler = new Reconciler({ doing: "scheduling loops", log, pass: () => this.#pass() });
    agents.extensions.push({
      admit: (draft, _input, { caller }) => admitUnderLoop(this.repository, draft, caller),
      readmit: (agent, caller) => readmitUnderLoop(this.repository, agent, caller),
    });
  }

  /** Picks up where the last server left off, and gives what stops the loops. */
  start(): () => Promise<void> {
    this.#since = Date.now();
    this.#forgetStrayEnvironments();
    this.dependencies.events.listen((event) => {
      if (event.type === "loop.ended") forgetEnv(loopEnvFile(this.repository.home, event.loop.uuid));
      if (event.type === "run.status") this.#drivers.get(event.run.id)?.wake();
      if ("loop" in event || "run" in event) this.#reconciler.changed();
    });
    for (const run of this.repository.openRuns()) if (run.status !== "pending") this.#drive(run);
    this.#reconciler.start();
    return () => this.#stop();
  }

  /** Fires no more, and leaves the runs running. */
  async #stop(): Promise<void> {
    this.#since = undefined;
    this.#reconciler.stop();
    await Promise.all([...this.#drivers.values()].map((driver) => driver.begun));
  }

  requestStop(run: RunRecord, as: "stopped" | "timeout"): RunRecord {
    const now = Date.now();
    return requestStop(
      this.repository,
      run,
      { as, killAt: now + this.dependencies.settings.ms("run_term_grace") },
      now,
    );
  }

  /** Stops the runs together, so that none starts in another's place. Resolves when they and their agents are gone. */
  async stopRuns(runs: RunRecord[]): Promise<RunRecord[]> {
    this.repository.store.transaction(() => {
      for (const run of runs) this.requestStop(run, "stopped");
    });
    await Promise.all(runs.map(({ id }) => this.#drivers.get(id)?.done));
    return runs.map((run) => this.repository.run(run.id) ?? run);
  }

  /** Starts the pending runs that have room. */
  promote(): void {
    for (const name of new Set(this.repository.openRuns().map((run) => run.name))) {
      while (this.#since !== undefined && this.#starting < STARTING_AT_ONCE) {
        const loop = this.repository.liveNamed(name);
        const run = loop && nextToStart(loop, this.repository.openRuns(loop.uuid));
        if (!run) break;
        this.#launch(loop, run);
      }
    }
  }

  killAgentsUnder(path: string): Promise<void> {
    const { agents, fleet } = this.dependencies;
    return fleet.kill(agents.roster.active().flatMap((agent) => (agent.path.startsWith(`${path}/`) ? agent.uuid : [])));
  }

  /** Fires what is due, and gives the time at which to look again. */
  #pass(): number {
    const now = Date.now();
    this.#since = Math.min(this.#since ?? now, now);
    if (now < this.#latest) for (const loop of this.repository.live()) rewind(this.repository, loop, now);
    this.#latest = now;
    for (const loop of this.repository.live())
      fire(this.repository, loop, now, this.#since, this.#spares.runId(loop.uuid));
    this.promote();
    // One at a time, so that the server goes on answering.
    let wakeAt = this.#spares.review(now) ? now : Number.POSITIVE_INFINITY;
    for (const { status, nextFireAt } of this.repository.live()) {
      if (status !== "active" || nextFireAt === undefined) continue;
      wakeAt = Math.min(wakeAt, nextFireAt - now > LEAD_MS ? nextFireAt - LEAD_MS : nextFireAt);
    }
    return wakeAt;
  }

  #launch(loop: LoopRecord, run: RunRecord): void {
    try {
      const child = launch(this.repository, loop, run, this.dependencies.settings.config.logs, this.#spares.take(run));
      this.#drive(this.repository.run(run.id) ?? run, child);
    } catch (error) {
      finish(this.repository, run, { error: messageOf(error), at: Date.now() });
    }
  }

  #drive(run: RunRecord, child?: ChildProcess): void {
    const driver = new RunDriver(this, run, child);
    this.#drivers.set(run.id, driver);
    this.#starting++;
    void driver.begun.then(() => {
      this.#starting--;
      this.#reconciler.changed();
    });
    driver.done
      .catch((error) => this.dependencies.log.error(`driving run ${run.id}`, error))
      .finally(() => this.#drivers.delete(run.id));
  }

  /** A server that died between two steps can leave the secrets of a loop that has ended, or was never stored. */
  #forgetStrayEnvironments(): void {
    const { home } = this.repository;
    const folder = loopFolder(home, "");
    const live = new Set(this.repository.live().map(({ uuid }) => uuid));
    const folders = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    for (const entry of folders)
      if (entry.isDirectory() && !live.has(entry.name)) forgetEnv(loopEnvFile(home, entry.name));
  }
}
