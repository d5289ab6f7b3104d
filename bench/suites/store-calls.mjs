// What one call costs through a store, as production pays it: one at a time, fully durable, with default options.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { call } from "@orpc/server";
import { createAgentRuntime, createCapabilityRegistry, unwrap } from "orpc-agent";
import { tsImport } from "tsx/esm/api";
import { measure, reportAdded, reportRatio } from "../measure.mjs";
import { openPostgres, openSqlite } from "../stores.mjs";
import { procedure, refund, varied } from "../workload.mjs";

const registry = createCapabilityRegistry({
  write: refund,
  read: procedure({ sideEffect: "read" }),
  limited: procedure({ limits: [{ per: "actor", max: 1e12, windowMs: 60_000 }] }),
  gated: procedure({ approval: { required: true } }),
});
const approver = { id: "manager", kind: "user" };

async function measureCalls(name, { store, run, close }) {
  const runtime = createAgentRuntime({
    registry,
    approvals: { coordinator: store.approvals },
    audit: store.audit,
    limits: store.limits,
  });
  const invoking = (id) => varied(async (input, caller) => unwrap(await runtime.invoke(id, input, caller)));
  await run("CREATE TABLE log (event text)");
  const bare = (input, { context }) => call(refund, input, { context });

  const ms = await measure(
    {
      bare: varied(bare),
      // The least that any log needs to be sure of a write: one committed row, with no index, before the handler.
      byHand: varied(async (input, caller) => {
        await run("INSERT INTO log VALUES ($1)", [JSON.stringify({ at: Date.now(), actor: caller.actor })]);
        return bare(input, caller);
      }),
      write: invoking("write"),
      limited: invoking("limited"),
      approval: varied(async (input, caller) => {
        const { approval } = await runtime.invoke("gated", input, caller);
        await runtime.approvals.decide(approval.id, { status: "approved", approver });
        return unwrap(await runtime.resume(approval.id, { context: caller.context }));
      }),
    },
    { rounds: 9, roundMs: 60 },
  );
  // A read does not wait for its rows, so each batch is charged for storing them.
  const read = invoking("read");
  const { batch } = await measure(
    {
      async batch() {
        for (let count = 0; count < 200; count++) await read();
        await runtime.flush();
      },
    },
    { rounds: 9 },
  );
  reportAdded(`${name}: a write, to a bare call`, ms.write, ms.bare);
  reportRatio(`${name}: a write, to a bare call after one INSERT`, ms.write, ms.byHand);
  reportAdded(`${name}: a write with a limit, to a bare call`, ms.limited, ms.bare);
  reportAdded(`${name}: a read and the storing of its rows, to a bare call`, batch / 200, ms.bare);
  reportRatio(`${name}: request, decide and resume, to a write`, ms.approval, ms.write);
  await runtime.close().then(close);
}

const folder = mkdtempSync(join(tmpdir(), "orpc-agent-bench-"));
await measureCalls("SQLite", await openSqlite(join(folder, "agent.db"))).finally(() =>
  rmSync(folder, { recursive: true }),
);

const { startPostgres } = await tsImport("../../test/live/support/postgres.ts", import.meta.url);
const postgres = await startPostgres({ fsync: true });
await measureCalls("Postgres", await openPostgres(await postgres.createDatabase())).finally(postgres.destroy);
