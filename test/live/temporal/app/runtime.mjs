// The application that the workers and the deciding process share. Each handler logs its runs in Postgres.
import { once } from "node:events";
import { os } from "@orpc/server";
import { agentProcedure, CapabilityError, createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createPostgresStore } from "orpc-agent/postgres";
import pg from "pg";
import { z } from "zod";

export async function createApp(url, onDecision) {
  const pool = new pg.Pool({ connectionString: url }).on("error", () => {});
  const query = (sql, params) => pool.query(sql, params);
  const store = await createPostgresStore({ query });

  const capability = (agent, handler = ({ input }) => input, base = os) =>
    agentProcedure(base)
      .meta({
        agent: { description: "A test.", expose: { workflow: true }, sideEffect: "write", risk: "low", ...agent },
      })
      .input(z.any())
      .handler(async (call) => {
        const { correlationId, idempotencyKey, actor } = call.context.agent;
        const log = (what) =>
          query("INSERT INTO runs VALUES ($1, $2, $3, $4)", [correlationId, what, idempotencyKey, actor.id]);
        await log("ran");
        const runs = (await query("SELECT 1 FROM runs WHERE workflow = $1", [correlationId])).rowCount;
        return handler({ ...call, log, runs });
      });
  const hangs = () => new Promise(() => {});
  const hangsOnce = ({ runs }) => (runs === 1 ? hangs() : "done");
  const fails = () => {
    throw new CapabilityError({ code: "EXECUTION_FAILED", retryable: true, message: "s3cret" });
  };
  const failsOnce = ({ runs }) => (runs === 1 ? fails() : "done");
  const approval = { required: true };

  const registry = createCapabilityRegistry({
    echo: capability({}),
    refund: capability({ approval }),
    brief: capability({ approval: { ...approval, expiresInMs: 500 } }),
    internal: capability({ expose: { direct: true } }),
    limited: capability({ limits: [{ per: "all", max: 1, windowMs: 3000 }] }),
    large: capability({}, () => "x".repeat(3_000_000)),
    bytes: capability({}, () => Buffer.from("abc")),
    hang: {
      write: capability({}, hangsOnce),
      idempotent: capability({ idempotent: true }, hangsOnce),
      approved: capability({ approval }, hangsOnce),
      rationed: capability({ idempotent: true, limits: [{ per: "all", max: 1, windowMs: 3_600_000 }] }, hangsOnce),
    },
    flaky: { write: capability({}, failsOnce), idempotent: capability({ idempotent: true }, failsOnce) },
    spoilt: {
      schema: capability({}, () => 1, os.output(z.string())),
      redaction: capability({ redact: { output: fails } }),
      commit: capability(
        {},
        undefined,
        os.use(({ next }) => next().then(() => Promise.reject(new Error("s3cret")))),
      ),
      thrown: capability({}, () => Promise.reject(new Error("s3cret"))),
    },
    broken: capability({ idempotent: true }, fails),
    stuck: {
      read: capability({ sideEffect: "read" }, hangs),
      idempotent: capability({ idempotent: true }, hangs),
    },
    abortable: capability({}, async ({ signal, log }) => {
      if (!signal.aborted) await once(signal, "abort");
      await log("aborted");
    }),
  });
  const runtime = createAgentRuntime({
    registry,
    approvals: { coordinator: store.approvals, onDecision },
    limits: store.limits,
    defaults: { timeoutMs: 170_000 },
  });
  return { runtime, query, close: () => store.close().then(() => pool.end()) };
}
