import type { Turn } from "../../contract/schemas/agent.js";
import type { Store } from "../../system/store/store.js";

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

/** So that neither the next prompt nor a sum of tokens is found by reading other turns' prompts and answers. */
export const TURNS_INDEXES = `
  ALTER TABLE turns ADD COLUMN ended_at TEXT;
  ALTER TABLE turns ADD COLUMN usage TEXT;
  UPDATE turns SET ended_at = record ->> 'ended_at', usage = record -> 'usage';
  CREATE INDEX turns_by_end ON turns (ended_at, agent, usage) WHERE ended_at IS NOT NULL;
  CREATE INDEX turns_waiting ON turns (agent, state, steer) WHERE taken IS NULL`;

export interface TurnRecord extends Turn {
  /** The agent's UUID. */
  agent: string;
  steer?: boolean;
  raw?: boolean;
  /** Counts up in the order in which the program took its prompts, which steering and typing can change. */
  taken?: number;
}

export class TurnTable {
  constructor(private readonly store: Store) {}

  put(turn: TurnRecord, requestKey?: string): void {
    this.store.run(
      `INSERT INTO turns (id, agent, state, steer, taken, request_key, record, ended_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET state = excluded.state, taken = excluded.taken, record = excluded.record,
         ended_at = excluded.ended_at`,
      turn.id,
      turn.agent,
      turn.state,
      Number(turn.steer === true),
      turn.taken ?? null,
      requestKey ?? null,
      JSON.stringify(turn),
      turn.ended_at,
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
    const first = (state: string, steer: number) =>
      this.store.get<{ position: number }>(
        `SELECT position FROM turns INDEXED BY turns_waiting
         WHERE agent = ? AND taken IS NULL AND state = ? AND steer = ? ORDER BY position LIMIT 1`,
        agent,
        state,
        steer,
      )?.position ?? [];
    const delivering = [0, 1].flatMap((steer) => first("delivering", steer));
    const next =
      delivering.length > 0 ? delivering : (onlySteering ? [1] : [0, 1]).flatMap((steer) => first("pending", steer));
    return next.length > 0 ? this.#where("position = ?", Math.min(...next))[0] : undefined;
  }

  /** The turn of the latest prompt, whether or not it has been taken. */
  latest(agent: string): TurnRecord | undefined {
    const [id] = this.idsNewestFirst(agent, 1, "state != 'steered'");
    return id === undefined ? undefined : this.get(id);
  }

  /** The latest prompt's turn if that has ended with no answer. An answer, which can be large, is never read. */
  unanswered(agent: string): TurnRecord | undefined {
    const [id = ""] = this.idsNewestFirst(agent, 1, "state != 'steered'");
    return this.#where("id = ? AND ended_at IS NOT NULL AND state != 'completed'", id)[0];
  }

  lastStarted(agent: string): TurnRecord | undefined {
    const [id] = this.idsNewestFirst(agent, 1, "state != 'steered' AND record ->> 'started_at' IS NOT NULL");
    return id === undefined ? undefined : this.get(id);
  }

  /** Ids only, since prompts and answers can be large. Those that have not been taken are the newest. */
  idsNewestFirst(agent: string, limit = Number.MAX_SAFE_INTEGER, condition = "true"): string[] {
    const ids = (taken: string, most: number) =>
      this.store.all<{ id: string }>(
        `SELECT id FROM turns INDEXED BY turns_by_agent WHERE agent = ? AND taken ${taken} AND ${condition}
         ORDER BY taken DESC, position DESC LIMIT ?`,
        agent,
        most,
      );
    const waiting = ids("IS NULL", limit);
    return [...waiting, ...ids("IS NOT NULL", limit - waiting.length)].map(({ id }) => id);
  }

  #where(condition: string, ...values: (string | number)[]): TurnRecord[] {
    return this.store.records(`SELECT record FROM turns WHERE ${condition}`, ...values);
  }
}
