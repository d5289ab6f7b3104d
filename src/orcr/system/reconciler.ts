import type { Log } from "./log.js";
import { LONGEST_NAP_MS } from "./timers.js";

const RETRY_MS = 1000;

export interface ReconcilerOptions {
  /** What a pass does, for the log. */
  doing: string;
  log: Pick<Log, "error">;
  /** Brings the world into line with what is stored. It may give the time at which it next has something to do. */
  pass(changed: string[]): number | undefined;
  /** When a pass follows a change. Default: `setImmediate`, which lets the server answer in between. */
  soon?(run: () => void): void;
}

/**
 * How agents, loops and tasks act: callers only store a change, and a pass then does what is due. Many changes share
 * one pass, and a pass that fails is tried again. The first pass of a new server is all the recovery that there is.
 */
export class Reconciler {
  readonly #changed = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #isDue = false;
  #isRunning = false;

  constructor(private readonly options: ReconcilerOptions) {}

  start(): void {
    this.#isRunning = true;
    this.runNow();
  }

  stop(): void {
    this.#isRunning = false;
    clearTimeout(this.#timer);
  }

  /** Something has been stored. `id` says what about, for a pass that looks only at what has changed. */
  changed(id?: string): void {
    if (id !== undefined) this.#changed.add(id);
    if (this.#isDue) return;
    this.#isDue = true;
    (this.options.soon ?? setImmediate)(() => {
      this.#isDue = false;
      this.runNow();
    });
  }

  runNow(): void {
    if (!this.#isRunning) return;
    const changed = [...this.#changed];
    this.#changed.clear();
    let wakeAt: number | undefined;
    try {
      wakeAt = this.options.pass(changed);
    } catch (error) {
      this.options.log.error(this.options.doing, error);
      for (const id of changed) this.#changed.add(id);
      wakeAt = Date.now() + RETRY_MS;
    }
    clearTimeout(this.#timer);
    if (wakeAt === undefined || !Number.isFinite(wakeAt)) return;
    this.#timer = setTimeout(() => this.runNow(), Math.min(Math.max(0, wakeAt - Date.now()), LONGEST_NAP_MS));
  }
}
