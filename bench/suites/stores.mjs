import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tsImport } from "tsx/esm/api";
import { heapMB, measure, report, reportRatio } from "../measure.mjs";
import { FILLED_UNTIL, fillApprovals, fillAudit, openPostgres, openSqlite, runtimeOn } from "../stores.mjs";
import { caller, input } from "../workload.mjs";

const IN_FLIGHT = 100;
/** A million rows take three minutes to write. */
const ROWS = Number(process.env.BENCH_ROWS ?? 200_000);

/** Each event costs its share of a whole call in strict mode. Postgres is reached through a pool of ten. */
async function writes(name, { store, run }) {
  await run("CREATE TABLE unindexed (event text)");
  const insertText = (event) => run("INSERT INTO unindexed VALUES ($1)", [JSON.stringify(event)]);
  let seq = 0;
  const insertRow = ({ timestamp, type, surface, actor, capabilityId, executionId, inputHash, data }) =>
    run(
      `INSERT INTO orpc_agent_audit (writer, previous, hash, seq, at, type, surface, actor_id, actor_kind, capability_id,
        execution_id, input_hash, data) VALUES (0, '', '', $1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
      [
        ++seq,
        +timestamp,
        type,
        surface,
        actor.id,
        actor.kind,
        capabilityId,
        executionId,
        inputHash,
        JSON.stringify(data),
      ],
    );
  let last = Promise.resolve();
  const insertInTurn = (event) => {
    last = last.then(() => insertRow(event));
    return last;
  };
  const callsThrough = (sink) => {
    const runtime = runtimeOn(store, { sinks: [sink], strict: true });
    const lane = async () => {
      for (let call = 0; call < 5; call++) await runtime.invoke("refund", input, caller);
    };
    return () => Promise.all(Array.from({ length: IN_FLIGHT }, lane)).then(runtime.flush);
  };
  const ms = await measure(
    {
      store: callsThrough(store.audit),
      row: callsThrough(insertRow),
      text: callsThrough(insertText),
      inTurn: callsThrough(insertInTurn),
    },
    { rounds: 7 },
  );
  const [grouped, row, text, inTurn] = [ms.store, ms.row, ms.text, ms.inTurn].map(
    (total) => total / (IN_FLIGHT * 5 * 3),
  );
  reportRatio(`${name}: an audit write, to one INSERT of the same row`, grouped, row, { atMost: 0.15 });
  reportRatio(`${name}: an audit write, to one INSERT with no index`, grouped, text);
  reportRatio(`${name}: an audit write, to INSERTs made one at a time`, grouped, inTurn, { atMost: 0.15 });
}

const middle = new Date(FILLED_UNTIL - 15 * 86_400_000);
const page = (query) => (store) => store.queryAudit({ limit: 50, ...query });
const READS = {
  "the inbox": (store) => store.approvals.list({ status: "pending", limit: 50 }, FILLED_UNTIL),
  "an audit page": page({}),
  "a page from the middle": page({ after: `${middle.getTime()}_1_1` }),
  "a page of one rare actor": page({ actorId: "auditor" }),
  "a page of rare types": page({ type: ["capability.failed", "capability.denied"] }),
  "a page of a capability's failures": page({ capabilityId: "refund", type: "capability.failed" }),
};

async function streaming(name, store) {
  const start = heapMB();
  let peak = start;
  const sample = (row) => {
    if (row % 50_000 === 0) peak = Math.max(peak, heapMB());
  };
  const began = performance.now();
  const { ok, rows } = await store.verifyAudit({ onProgress: sample });
  const note = `verified at ${Math.round(rows / (performance.now() - began))} rows a millisecond`;
  let exported = 0;
  for await (const _ of store.exportAudit()) sample(++exported);
  if (!ok || exported !== rows) throw new Error("The trail is not whole");
  report(`${name}: heap growth while verifying and exporting`, peak - start, { atMost: 10, unit: "MB", note });
}

async function measureStore(name, open) {
  const [written, small, large] = [await open("written"), await open("small"), await open("large")];
  await writes(name, written);
  for (const [opened, rows] of [
    [small, 1000],
    [large, ROWS],
  ]) {
    await fillApprovals(opened, rows);
    await fillAudit(opened.store, rows);
  }
  for (const [work, read] of Object.entries(READS)) {
    const ms = await measure({ small: () => read(small.store), large: () => read(large.store) }, { rounds: 9 });
    reportRatio(`${name}: ${work}, ${ROWS} rows to 1000`, ms.large, ms.small, { atMost: 2 });
  }
  await streaming(name, large.store);
  for (const { close } of [written, small, large]) await close();
}

const folder = mkdtempSync(join(tmpdir(), "orpc-agent-bench-"));
await measureStore("SQLite", (name) => openSqlite(join(folder, name))).finally(() =>
  rmSync(folder, { recursive: true }),
);

const { startPostgres } = await tsImport("../../test/live/support/postgres.ts", import.meta.url);
const postgres = await startPostgres({ fsync: true });
await measureStore("Postgres", async () => openPostgres(await postgres.createDatabase())).finally(postgres.destroy);
