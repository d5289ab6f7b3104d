// The seam between the stores and a database. All SQL above it is common to SQLite and Postgres.

export type Param = string | number | null;

/** What the two databases spell differently. */
export interface Dialect {
  /** A primary key that counts up by itself. */
  serial: string;
  /** The type of indexed text, which is compared byte by byte. */
  key: string;
  /** Follows the definition of a table that is only ever reached by its own primary key or an index. */
  clustered: string;
  /** A table with one row for each item of a JSON array, in the column `value`. */
  items(json: string): string;
  /** Follows a table's name, to settle which index is used. */
  using(index: string): string;
}

/**
 * A write: statements that take effect together or not at all. Each sees all that was committed before it began.
 * A `SELECT` that finds rows ends the routine, which gives those rows; so does a statement with `RETURNING`.
 */
export interface Routine {
  name: string;
  /** The types of `$1`, `$2` and so on. */
  params: readonly string[];
  /** Selects texts. Routines that share one take turns. */
  lock?: string;
  steps: readonly string[];
  /** The names and types of the columns that it gives. */
  returns?: string;
}

/** Rows are as the driver gives them, so a `bigint` may be text. */
export interface Database {
  readonly dialect: Dialect;
  read<Row>(sql: string, params?: readonly Param[]): Promise<Row[]>;
  /** Resolves once the write is durable. */
  write<Row>(routine: Routine, params: readonly Param[]): Promise<Row[]>;
  close(): Promise<void>;
}

/** Thrown for a database that cannot serve as a store, now or at all. */
export class StoreError extends Error {
  override readonly name = "StoreError";
}

/** Collects a statement's parameters. `add` gives the placeholder. */
export function parameters(): { values: Param[]; add(value: Param): string } {
  const values: Param[] = [];
  return { values, add: (value) => `$${values.push(value)}` };
}

/** Selects an array of JSON arrays as rows. `columns` has each one's name and type. */
export function tuples(dialect: Dialect, json: string, columns: Record<string, string>): string {
  const fields = Object.entries(columns).map(([name, type], index) => `CAST(value->>${index} AS ${type}) AS ${name}`);
  return `SELECT ${fields.join(", ")} FROM ${dialect.items(json)}`;
}
