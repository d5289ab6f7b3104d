import type { PooledFleet } from "../../contract/console.js";
import { type Model, POOL_POLL_MS } from "./model.js";

/** Keeps a model's pooled agents fresh, with one reading under way at a time. */
export class PoolPoll {
  #signal: AbortSignal | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isReading = false;
  #isStale = false;

  constructor(
    private readonly model: Model,
    private readonly read: () => Promise<PooledFleet>,
    private readonly onChange: () => void,
  ) {}

  follow(signal: AbortSignal): void {
    this.#signal = signal;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    this.now();
  }

  /** For when the viewer has changed something. */
  now(): void {
    this.#isStale = true;
    if (!this.#isReading) void this.#poll();
  }

  async #poll(): Promise<void> {
    clearTimeout(this.#timer);
    this.#isReading = true;
    while (this.#isStale && !this.#signal?.aborted) {
      this.#isStale = false;
      const last = this.model.pooled;
      const pooled = await this.read().catch(({ message }: Error) => ({ ...last, warnings: [message] }));
      if (pooled.pools.length + last.pools.length === 0) continue;
      this.model.setPooled(pooled);
      this.onChange();
    }
    this.#isReading = false;
    if (!this.#signal?.aborted) this.#timer = setTimeout(() => this.now(), POOL_POLL_MS);
  }
}
