import { DatabaseSync } from "@photostructure/sqlite";
import { environmentError } from "../../contract/errors.js";
import { damageIn, storeDamaged } from "./damage.js";

type SqliteFile = InstanceType<typeof DatabaseSync>;
type Statement = ReturnType<SqliteFile["prepare"]>;
type Value = string | number | null;

/** The server's SQLite file. Each table has a small class of its own on top of this. */
export class Store {
  readonly #db: SqliteFile;
  readonly #statements = new Map<string, Statement>();
  /** Defined while a transaction is open. */
  #open: { afterCommit: (() => void)[]; undo: (() => void)[] } | undefined;

  /** `migrations` holds SQL by name. Each runs once, in order. */
  constructor(
    private readonly file: string,
    migrations: Record<string, string>,
  ) {
    this.#db = new DatabaseSync(file);
    // NORMAL loses no commit when the server is killed; only a crash of the machine, which ends the agents too, can.
    for (const pragma of ["busy_timeout = 5000", "journal_mode = WAL", "synchronous = NORMAL"])
      this.get(`PRAGMA ${pragma}`);
    this.transaction(() => this.#migrate(migrations));
  }

  /** Returns the id of the last row inserted. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#use(sql, (statement) => statement.run(...values)).lastInsertRowid);
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#use(sql, (statement) => statement.get(...values)) as Row | undefined;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#use(sql, (statement) => statement.all(...values)) as Row[];
  }

  /** The rows of a query whose `record` column holds JSON. */
  records<Item>(sql: string, ...values: Value[]): Item[] {
    const rows = this.all<{ record: string }>(sql, ...values);
    try {
      return rows.map(({ record }) => JSON.parse(record));
    } catch {
      // The parser's message would quote a prompt.
      throw storeDamaged(this.file, "a record is not JSON");
    }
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

  /** Leaves everything in the file itself, so that a copy of that alone is whole. */
  close(): void {
    this.get("PRAGMA wal_checkpoint(TRUNCATE)");
    this.#db.close();
  }

  #use<Result>(sql: string, action: (statement: Statement) => Result): Result {
    try {
      const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
      this.#statements.set(sql, statement);
      return action(statement);
    } catch (error) {
      throw damageIn(this.file, error) ?? error;
    }
  }

  #migrate(migrations: Record<string, string>): void {
    this.run("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)");
    const applied = this.all<{ name: string }>("SELECT name FROM migrations").map(({ name }) => name);
    if (applied.some((name) => !(name in migrations))) {
      throw environmentError("unsupported_version", `${this.file} was written by a newer orcr. Upgrade this one.`);
    }
    for (const [name, sql] of Object.entries(migrations)) {
      if (applied.includes(name)) continue;
      this.#db.exec(sql);
      this.run("INSERT INTO migrations VALUES (?)", name);
    }
  }
}
