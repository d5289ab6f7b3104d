import type { Turn } from "../agent.js";
import type { Store } from "./store.js";

export const TURNS_TABLE = `
  CREATE TABLE turns (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    state TEXT NOT NULL,
    steer INTEGER NOT NULL,
    taken INTEGER,
    request_key TEXT,
    record TEXT NOT NULL
  );
  CREATE INDEX turns_by_agent ON turns (agent, taken);
  CREATE UNIQUE INDEX turns_by_request ON turns (request_key) WHERE request_key IS NOT NULL`;

export interface TurnRecord extends Turn {
  /** The agent's UUID. */
  agent: string;
  steer?: boolean;
  raw?: boolean;
  /** Counts up in the order in which the program took its prompts, which steering and typing can change. */
  taken?: number;
}

const NEWEST_FIRST = "ORDER BY taken IS NULL DESC, taken DESC, position DESC";

export class TurnTable {
  constructor(private readonly store: Store) {}

  put(turn: TurnRecord, requestKey?: string): void {
    this.store.run(
      `INSERT INTO turns (id, agent, state, steer, taken, request_key, record) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET state = excluded.state, taken = excluded.taken, record = excluded.record`,
      turn.id,
      turn.agent,
      turn.state,
      Number(turn.steer === true),
      turn.taken ?? null,
      requestKey ?? null,
      JSON.stringify(turn),
    );
  }

  get(id: string): TurnRecord | undefined {
    return this.#where("id = ?", id)[0];
  }

  byRequest(key: string): TurnRecord | undefined {
    return this.#where("request_key = ?", key)[0];
  }

  nextPlace(agent: string): number {
    const last = this.store.get<{ taken: number | null }>(
      "SELECT max(taken) AS taken FROM turns WHERE agent = ?",
      agent,
    );
    return (last?.taken ?? 0) + 1;
  }

  /** The prompt to type next. One that was being typed when the server died comes before all others. */
  nextToDeliver(agent: string, { onlySteering = false } = {}): TurnRecord | undefined {
    return this.#where(
      `agent = ? AND taken IS NULL AND (state = 'delivering' OR state = 'pending' AND steer >= ?)
       ORDER BY state = 'pending', position LIMIT 1`,
      agent,
      Number(onlySteering),
    )[0];
  }

  /** The turn of the latest prompt, whether or not it has been taken. */
  latest(agent: string): TurnRecord | undefined {
    const [id] = this.#ids(`agent = ? AND state != 'steered' ${NEWEST_FIRST} LIMIT 1`, agent);
    return id === undefined ? undefined : this.get(id);
  }

  /** Ids only, since prompts and answers can be large. */
  idsNewestFirst(agent: string): string[] {
    return this.#ids(`agent = ? ${NEWEST_FIRST}`, agent);
  }

  #ids(condition: string, agent: string): string[] {
    return this.store.all<{ id: string }>(`SELECT id FROM turns WHERE ${condition}`, agent).map(({ id }) => id);
  }

  #where(condition: string, ...values: (string | number)[]): TurnRecord[] {
    return this.store.records(`SELECT record FROM turns WHERE ${condition}`, ...values);
  }
}
