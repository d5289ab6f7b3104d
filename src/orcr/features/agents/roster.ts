import { OrcrError } from "../../contract/errors.js";
import type { EventLog } from "../../system/store/events.js";
import type { Store } from "../../system/store/store.js";
import { AgentTable } from "./agent-table.js";
import { type LifeChange, statusOf, step } from "./lifecycle.js";
import { Queue } from "./queue.js";
import { type AgentRecord, holdsSlot, isActive, viewOf } from "./record.js";

/** Every agent. Those not yet released are also in memory; each write goes to the store, with its event. */
export class Roster {
  readonly table: AgentTable;
  readonly queue = new Queue();
  readonly #live = new Map<string, AgentRecord>();
  readonly #activePaths = new Map<string, string>();
  readonly #activeChildren = new Map<string, number>();
  readonly #listeners = new Set<(uuid: string) => void>();

  constructor(
    private readonly store: Store,
    private readonly events: EventLog,
  ) {
    this.table = new AgentTable(store);
    for (const record of this.table.unreleased().sort((a, b) => a.order - b.order)) this.#remember(record.uuid, record);
  }

  find(uuid: string): AgentRecord | undefined {
    return this.#live.get(uuid) ?? this.table.get(uuid);
  }

  get(uuid: string): AgentRecord {
    const record = this.find(uuid);
    if (!record) throw new OrcrError("not_found", `No agent has the id ${uuid}.`);
    return record;
  }

  activeAt(path: string): AgentRecord | undefined {
    return this.#live.get(this.#activePaths.get(path) ?? "");
  }

  /** The agents that have not ended, oldest first. */
  active(): AgentRecord[] {
    return [...this.#live.values()].filter(isActive);
  }

  slotHolders(): AgentRecord[] {
    return [...this.queue.holders.keys()].map((uuid) => this.get(uuid));
  }

  /** How many of the agents that the agent or run `id` asked for have not ended. */
  activeChildren(id: string): number {
    return this.#activeChildren.get(id) ?? 0;
  }

  add(record: AgentRecord, requestKey?: string): void {
    this.store.transaction(() => {
      this.#save(record, requestKey);
      this.events.add({ type: "agent.created", uuid: record.uuid, path: record.path, agent: viewOf(record) });
    });
  }

  /** Sets the fields in `patch`, then applies `changes`, as one step. */
  update(uuid: string, patch: Partial<AgentRecord>, ...changes: LifeChange[]): AgentRecord {
    const before = this.get(uuid);
    const life = changes.reduce(step, patch.life ?? before.life);
    const previous = statusOf(before.life);
    const moved = statusOf(life) !== previous;
    const record = { ...before, ...patch, life, ...(moved && { statusAt: Date.now() }) };
    const about = { uuid, path: record.path, agent: viewOf(record) };

    this.store.transaction(() => {
      this.#save(record);
      if (moved) this.events.add({ type: "agent.status", ...about, previous });
      else if (JSON.stringify(about.agent) !== JSON.stringify(viewOf(before))) {
        this.events.add({ type: "agent.updated", ...about });
      }
    });
    return record;
  }

  /** `listener` hears of every write once it is durable. It must not throw. */
  listen(listener: (uuid: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #save(record: AgentRecord, requestKey?: string): void {
    const { uuid } = record;
    const before = this.#live.get(uuid);
    this.table.put(record, requestKey);
    if (isActive(record) && !(before && isActive(before))) this.table.clearUnreported({ path: record.path });
    this.#remember(uuid, record);
    this.store.onRollback(() => this.#remember(uuid, before));
    this.store.afterCommit(() => {
      for (const listener of this.#listeners) listener(uuid);
    });
  }

  #remember(uuid: string, record: AgentRecord | undefined): void {
    const before = this.#live.get(uuid);
    if (before && isActive(before)) this.#count(before, -1);
    if (record && isActive(record)) this.#count(record, 1);
    if (record && !record.released) this.#live.set(uuid, record);
    else this.#live.delete(uuid);

    const known = record ?? before;
    const place =
      record && holdsSlot(record) ? "slot" : record?.life.phase === "queued" && !record.held ? "queue" : "none";
    if (known) this.queue.place(known, place);
  }

  #count({ uuid, path, parent }: AgentRecord, by: 1 | -1): void {
    if (by > 0) this.#activePaths.set(path, uuid);
    else this.#activePaths.delete(path);
    if (!parent) return;
    const children = this.activeChildren(parent.id) + by;
    if (children > 0) this.#activeChildren.set(parent.id, children);
    else this.#activeChildren.delete(parent.id);
  }
}
