import type { Client } from "../../client/client.js";
import { readPools } from "../../client/pool/fleet.js";
import { type EventWatch, watch } from "../../client/subscribe.js";
import type { PooledFleet } from "../../contract/console.js";
import { OrcrError } from "../../contract/errors.js";
import type { Approval } from "../../contract/schemas/approval.js";
import { Model } from "../fleet/model.js";
import { PoolPoll } from "../fleet/pool-poll.js";
import { Link } from "./link.js";

/** Keeps a model up to date with the server. */
export class Feed {
  readonly model = new Model();
  readonly link: Link;
  readonly pools = new PoolPoll(
    this.model,
    () => this.#readPools(),
    () => this.onChange(),
  );
  readonly #closing = new AbortController();
  #watch: EventWatch | undefined;
  #approvalsStale = false;
  #approvalsRead: Promise<void> | undefined;

  constructor(
    private readonly client: Client,
    private readonly onChange: () => void,
  ) {
    this.link = new Link(client, () => {
      this.#refreshApprovals();
      onChange();
    });
  }

  async open(): Promise<void> {
    this.#watch = await watch(this.client);
    if (this.#watch.snapshot) this.model.reset(this.#watch.snapshot);
    await this.link.connect();
    await this.#approvalsRead;
    this.pools.follow(this.#closing.signal);
  }

  /** Resolves once `close` is called. */
  async follow(): Promise<void> {
    try {
      for await (const event of this.#watch ?? []) {
        this.model.apply(event);
        if (event.type.startsWith("approval.")) this.#refreshApprovals();
        this.onChange();
      }
    } catch (error) {
      // A viewer that was suspended for long is cut off, and begins again from a new snapshot.
      if (!(error instanceof OrcrError) || error.details.reason !== "watch_cut_off") throw error;
      await this.open();
      return this.follow();
    }
  }

  close(): void {
    this.#watch?.close();
    this.#closing.abort();
    this.link.close();
  }

  /** A list leaves out a large input. */
  #whole(approvals: Approval[], isPooled = false): Promise<Approval[]> {
    const known = new Map(this.model.approvals.map((approval) => [approval.id, approval]));
    const whole = async (listed: Approval) =>
      listed.input === undefined
        ? (await this.link.read("approval.show", { id: listed.id }, isPooled)).approval
        : listed;
    return Promise.all(approvals.map((listed) => known.get(listed.id) ?? whole(listed)));
  }

  async #readPools(): Promise<PooledFleet> {
    if (!this.link.online) return this.model.pooled;
    const pooled = await readPools(this.client, () => this.link.read("pool.ls", {}));
    return { ...pooled, approvals: await this.#whole(pooled.approvals, true) };
  }

  #refreshApprovals(): void {
    this.#approvalsStale = true;
    this.#approvalsRead ??= this.#readApprovals();
  }

  async #readApprovals(): Promise<void> {
    try {
      while (this.#approvalsStale) {
        this.#approvalsStale = false;
        this.model.ownApprovals = await this.#whole((await this.link.read("approval.ls", {})).approvals);
        this.onChange();
      }
    } catch {
      // They are the owner's alone to see; and if the server has gone, they are read again on its return.
    } finally {
      this.#approvalsRead = undefined;
    }
  }
}
