// Opens and fills stores, for the suites that measure them.
import { randomUUID } from "node:crypto";
import { DatabaseSync } from "@photostructure/sqlite";
import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createPostgresStore } from "orpc-agent/postgres";
import { createSqliteStore } from "orpc-agent/sqlite";
import pg from "pg";
import { caller, input, procedure } from "./workload.mjs";

/** A store, and `run(sql, params)`, which commits one statement to the same database as durably. */
export async function openSqlite(path) {
  const store = await createSqliteStore({ path });
  const db = new DatabaseSync(path, { timeout: 10_000 });
  db.exec("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
  const prepared = new Map();
  function run(sql, params = []) {
    if (!prepared.has(sql)) prepared.set(sql, db.prepare(sql.replace(/\$\d+/g, "?")));
    prepared.get(sql).run(...params);
  }
  return { store, run, close: () => store.close().then(() => db.close()) };
}

export async function openPostgres(url) {
  const pool = new pg.Pool({ connectionString: url });
  const run = (sql, params) => pool.query(sql, params);
  const store = await createPostgresStore({ query: run });
  return { store, run, close: () => store.close().then(() => pool.end()) };
}

const registry = createCapabilityRegistry({ refund: procedure(), gated: procedure({ approval: { required: true } }) });

export const runtimeOn = (store, audit = store.audit) =>
  createAgentRuntime({ registry, approvals: { coordinator: store.approvals }, audit, limits: store.limits });

export const FILLED_UNTIL = Date.now();

/** Calls of three events each, over the last 30 days. Of the rarer actors, types and surfaces there are 60 of each. */
export async function fillAudit(store, events) {
  const calls = Math.ceil(events / 3);
  const rareEvery = Math.floor(calls / 60);
  for (let call = 0; call < calls; call++) {
    const isRare = call % rareEvery === 0;
    const subject = {
      timestamp: new Date(FILLED_UNTIL - (1 - call / calls) * 30 * 86_400_000),
      surface: isRare ? "workflow" : "mcp",
      actor: { id: isRare ? "auditor" : `customer_${call % 50}`, kind: "user" },
      executionId: `${call.toString(16).padStart(8, "0")}${randomUUID().slice(8)}`,
      capabilityId: "refund",
      inputHash: "0".repeat(64),
    };
    store.audit({ ...subject, type: "capability.requested", data: {} });
    store.audit({ ...subject, type: "capability.started", data: { sideEffect: "write", risk: "high" } });
    const written = store.audit({ ...subject, type: isRare ? "capability.failed" : "capability.completed", data: {} });
    if (call % 3000 === 0 || call === calls - 1) await written;
  }
}

/** 100 pending approvals, made by the runtime, after a history of finished ones that are copies of the first. */
export async function fillApprovals({ store, run }, count) {
  const runtime = runtimeOn(store, []);
  for (let amount = 1; amount <= 100; amount++) await runtime.invoke("gated", { ...input, amount }, caller);
  await run(`WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < ${count - 100})
    INSERT INTO orpc_agent_approvals (id, request_key, actor_id, actor_kind, capability_id, requested_at, expires_at,
      ended_at, status, decisions, request)
    SELECT 'old-' || n, 'old', actor_id, actor_kind, capability_id, n, n, n, 'consumed', decisions, request
    FROM counted, (SELECT * FROM orpc_agent_approvals LIMIT 1) AS first`);
}
