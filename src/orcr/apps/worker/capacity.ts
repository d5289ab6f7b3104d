// Whether this machine's own caps have room. The server enforces them; this only keeps work from queuing here.
import { EventEmitter, once } from "node:events";
import type { CustomSlotSupplier } from "@temporalio/worker";
import type { Output } from "../../contract/index.js";
import type { HostClient } from "./client.js";

/** A workflow starts its agent at once after a claim, unless it has been killed. */
const RESERVATION_MS = 30_000;

export class Capacity {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #reserved = new Map<string, { provider: string; timer: NodeJS.Timeout }>();
  #state: Output<"pool.state"> = { agents: [], paths: [], free: { max: 0 }, max_permissions: "read-only" };

  constructor(private readonly client: HostClient) {}

  /** Answers come in the order of their requests, so the last one set is the newest. */
  async refresh(): Promise<void> {
    this.#state = await this.client.call("pool.state", {});
    this.#changes.emit("change");
  }

  get agents() {
    return this.#state.agents;
  }

  get maxPermissions() {
    return this.#state.max_permissions;
  }

  has(provider: string): boolean {
    const { max = 0, [provider]: own = max } = this.#state.free;
    const reserved = [...this.#reserved.values()];
    return reserved.length < max && reserved.filter((held) => held.provider === provider).length < own;
  }

  async reserve(ticket: string, provider: string, path: string): Promise<boolean> {
    this.release(ticket);
    await this.refresh();
    if (!this.has(provider) || this.#state.paths.includes(path)) return false;
    this.#reserved.set(ticket, { provider, timer: setTimeout(() => this.release(ticket), RESERVATION_MS).unref() });
    return true;
  }

  release(ticket: string): void {
    clearTimeout(this.#reserved.get(ticket)?.timer);
    if (this.#reserved.delete(ticket)) this.#changes.emit("change");
  }

  /** Lets Temporal's worker ask for one task at a time, and only while there is room for it. */
  slots(provider: string): CustomSlotSupplier {
    let isTaken = false;
    return {
      type: "custom",
      reserveSlot: async (_context, signal) => {
        while (isTaken || !this.has(provider)) await once(this.#changes, "change", { signal });
        isTaken = true;
        return {};
      },
      tryReserveSlot: () => null,
      markSlotUsed() {},
      releaseSlot: () => {
        isTaken = false;
        this.#changes.emit("change");
      },
    };
  }
}
