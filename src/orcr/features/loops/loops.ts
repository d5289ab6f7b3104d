import type { ChildProcess } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { messageOf } from "../../contract/errors.js";
import { forgetEnv } from "../../system/env-files.js";
import { LONGEST_NAP_MS } from "../../system/timers.js";
import type { Fleet } from "../agents/fleet.js";
import { finish, fire, requestStop, rewind } from "./changes.js";
import { nextToStart } from "./decide.js";
import { Driver } from "./driver.js";
import { launch } from "./launch.js";
import { admitUnderLoop } from "./names.js";
import { type LoopRecord, loopEnvFile, loopFolder, type RunRecord } from "./record.js";
import { Book } from "./repository.js";
import { LEAD_MS, Spares } from "./supervisors.js";

const RETRY_MS = 1000;
/** Many loops that are due at once start a few at a time, so that the server goes on answering. */
const STARTING_AT_ONCE = 8;

/** The loops of one home. Callers write to the book; this reacts to what has become durable there. */
export class Loops {
  readonly book: Book;
  readonly #drivers = new Map<string, Driver>();
  readonly #spares: Spares;
  #starting = 0;
  /** When this server began to keep time. Undefined before it starts and once it stops. */
  #since: number | undefined;
  /** The last time read from the clock, which may also have been set back while no server ran. */
  #latest = Number.POSITIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;
  #soon = false;

  constructor(readonly fleet: Fleet) {
    this.book = new Book(fleet.home, fleet.store, fleet.events);
    this.#spares = new Spares(this.book);
    fleet.extensions.push({ admit: (draft, caller) => admitUnderLoop(this.book, draft, caller) });
  }

  /** Picks up where the last server left off. */
  start(): void {
    this.#since = Date.now();
    this.#forgetStrayEnvironments();
    this.fleet.events.listen((event) => {
      if (event.type === "loop.ended") forgetEnv(loopEnvFile(this.book.home, event.loop.uuid));
      if (event.type === "run.status") this.#drivers.get(event.run.id)?.wake();
      if ("loop" in event || "run" in event) this.#reactSoon();
    });
    for (const run of this.book.openRuns()) if (run.status !== "pending") this.#drive(run);
    this.#react();
  }

  /** Fires no more, and leaves the runs running. */
  async stop(): Promise<void> {
    this.#since = undefined;
    clearTimeout(this.#timer);
    await Promise.all([...this.#drivers.values()].map((driver) => driver.begun));
  }

  requestStop(run: RunRecord, as: "stopped" | "timeout"): RunRecord {
    const now = Date.now();
    return requestStop(this.book, run, { as, killAt: now + this.fleet.settings.ms("run_term_grace") }, now);
  }

  /** Stops the runs together, so that none starts in another's place. Resolves when they and their agents are gone. */
  async stopRuns(runs: RunRecord[]): Promise<RunRecord[]> {
    this.book.store.transaction(() => {
      for (const run of runs) this.requestStop(run, "stopped");
    });
    await Promise.all(runs.map(({ id }) => this.#drivers.get(id)?.done));
    return runs.map((run) => this.book.run(run.id) ?? run);
  }

  /** Starts the pending runs that have room. */
  promote(): void {
    for (const name of new Set(this.book.openRuns().map((run) => run.name))) {
      while (this.#since !== undefined && this.#starting < STARTING_AT_ONCE) {
        const loop = this.book.liveNamed(name);
        const run = loop && nextToStart(loop, this.book.openRuns(loop.uuid));
        if (!run) break;
        this.#launch(loop, run);
      }
    }
  }

  #reactSoon(): void {
    if (this.#soon) return;
    this.#soon = true;
    setImmediate(() => {
      this.#soon = false;
      this.#react();
    });
  }

  #react(): void {
    clearTimeout(this.#timer);
    if (this.#since === undefined) return;
    let wakeAt = Number.POSITIVE_INFINITY;
    try {
      const now = Date.now();
      if (now < this.#latest) {
        this.#since = Math.min(this.#since, now);
        for (const loop of this.book.live()) rewind(this.book, loop, now);
      }
      this.#latest = now;
      for (const loop of this.book.live()) fire(this.book, loop, now, this.#since, this.#spares.runId(loop.uuid));
      this.promote();
      // One at a time, so that the server goes on answering.
      if (this.#spares.review(now)) wakeAt = now;
      for (const { status, nextFireAt } of this.book.live()) {
        if (status !== "active" || nextFireAt === undefined) continue;
        wakeAt = Math.min(wakeAt, nextFireAt - now > LEAD_MS ? nextFireAt - LEAD_MS : nextFireAt);
      }
    } catch (error) {
      this.fleet.log.error("scheduling loops", error);
      wakeAt = Date.now() + RETRY_MS;
    }
    if (Number.isFinite(wakeAt))
      this.#timer = setTimeout(() => this.#react(), Math.min(Math.max(0, wakeAt - Date.now()), LONGEST_NAP_MS));
  }

  #launch(loop: LoopRecord, run: RunRecord): void {
    try {
      const child = launch(this.book, loop, run, this.fleet.settings.config.logs, this.#spares.take(run));
      this.#drive(this.book.run(run.id) ?? run, child);
    } catch (error) {
      finish(this.book, run, { error: messageOf(error), at: Date.now() });
    }
  }

  #drive(run: RunRecord, child?: ChildProcess): void {
    const driver = new Driver(this, run, child);
    this.#drivers.set(run.id, driver);
    this.#starting++;
    void driver.begun.then(() => {
      this.#starting--;
      this.#reactSoon();
    });
    driver.done
      .catch((error) => this.fleet.log.error(`driving run ${run.id}`, error))
      .finally(() => this.#drivers.delete(run.id));
  }

  /** A server that died between two steps can leave the secrets of a loop that has ended, or was never stored. */
  #forgetStrayEnvironments(): void {
    const { home } = this.book;
    const folder = loopFolder(home, "");
    const live = new Set(this.book.live().map(({ uuid }) => uuid));
    const folders = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    for (const entry of folders)
      if (entry.isDirectory() && !live.has(entry.name)) forgetEnv(loopEnvFile(home, entry.name));
  }
}
