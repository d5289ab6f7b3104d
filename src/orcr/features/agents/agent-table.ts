import { matcher } from "../../contract/paths.js";
import type { Store } from "../../system/store/store.js";
import { type AgentRecord, isActive } from "./record.js";

export const AGENTS_TABLE = `
  CREATE TABLE agents (
    id INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    provider TEXT NOT NULL,
    released INTEGER NOT NULL,
    ended_at INTEGER,
    request_key TEXT,
    record TEXT NOT NULL
  );
  CREATE INDEX agents_by_path ON agents (path, ended_at);
  CREATE UNIQUE INDEX agents_active ON agents (path) WHERE ended_at IS NULL;
  CREATE INDEX agents_unreleased ON agents (id) WHERE released = 0;
  CREATE UNIQUE INDEX agents_by_request ON agents (request_key) WHERE request_key IS NOT NULL`;

/** The bad endings that no wait has reported. A newer agent at the path takes its place. */
export const UNREPORTED_TABLE = "CREATE TABLE unreported (path TEXT PRIMARY KEY, uuid TEXT NOT NULL) WITHOUT ROWID";

const PAGE = 2000;

export class AgentTable {
  constructor(private readonly store: Store) {}

  put(record: AgentRecord, requestKey?: string): void {
    // Whatever the clock does, `ended_at` rises from one agent to the next at a path: it says whom the path names.
    this.store.run(
      `INSERT INTO agents (uuid, path, provider, released, ended_at, request_key, record)
       VALUES (?1, ?2, ?3, ?4, max(?5, coalesce((SELECT max(ended_at) + 1 FROM agents WHERE path = ?2), 0)), ?6, ?7)
       ON CONFLICT (uuid) DO UPDATE SET released = excluded.released, record = excluded.record,
         ended_at = iif(?5 IS NULL, NULL, coalesce(ended_at, excluded.ended_at))`,
      record.uuid,
      record.path,
      record.provider,
      Number(record.released),
      isActive(record) ? null : record.statusAt,
      requestKey ?? null,
      JSON.stringify(record),
    );
  }

  unreleased(): AgentRecord[] {
    return this.#where("released = 0 ORDER BY id");
  }

  get(uuid: string): AgentRecord | undefined {
    return this.#where("uuid = ?", uuid)[0];
  }

  byRequest(key: string): AgentRecord | undefined {
    return this.#where("request_key = ?", key)[0];
  }

  latestEnded(path: string): AgentRecord | undefined {
    return this.#where("path = ? AND ended_at IS NOT NULL ORDER BY ended_at DESC, id DESC LIMIT 1", path)[0];
  }

  byPrefix(prefix: string, limit: number): AgentRecord[] {
    return this.#where("uuid >= ? AND uuid < ? ORDER BY uuid LIMIT ?", prefix, `${prefix}~`, limit);
  }

  markUnreported({ path, uuid }: AgentRecord): void {
    this.store.run("INSERT OR REPLACE INTO unreported VALUES (?, ?)", path, uuid);
  }

  /** With no `uuid`, it clears whichever ending is marked at the path. */
  clearUnreported({ path, uuid }: { path: string; uuid?: string }): void {
    this.store.run("DELETE FROM unreported WHERE path = ? AND uuid = coalesce(?, uuid)", path, uuid ?? null);
  }

  unreported(pattern: string): AgentRecord[] {
    const matches = matcher(pattern);
    const found = this.#where("uuid IN (SELECT uuid FROM unreported WHERE path GLOB ?) ORDER BY id", pattern);
    return found.filter(({ path }) => matches(path));
  }

  remove(record: AgentRecord): void {
    this.clearUnreported(record);
    this.store.run("DELETE FROM agents WHERE uuid = ?", record.uuid);
  }

  /** The newest `limit` ended agents that match, newest first. */
  ended({ pattern = "**", provider }: { pattern?: string; provider?: string }, limit: number): AgentRecord[] {
    const matches = matcher(pattern);
    const found: AgentRecord[] = [];
    for (let before = Number.MAX_SAFE_INTEGER; ; ) {
      // GLOB's star also crosses slashes, so it only narrows the search.
      const page = this.store.all<{ id: number; path: string }>(
        `SELECT id, path FROM agents WHERE id < ? AND ended_at IS NOT NULL AND path GLOB ? AND provider = coalesce(?, provider)
         ORDER BY id DESC LIMIT ${PAGE}`,
        before,
        pattern,
        provider ?? null,
      );
      for (const { id, path } of page) {
        if (found.length === limit) return found;
        if (matches(path)) found.push(...this.#where("id = ?", id));
        before = id;
      }
      if (page.length < PAGE) return found;
    }
  }

  #where(condition: string, ...values: (string | number)[]): AgentRecord[] {
    return this.store.records(`SELECT record FROM agents WHERE ${condition}`, ...values);
  }
}
