import type { ChildProcess } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseDuration } from "../../contract/duration.js";
import { findTree, isRunning, killTree, type ProcessId, signalAll } from "../../system/processes.js";
import { LONGEST_NAP_MS, sleep } from "../../system/timers.js";
import { finish } from "./changes.js";
import { markOf, RUN_MARK } from "./launch.js";
import type { Loops } from "./loops.js";
import { type Outcome, pathOf, type RunRecord, runFolder } from "./record.js";

const CHECK_MS = 20;
/** An earlier server's keeper is no child of this one, so its end has to be looked for. */
const ADOPTED_CHECK_MS = 250;
const KEEPER_PATIENCE_MS = 5000;

async function until(check: () => boolean, deadline = Number.POSITIVE_INFINITY): Promise<void> {
  while (!check() && performance.now() < deadline) await sleep(CHECK_MS);
}

/** Sees one started run to its end. Each step can be taken again by the next server. */
export class Driver {
  /** Resolves once the program is running, or never will be. */
  readonly begun: Promise<void>;
  readonly done: Promise<void>;
  readonly #folder: string;
  #wake = () => {};

  constructor(
    private readonly loops: Loops,
    private readonly started: RunRecord,
    private readonly child?: ChildProcess,
  ) {
    this.#folder = runFolder(loops.book.home, started);
    child?.once("exit", () => this.wake());
    this.begun = until(() => existsSync(join(this.#folder, "started")) || !this.#kept());
    this.done = this.#drive();
  }

  /** Something about the run has changed. */
  wake(): void {
    this.#wake();
  }

  get #run(): RunRecord {
    return this.loops.book.run(this.started.id) ?? this.started;
  }

  #kept(): boolean {
    return this.started.keeper !== undefined && isRunning(this.started.keeper);
  }

  async #drive(): Promise<void> {
    await this.begun;
    await this.#watch();
    const { stop } = this.#run;
    // Without its keeper, a program would run on unseen.
    if (stop || !this.#outcome()) await this.#endProcesses(stop ? stop.killAt - Date.now() : 0);
    if (this.#run.stop) await this.#endAgents();
    const outcome = this.#outcome() ?? { error: "its process vanished", at: Date.now() };
    finish(this.loops.book, this.#run, outcome);
  }

  /** Returns when the keeper has gone or the run is to stop. */
  async #watch(): Promise<void> {
    const { timeout } = this.loops.book.loop(this.started.loop);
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

  /** TERM to every process, and KILL after `graceMs` for what is left. The keeper is spared, to record the end. */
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
    await until(() => !this.#kept(), performance.now() + KEEPER_PATIENCE_MS);
    if (keeper) signalAll([keeper], "SIGKILL");
  }

  async #endAgents(): Promise<void> {
    const { fleet } = this.loops;
    const under = fleet.roster.active().filter(({ path }) => path.startsWith(`${pathOf(this.started)}/`));
    await fleet.kill(under.map(({ uuid }) => uuid));
  }

  #outcome(): Outcome | undefined {
    try {
      return JSON.parse(readFileSync(join(this.#folder, "outcome.json"), "utf8"));
    } catch {
      return undefined;
    }
  }
}
