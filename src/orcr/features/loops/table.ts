import type { Store } from "../../system/store/store.js";
import { isOpen, type LoopRecord, type RunRecord } from "./record.js";

export const LOOPS_TABLES = `
  CREATE TABLE loops (
    id INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    ended_at INTEGER,
    record TEXT NOT NULL
  );
  CREATE INDEX loops_by_name ON loops (name);
  CREATE UNIQUE INDEX loops_active ON loops (name) WHERE ended_at IS NULL;
  CREATE TABLE runs (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    loop TEXT NOT NULL,
    ended_at INTEGER,
    record TEXT NOT NULL
  );
  CREATE INDEX runs_by_loop ON runs (loop, ended_at);
  CREATE INDEX runs_open ON runs (position) WHERE ended_at IS NULL;
  CREATE TABLE loop_notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    loop TEXT NOT NULL,
    run TEXT,
    at TEXT NOT NULL,
    text TEXT NOT NULL
  );
  CREATE INDEX loop_notes_by_loop ON loop_notes (loop);
  CREATE INDEX loop_notes_by_run ON loop_notes (run, loop)`;

/** A line that orcr itself adds to a loop's log. */
export interface LoopNote {
  id: number;
  run: string | null;
  at: string;
  text: string;
}

/** Notes on a run go when it is pruned. Of those on the loop itself, this many are kept. */
const KEPT_LOOP_NOTES = 1000;

const ENDED_RUNS = "loop = ? AND ended_at IS NOT NULL ORDER BY ended_at DESC, position DESC LIMIT ?";

export class LoopTable {
  constructor(private readonly store: Store) {}

  putLoop(loop: LoopRecord): void {
    this.store.run(
      `INSERT INTO loops (uuid, name, ended_at, record) VALUES (?, ?, ?, ?)
       ON CONFLICT (uuid) DO UPDATE SET ended_at = excluded.ended_at, record = excluded.record`,
      loop.uuid,
      loop.name,
      loop.endedAt ?? null,
      JSON.stringify(loop),
    );
  }

  putRun(run: RunRecord): void {
    this.store.run(
      `INSERT INTO runs (id, loop, ended_at, record) VALUES (?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET ended_at = excluded.ended_at, record = excluded.record`,
      run.id,
      run.loop,
      run.endedAt ?? null,
      JSON.stringify(run),
    );
  }

  loops(condition: string, ...values: (string | number)[]): LoopRecord[] {
    return this.store.records(`SELECT record FROM loops WHERE ${condition}`, ...values);
  }

  runs(condition: string, ...values: (string | number)[]): RunRecord[] {
    return this.store.records(`SELECT record FROM runs WHERE ${condition}`, ...values);
  }

  /** The loop's ended runs, those that ended last first. */
  endedRuns(loop: string, limit: number): RunRecord[] {
    return this.runs(ENDED_RUNS, loop, limit);
  }

  endedRunIds(loop: string, limit: number): string[] {
    return this.store.all<{ id: string }>(`SELECT id FROM runs WHERE ${ENDED_RUNS}`, loop, limit).map(({ id }) => id);
  }

  /** The runs with these ids, in the order in which they were made. Their times can tie, or go back with the clock. */
  runsInOrder(ids: string[]): RunRecord[] {
    return this.runs("id IN (SELECT value FROM json_each(?)) ORDER BY position", JSON.stringify(ids));
  }

  addNote(loop: string, { run, at, text }: Omit<LoopNote, "id">): void {
    this.store.run("INSERT INTO loop_notes (loop, run, at, text) VALUES (?, ?, ?, ?)", loop, run, at, text);
    if (run !== null) return;
    this.store.run(
      `DELETE FROM loop_notes WHERE id IN
       (SELECT id FROM loop_notes WHERE run IS NULL AND loop = ? ORDER BY id DESC LIMIT -1 OFFSET ${KEPT_LOOP_NOTES})`,
      loop,
    );
  }

  /** At most `limit` notes after the one numbered `after`: the oldest of them, or with `DESC` the newest. */
  notes(about: { loop: string; run?: string }, after: number, order: "ASC" | "DESC", limit: number): LoopNote[] {
    return this.store.all(
      `SELECT id, run, at, text FROM loop_notes WHERE ${about.run ? "run" : "loop"} = ? AND id > ?
       ORDER BY id ${order} LIMIT ?`,
      about.run ?? about.loop,
      after,
      limit,
    );
  }

  removeRun(run: RunRecord): void {
    if (isOpen(run)) throw new Error(`Run ${run.id} has not ended.`);
    this.store.transaction(() => {
      this.store.run("DELETE FROM loop_notes WHERE run = ?", run.id);
      this.store.run("DELETE FROM runs WHERE id = ?", run.id);
    });
  }

  removeLoop(uuid: string): void {
    this.store.transaction(() => {
      this.store.run("DELETE FROM loop_notes WHERE loop = ?", uuid);
      this.store.run("DELETE FROM loops WHERE uuid = ?", uuid);
    });
  }
}
