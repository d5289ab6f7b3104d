import { resolve } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";
import type { Database, Dialect, Param, Routine } from "./database.js";
import {
  assertUsableVersion,
  CREATE_VERSION_TABLE,
  migrations,
  SCHEMA_VERSION,
  SELECT_VERSION,
  VERSION_TABLE,
} from "./schema.js";
import { connectToFile, explained, isBusy, notOurs, tableNames } from "./sqlite-file.js";

const LOCK_WAIT_MS = 10_000;
const MAX_PREPARED = 500;
/** Bounds how long one transaction holds the event loop and the write lock. */
const MAX_GROUP = 200;

const dialect: Dialect = {
  serial: "integer PRIMARY KEY",
  key: "text",
  clustered: "WITHOUT ROWID",
  items: (json) => `jsonb_each(${json})`,
  using: (index) => `INDEXED BY ${index}`,
};

/** SQLite's own way of waiting for a lock would stop the event loop. */
async function whenFree<T>(place: string, work: () => T): Promise<T> {
  const deadline = performance.now() + LOCK_WAIT_MS;
  for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, 16)) {
    try {
      return work();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw explained(place, error);
    }
    await setTimeout(1 + Math.random() * pauseMs);
  }
}

interface Write {
  routine: Routine;
  params: readonly Param[];
  resolve(rows: never[]): void;
  reject(error: unknown): void;
}

class SqliteDatabase implements Database {
  readonly dialect = dialect;
  private readonly prepared = new Map<string, { statement: StatementSyncInstance; names: string[] }>();
  private readonly waiting: Write[] = [];
  private committing: Promise<void> | undefined;
  private isWriter = false;

  constructor(
    private readonly connection: DatabaseSyncInstance,
    private readonly place: string,
  ) {}

  read<Row>(sql: string, params: readonly Param[] = []): Promise<Row[]> {
    return whenFree(this.place, () => this.run(sql, params));
  }

  /** Writes that arrive together share one commit. SQLite has one writer at a time, so a routine needs no lock. */
  write<Row>(routine: Routine, params: readonly Param[]): Promise<Row[]> {
    return new Promise<Row[]>((resolve, reject) => {
      this.waiting.push({ routine, params, resolve, reject });
      this.committing ??= this.commitWaiting();
    });
  }

  async close(): Promise<void> {
    await this.committing;
    this.prepared.clear();
    if (!this.connection.isOpen) return;
    try {
      // The driver lets go of the file only once its statements are garbage-collected, and until then SQLite would
      // leave rows in the log, where a copy of the file misses them.
      if (this.isWriter) this.connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // With a full disk, say, they stay in the log, and the next start finds them there.
    }
    this.connection.close();
  }

  setUp(readOnly: boolean): void {
    const { connection, place } = this;
    const usableVersion = () => {
      const tables = tableNames(connection);
      if (tables.length > 0 && !tables.includes(VERSION_TABLE)) throw notOurs(place);
      const version: number = tables.length > 0 ? connection.prepare(SELECT_VERSION).get().version : 0;
      assertUsableVersion(place, version, readOnly);
      return version;
    };
    const isCurrent = usableVersion() === SCHEMA_VERSION;
    if (readOnly) return;
    connection.exec("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY");
    if (!isCurrent) {
      this.inTransaction(() =>
        connection.exec(CREATE_VERSION_TABLE + migrations(dialect).slice(usableVersion()).join("")),
      );
    }
    // Only now, so that the tables are in the main file, where a look from outside finds them.
    connection.exec("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216");
    this.isWriter = true;
  }

  private run(sql: string, params: readonly Param[]): never[] {
    let known = this.prepared.get(sql);
    if (!known) {
      if (this.prepared.size >= MAX_PREPARED) this.prepared.clear();
      known = { statement: this.connection.prepare(sql), names: [...new Set(sql.match(/\$\d+/g))] };
      this.prepared.set(sql, known);
    }
    const named: Record<string, Param | undefined> = {};
    for (const name of known.names) named[name] = params[Number(name.slice(1)) - 1];
    return known.statement.all(named) as never[];
  }

  private perform({ routine, params }: Write): never[] {
    for (const step of routine.steps) {
      const rows = this.run(step, params);
      if (rows.length > 0) return rows;
    }
    return [];
  }

  private inTransaction<T>(work: () => T): T {
    this.connection.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.connection.exec("COMMIT");
      return result;
    } finally {
      if (this.connection.isTransaction) this.connection.exec("ROLLBACK");
    }
  }

  private async commitWaiting(): Promise<void> {
    while (this.waiting.length > 0) {
      await setImmediate();
      await this.commit(this.waiting.splice(0, MAX_GROUP));
    }
    this.committing = undefined;
  }

  private async commit(group: Write[]): Promise<void> {
    try {
      const results = await whenFree(this.place, () =>
        this.inTransaction(() => group.map((write) => this.perform(write))),
      );
      for (const [index, write] of group.entries()) write.resolve(results[index] ?? []);
    } catch (error) {
      // One write's fault must not fail its neighbours.
      if (group.length > 1 && !isBusy(error)) for (const write of group) await this.commit([write]);
      else for (const write of group) write.reject(error);
    }
  }
}

export async function openSqlite(path: string, readOnly: boolean): Promise<Database> {
  const place = path === ":memory:" ? path : resolve(path);
  const database = new SqliteDatabase(
    path === ":memory:" ? new DatabaseSync(path) : connectToFile(place, readOnly),
    place,
  );
  try {
    await whenFree(place, () => database.setUp(readOnly));
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}
