// The application lends only `query`, perhaps over a pool, so there are no transactions to hold.
// Each routine is installed as a function, and one statement runs it.
import { hash } from "node:crypto";
import { type Database, type Dialect, type Param, type Routine, StoreError } from "./database.js";
import {
  assertUsableVersion,
  CREATE_VERSION_TABLE,
  migrations,
  SCHEMA_VERSION,
  SELECT_VERSION,
  VERSION_TABLE,
} from "./schema.js";

export type PostgresQuery = (sql: string, params: Param[]) => PromiseLike<{ rows: readonly unknown[] }>;

/** The first halves of our advisory locks. Any numbers will do, so long as they never change. */
const SET_UP_LOCK = 1869770851;
const ROUTINE_LOCKS = SET_UP_LOCK + 1;

const dialect: Dialect = {
  serial: "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
  key: 'text COLLATE "C"',
  clustered: "",
  items: (json) => `jsonb_array_elements(CAST(${json} AS jsonb))`,
  using: () => "",
};

/** At a stricter level a statement would not see what was committed while it waited for its lock. */
const REQUIRE_READ_COMMITTED = `IF current_setting('transaction_isolation') <> 'read committed' THEN
    RAISE 'orpc-agent needs connections at the READ COMMITTED isolation level';
  END IF;`;

function toFunction({ name, params, lock, steps, returns }: Routine) {
  // Locks are taken in one order, so that routines cannot deadlock.
  const locking = `PERFORM pg_advisory_xact_lock(${ROUTINE_LOCKS}, id)
    FROM (SELECT DISTINCT hashtext(name) AS id FROM (${lock}) AS names (name) ORDER BY 1) AS locks;`;
  const statements = steps.map((step) =>
    /^SELECT|\bRETURNING\b/.test(step) ? `RETURN QUERY ${step};\n  IF FOUND THEN RETURN; END IF;` : `${step};`,
  );
  // Plans are cached, and one made while a table was small must still use its indexes later.
  const definition = `(${params.join(", ")}) RETURNS TABLE (${returns ?? "nothing text"})
  LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $routine$
  #variable_conflict use_column
  BEGIN
  ${[REQUIRE_READ_COMMITTED, lock ? locking : "", ...statements].join("\n  ")}
  END $routine$;`;
  // Named after its text, so that two releases can run side by side during a deployment.
  const identifier = `orpc_agent_${name}_${hash("sha256", definition).slice(0, 8)}`;
  return {
    identifier,
    create: `CREATE OR REPLACE FUNCTION ${identifier} ${definition}`,
    call: `SELECT * FROM ${identifier}(${params.map((type, index) => `CAST($${index + 1} AS ${type})`).join(", ")})`,
  };
}

function setUpScript(functions: readonly string[]): string {
  const steps = migrations(dialect).map(
    (script, version) => `IF (${SELECT_VERSION}) = ${version} THEN ${script} END IF;`,
  );
  return `DO $set_up$ BEGIN
    ${REQUIRE_READ_COMMITTED}
    PERFORM pg_advisory_xact_lock(${SET_UP_LOCK}, 0);
    SET LOCAL client_min_messages = warning;
    ${CREATE_VERSION_TABLE}
    ${steps.join("\n")}
    IF (${SELECT_VERSION}) = ${SCHEMA_VERSION} THEN ${functions.join("\n")} END IF;
  END $set_up$`;
}

/** Tells a store from others by the table and transaction that began it, whatever address or standby serves it. */
export async function identityOf(db: Database): Promise<string> {
  const [found] = await db.read<{ identity: string }>(
    `SELECT concat_ws(' ', current_database(), tableoid, xmin) AS identity FROM ${VERSION_TABLE} WHERE version = 1`,
  );
  return hash("sha256", String(found?.identity)).slice(0, 32);
}

export async function openPostgres(
  query: PostgresQuery,
  routinesFor: (dialect: Dialect) => readonly Routine[],
  readOnly: boolean,
): Promise<Database> {
  const functions = new Map(routinesFor(dialect).map((routine) => [routine.name, toFunction(routine)]));

  async function read<Row>(sql: string, params: readonly Param[] = []): Promise<Row[]> {
    const rows = (await query(sql, [...params]))?.rows;
    if (!Array.isArray(rows)) throw new TypeError("query(sql, params) must resolve to { rows }");
    return rows;
  }

  async function isSetUp(): Promise<boolean> {
    const installed = [...functions.values()].map(({ identifier }) => `to_regproc('${identifier}') IS NOT NULL`);
    const [found] = await read<{ name: string; encoding: string; tables: boolean; functions: boolean }>(
      `SELECT current_database() AS name, current_setting('server_encoding') AS encoding,
        to_regclass('${VERSION_TABLE}') IS NOT NULL AS tables, ${installed.join(" AND ")} AS functions`,
    );
    const place = `The database ${found?.name}`;
    if (found?.encoding !== "UTF8") throw new StoreError(`${place} is encoded as ${found?.encoding}; it must be UTF8.`);
    const version = found.tables ? Number((await read<{ version: number }>(SELECT_VERSION))[0]?.version) : 0;
    assertUsableVersion(place, version, readOnly);
    return readOnly || (version === SCHEMA_VERSION && found.functions);
  }

  // A store that is set up needs no right to create anything.
  if (!(await isSetUp())) {
    await query(setUpScript([...functions.values()].map(({ create }) => create)), []);
    // A later release may have got there first.
    await isSetUp();
  }

  return {
    dialect,
    read,
    write: ({ name }, params) => read((functions.get(name) as ReturnType<typeof toFunction>).call, params),
    close: async () => {},
  };
}
