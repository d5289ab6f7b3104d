import { DatabaseSync } from "@photostructure/sqlite";
import { environmentError } from "../errors.js";
import { MIGRATIONS } from "./migrations.js";

type Database = InstanceType<typeof DatabaseSync>;
type Statement = ReturnType<Database["prepare"]>;
type Value = string | number | null;

/** The server's SQLite file. Each table has a small class of its own on top of this. */
export class Store {
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();
  /** Defined while a transaction is open. */
  #open: { afterCommit: (() => void)[]; undo: (() => void)[] } | undefined;

  constructor(file: string) {
    this.#db = new DatabaseSync(file);
    // NORMAL loses no commit when the server is killed; only a crash of the machine, which ends the agents too, can.
    this.#db.exec("PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    this.transaction(() => this.#migrate(file));
  }

  /** Returns the id of the last row inserted. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#prepare(sql).run(...values).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#prepare(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  /** The rows of a query whose `record` column holds JSON. */
  records<Item>(sql: string, ...values: Value[]): Item[] {
    return this.all<{ record: string }>(sql, ...values).map(({ record }) => JSON.parse(record));
  }

  /** Runs `work` whole or not at all. Inside another transaction, it becomes part of that one. */
  transaction<Result>(work: () => Result): Result {
    if (this.#open) return work();
    const afterCommit: (() => void)[] = [];
    const undo: (() => void)[] = [];
    let result: Result;
    this.run("BEGIN IMMEDIATE");
    this.#open = { afterCommit, undo };
    try {
      result = work();
      this.run("COMMIT");
    } catch (error) {
      for (const action of undo.reverse()) action();
      if (this.#db.isTransaction) this.run("ROLLBACK");
      throw error;
    } finally {
      this.#open = undefined;
    }
    for (const action of afterCommit) action();
    return result;
  }

  /** Runs `action` once what has been written so far is durable. */
  afterCommit(action: () => void): void {
    if (this.#open) this.#open.afterCommit.push(action);
    else action();
  }

  /** Runs `action` if the open transaction fails, to keep memory in step with the file. */
  onRollback(action: () => void): void {
    this.#open?.undo.push(action);
  }

  close(): void {
    this.#db.close();
  }

  #prepare(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #migrate(file: string): void {
    this.#db.exec("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)");
    const applied = this.all<{ name: string }>("SELECT name FROM migrations").map(({ name }) => name);
    if (applied.some((name) => !(name in MIGRATIONS))) {
      throw environmentError("unsupported_version", `${file} was written by a newer orcr. Upgrade this one.`);
    }
    for (const [name, sql] of Object.entries(MIGRATIONS)) {
      if (applied.includes(name)) continue;
      this.#db.exec(sql);
      this.run("INSERT INTO migrations VALUES (?)", name);
    }
  }
}
