// The console's handler over a SQLite store of a million rows, against one of a thousand.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { os } from "@orpc/server";
import { DatabaseSync } from "@photostructure/sqlite";
import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import { createSqliteStore } from "orpc-agent/sqlite";
import { measure, reportRatio } from "../measure.mjs";

const PAGE = 50;
const agent = { description: "Refund.", expose: { direct: true }, sideEffect: "write", risk: "high" };
const registry = createCapabilityRegistry({
  refund: os.meta({ agent: { ...agent, approval: { required: true } } }).handler(() => {}),
});
const manager = { id: "manager", kind: "user" };
const folder = mkdtempSync(join(tmpdir(), "console-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Grows a table to `rows` with older copies of its first row, in SQL: through the runtime it would take minutes. */
function multiply(db, table, rows, changes) {
  const columns = db
    .prepare(`SELECT name FROM pragma_table_info('${table}')`)
    .all()
    .map(({ name }) => name);
  const indexes = db
    .prepare("SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND tbl_name = ? AND sql NOT NULL")
    .all(table);
  for (const { name } of indexes) db.exec(`DROP INDEX ${name}`);
  db.exec(`
    WITH RECURSIVE copies(n) AS (SELECT count(*) + 1 FROM ${table} UNION ALL SELECT n + 1 FROM copies WHERE n < ${rows}),
      first AS MATERIALIZED (SELECT * FROM ${table} LIMIT 1)
    INSERT INTO ${table} (${columns}) SELECT ${columns.map((name) => changes[name] ?? name)} FROM copies, first`);
  for (const { sql } of indexes) db.exec(sql);
}

/** `rows` approvals, of which two pages are pending, and as many audit events. */
async function consoleOver(rows) {
  const path = join(folder, `${rows}.db`);
  const open = async () => {
    const store = await createSqliteStore({ path });
    const runtime = createAgentRuntime({ registry, approvals: { coordinator: store.approvals }, audit: store.audit });
    return { store, runtime };
  };
  const seed = await open();
  for (let amount = 0; amount < 2 * PAGE; amount++) {
    await seed.runtime.invoke("refund", { amount }, { actor: { id: "customer_1", kind: "user" }, context: {} });
  }
  await seed.store.close();

  const db = new DatabaseSync(path);
  db.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  const [actor_id, id] = ["'customer_' || (n % 10 + 2)", "printf('%09d', n)"];
  multiply(db, "orpc_agent_approvals", rows, {
    serial: "n",
    id,
    actor_id,
    status: "'consumed'",
    requested_at: "requested_at - n",
  });
  multiply(db, "orpc_agent_audit", rows, { seq: "n", at: "at - n * 1000", actor_id, execution_id: id });
  db.close();

  const { store, runtime } = await open();
  const handler = createConsole(runtime, { store, authenticate: () => manager, authorize: () => true });
  async function page(path) {
    const { items } = await (await handler(new Request(`http://localhost/api/${path}`))).json();
    if (items?.length !== PAGE) throw new Error(`${path} did not give a full page`);
  }
  return { store, page, middle: Date.now() - (rows / 2) * 1000 };
}

const [small, large] = [await consoleOver(1000), await consoleOver(1_000_000)];
const PAGES = {
  "The inbox": () => "approvals",
  "The inbox's history": () => "approvals?view=history",
  "An audit page": () => "events",
  "An audit page of one actor, mid-trail": ({ middle }) => `events?actorId=customer_2&from=0&to=${middle + 100_000}`,
};
for (const [name, pathOf] of Object.entries(PAGES)) {
  const ms = await measure({ small: () => small.page(pathOf(small)), large: () => large.page(pathOf(large)) });
  reportRatio(`${name}, a million rows / a thousand`, ms.large, ms.small, { atMost: 2 });
}
await Promise.all([small.store.close(), large.store.close()]);
