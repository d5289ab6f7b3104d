import { EventEmitter, once } from "node:events";
import { isoTime } from "../../contract/duration.js";
import { stateConflict } from "../../contract/errors.js";
import type { EventBody, OrcrEvent } from "../../contract/events.js";
import type { Store } from "./store.js";

export const EVENTS_TABLE = "CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, record TEXT NOT NULL)";

/** How far a watcher may fall behind. Older events are dropped. */
export const KEPT_EVENTS = 20_000;
const DROP_EVERY = 500;
const BATCH = 100;

export class EventLog {
  readonly #emitter = new EventEmitter<{ event: [OrcrEvent]; add: [OrcrEvent] }>().setMaxListeners(0);
  /** The number of the latest durable event. */
  seq: number;

  constructor(private readonly store: Store) {
    this.seq = store.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'events'")?.seq ?? 0;
  }

  /** Call it in the transaction that makes the change. Listeners hear of it after the commit. */
  add(body: EventBody): void {
    const dated = { at: new Date().toISOString(), ...body };
    const seq = this.store.run("INSERT INTO events (record) VALUES (?)", JSON.stringify(dated));
    if (seq % DROP_EVERY === 0) this.store.run("DELETE FROM events WHERE seq <= ?", seq - KEPT_EVENTS);
    this.#emitter.emit("add", { seq, ...dated });
    this.store.afterCommit(() => {
      this.seq = Math.max(this.seq, seq);
      this.#emitter.emit("event", { seq, ...dated });
    });
  }

  after(seq: number, limit: number): OrcrEvent[] {
    return this.store.records(
      "SELECT json_set(record, '$.seq', seq) AS record FROM events WHERE seq > ? ORDER BY seq LIMIT ?",
      seq,
      limit,
    );
  }

  /** Every wanted event after `since`, once each. A slow reader costs only its place in the log. */
  async *follow(since: number, wanted: (event: OrcrEvent) => boolean, signal: AbortSignal): AsyncGenerator<OrcrEvent> {
    for (let cursor = since; ; ) {
      if (cursor >= this.seq) await once(this.#emitter, "event", { signal });
      if (this.seq - cursor > KEPT_EVENTS) {
        throw stateConflict("watch_cut_off", `This watch fell over ${KEPT_EVENTS} events behind. Start a new one.`);
      }
      const batch = this.after(cursor, BATCH);
      // The latest may have been pruned.
      cursor = batch.at(-1)?.seq ?? this.seq;
      yield* batch.filter(wanted);
    }
  }

  /** Deletes the events of the agents, loops, runs and tasks that have these ids. */
  forget(ids: string[]): void {
    this.store.run(
      `DELETE FROM events WHERE coalesce(record ->> 'uuid', record ->> '$.loop.uuid', record ->> '$.run.id', record ->> '$.task.id')
       IN (SELECT value FROM json_each(?))`,
      JSON.stringify(ids),
    );
  }

  /** Blanks what agents were blocked on before `time`, which quotes the calls that they asked about. */
  forgetRequests(time: number): void {
    this.store.run(
      `UPDATE events SET record = json_replace(record, '$.agent.blocked_detail', NULL)
       WHERE record ->> 'at' < ? AND record ->> '$.agent.blocked_detail' IS NOT NULL`,
      isoTime(time),
    );
  }

  /** `listener` runs in the transaction that adds each event, so that what it stores is as durable as that. */
  onAdd(listener: (event: OrcrEvent) => void): void {
    this.#emitter.on("add", listener);
  }

  /** Returns what ends the listening. A listener must not throw. */
  listen(listener: (event: OrcrEvent) => void): () => void {
    this.#emitter.on("event", listener);
    return () => this.#emitter.off("event", listener);
  }
}
