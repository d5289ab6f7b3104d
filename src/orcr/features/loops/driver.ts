import type { ChildProcess } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseDuration } from "../../contract/duration.js";
import { findTree, isRunning, killTree, type ProcessId, signalAll } from "../../system/processes.js";
import { LONGEST_NAP_MS, sleep } from "../../system/timers.js";
import { finish } from "./changes.js";
import { markOf, RUN_MARK } from "./launch.js";
import { pathOf, type RunOutcome, type RunRecord, runFolder } from "./record.js";
import type { LoopRepository } from "./repository.js";

const CHECK_MS = 20;
/** An earlier server's supervisor is no child of this one, so its end has to be looked for. */
const ADOPTED_CHECK_MS = 250;
const SUPERVISOR_PATIENCE_MS = 5000;

async function until(check: () => boolean, deadline = Number.POSITIVE_INFINITY): Promise<void> {
  while (!check() && performance.now() < deadline) await sleep(CHECK_MS);
}

export interface RunDependencies {
  repository: LoopRepository;
  requestStop(run: RunRecord, as: "timeout"): unknown;
  /** Ends the agents under a path, and resolves when they are gone. */
  killAgentsUnder(path: string): Promise<void>;
}

/** Sees one started run to its end. Each step can be taken again by the next server. */
export class RunDriver {
  /** Resolves once the program is running, or never will be. */
  readonly begun: Promise<void>;
  readonly done: Promise<void>;
  readonly #folder: string;
  #wake = () => {};

  constructor(
    private readonly loops: RunDependencies,
    private readonly started: RunRecord,
    private readonly child?: ChildProcess,
  ) {
    this.#folder = runFolder(loops.repository.home, started);
    child?.once("exit", () => this.wake());
    this.begun = until(() => existsSync(join(this.#folder, "started")) || !this.#kept());
    this.done = this.#drive();
  }

  /** Something about the run has changed. */
  wake(): void {
    this.#wake();
  }

  get #run(): RunRecord {
    return this.loops.repository.run(this.started.id) ?? this.started;
  }

  #kept(): boolean {
    return this.started.keeper !== undefined && isRunning(this.started.keeper);
  }

  async #drive(): Promise<void> {
    await this.begun;
    await this.#watch();
    const { stop } = this.#run;
    // Without its supervisor, a program would run on unseen.
    if (stop || !this.#outcome()) await this.#endProcesses(stop ? stop.killAt - Date.now() : 0);
    if (this.#run.stop) await this.loops.killAgentsUnder(pathOf(this.started));
    const outcome = this.#outcome() ?? { error: "its process vanished", at: Date.now() };
    finish(this.loops.repository, this.#run, outcome);
  }

  /** Returns when the supervisor has gone or the run is to stop. */
  async #watch(): Promise<void> {
    const { timeout } = this.loops.repository.loop(this.started.loop);
    const deadline = (this.started.startedAt ?? 0) + (timeout ? parseDuration(timeout) : Number.POSITIVE_INFINITY);
    while (this.#kept() && !this.#run.stop) {
      if (Date.now() >= deadline) return void this.loops.requestStop(this.#run, "timeout");
      await new Promise<void>((resolve) => {
        const timer = setTimeout(
          resolve,
          Math.min(deadline - Date.now(), this.child ? LONGEST_NAP_MS : ADOPTED_CHECK_MS),
        );
        this.#wake = () => resolve(clearTimeout(timer));
      });
    }
  }

  /** TERM to every process, and KILL after `graceMs` for what is left. The supervisor is spared, to record the end. */
  async #endProcesses(graceMs: number): Promise<void> {
    const killAt = performance.now() + graceMs;
    const { keeper } = this.started;
    const marker = `${RUN_MARK}=${markOf(this.started)}`;
    const find = async (known: ProcessId[]) =>
      (await findTree({ roots: keeper ? [keeper, ...known] : known, marker })).filter(({ pid }) => pid !== keeper?.pid);
    let left = await find([]);
    signalAll(left, "SIGTERM");
    while (left.length > 0 && performance.now() < killAt) {
      await until(() => !left.some(isRunning), killAt);
      left = await find(left);
    }
    await killTree({ roots: left, marker });
    await until(() => !this.#kept(), performance.now() + SUPERVISOR_PATIENCE_MS);
    if (keeper) signalAll([keeper], "SIGKILL");
  }

  #outcome(): RunOutcome | undefined {
    try {
      return JSON.parse(readFileSync(join(this.#folder, "outcome.json"), "utf8"));
    } catch {
      return undefined;
    }
  }
}
