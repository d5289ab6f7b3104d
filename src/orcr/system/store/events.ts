import type { EventBody, OrcrEvent } from "../../contract/events.js";
import type { Store } from "./store.js";

export const EVENTS_TABLE = "CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL)";

/** How far a watcher may fall behind. Older events are dropped. */
export const KEPT_EVENTS = 20_000;
const DROP_EVERY = 500;

export class EventLog {
  readonly #listeners = new Set<(event: OrcrEvent) => void>();
  /** The number of the latest durable event. */
  seq: number;

  constructor(private readonly store: Store) {
    this.seq = store.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM events")?.seq ?? 0;
  }

  /** Call it in the transaction that makes the change. Listeners hear of it after the commit. */
  add(body: EventBody): void {
    const dated = { at: new Date().toISOString(), ...body };
    const seq = this.store.run("INSERT INTO events (record) VALUES (?)", JSON.stringify(dated));
    if (seq % DROP_EVERY === 0) this.store.run("DELETE FROM events WHERE seq <= ?", seq - KEPT_EVENTS);
    this.store.afterCommit(() => {
      this.seq = Math.max(this.seq, seq);
      const event = { seq, ...dated };
      for (const listener of this.#listeners) listener(event);
    });
  }

  after(seq: number, limit: number): OrcrEvent[] {
    return this.store.records(
      "SELECT json_set(record, '$.seq', seq) AS record FROM events WHERE seq > ? ORDER BY seq LIMIT ?",
      seq,
      limit,
    );
  }

  /** Returns what ends the listening. A listener must not throw. */
  listen(listener: (event: OrcrEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
