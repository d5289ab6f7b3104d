// The application that the store tests run, in the test's process and in workers.
import { os } from "@orpc/server";
import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createPostgresStore } from "orpc-agent/postgres";
import { createSqliteStore } from "orpc-agent/sqlite";
import pg from "pg";
import { z } from "zod";

export const customer = { id: "customer_1", kind: "user" };
export const manager = { id: "manager", kind: "user" };
export const caller = { actor: customer, context: {} };
export const BUDGET = 1000;

export const isPostgres = (target) => target.startsWith("postgres://");
export const poolFor = (url) => new pg.Pool({ connectionString: url, allowExitOnIdle: true }).on("error", () => {});

/** `target` is a file or a Postgres URL. */
export async function openStore(target, options) {
  if (!isPostgres(target)) return createSqliteStore({ path: target, ...options });
  const pool = poolFor(target);
  const store = await createPostgresStore({ query: (sql, params) => pool.query(sql, params), ...options });
  return { ...store, close: () => store.close().then(() => pool.ending || pool.end()) };
}

/** `onRun(input, context.agent)` is every capability's handler. */
export function runtimeOn(store, { onRun = () => {}, audit, ...options } = {}) {
  const capability = (meta, input = z.any()) =>
    os
      .meta({ agent: { description: "Test.", expose: { direct: true }, sideEffect: "write", risk: "high", ...meta } })
      .input(input)
      .handler(async ({ input, context }) => {
        await onRun(input, context.agent);
        return input;
      });
  const registry = createCapabilityRegistry({
    echo: capability({}),
    look: capability({ sideEffect: "read" }),
    refund: capability({ approval: { required: true, expiresInMs: 50 * 365 * 86_400_000 } }),
    spend: capability({ limits: [{ per: "all", max: BUDGET, windowMs: 50 * 365 * 86_400_000, cost: (n) => n }] }),
  });
  return createAgentRuntime({
    registry,
    approvals: { coordinator: store.approvals },
    audit: { sinks: [store.audit], strict: true, ...audit },
    limits: store.limits,
    defaults: { maxPendingApprovals: 10_000 },
    ...options,
  });
}

export const START = Date.UTC(2026, 0, 1);

/** An event `n` seconds after `START`. */
export const eventAt = (n, fields) => ({
  type: "capability.completed",
  timestamp: new Date(START + n * 1000),
  surface: "direct",
  actor: customer,
  executionId: `execution_${n}`,
  capabilityId: "echo",
  data: { durationMs: n, attempts: 1 },
  ...fields,
});

export const writeEvents = (store, count, first = 0) =>
  Promise.all(Array.from({ length: count }, (_, n) => store.audit(eventAt(first + n))));

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}
