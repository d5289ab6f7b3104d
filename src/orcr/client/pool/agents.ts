// What can be done with one pooled agent.

import { OrcrError, stateConflict } from "../../contract/errors.js";
import type { Input, Output } from "../../contract/index.js";
import type { Agent } from "../../contract/schemas/agent.js";
import { poolsOf } from "../../system/home.js";
import type { LocalLink } from "../local-link.js";
import { callWorker, resultOf } from "./call.js";
import { type Pooled, seenAs } from "./pool.js";
import { openPool } from "./resolver.js";
import { hasCause } from "./temporal.js";
import { claimQueue } from "./wire.js";

const CANCEL_MS = 5000;
const END_MS = 30_000;

export const hasEnded = ({ agent }: Pooled) => agent.status === "ended";

export async function run(client: LocalLink, { reuse, ...given }: Input<"agent.run">): Promise<Output<"agent.run">> {
  for (;;) {
    // The server checks the request, and whether this caller may use a pool at all.
    const { agent, labels, retry, input } = await client.callHere("pool.submit", given as Input<"pool.submit">);
    const pool = await openPool(client, agent.pool ?? "");
    try {
      const job = { pool: pool.name, labels, entry: { version: 1 as const, agent, retries: retry } };
      if (!poolsOf(client.home).includes(pool.name)) await client.callHere("pool.join", { pool: pool.name });
      const started = await pool.start(job, { ...input, prompt: given.prompt });
      if (!(await pool.isServed(claimQueue(pool.name, agent.agent, labels)).catch(() => true))) {
        const needs = [agent.agent, ...Object.entries(labels).map((pair) => pair.join("="))].join(", ");
        client.warn(`No worker of the pool ${pool.name} has lately had room for this (${needs}). It waits for one.`);
      }
      // A pattern in the very next command must match it. One that ends by itself is named exactly in any case.
      if (agent.gc !== "immediate") await pool.listed(started.agent.uuid).catch(() => {});
      return { agent: started.agent };
    } catch (error) {
      const isTaken = error instanceof OrcrError && error.details.reason === "path_in_use";
      const holder = isTaken && reuse && (await pool.at(agent.path));
      if (holder) return { agent: holder.agent, reused: true };
      if (!isTaken || !(given.name ?? given.path)?.includes("{rand}")) throw error;
    }
  }
}

/** The agent once it passes `test` or has ended; undefined if that takes longer than `ms`. */
async function until(pooled: Pooled, test: (now: Pooled) => unknown, ms?: number): Promise<Pooled | undefined> {
  const signal = ms === undefined ? new AbortController().signal : AbortSignal.timeout(ms);
  try {
    for await (const now of pooled.pool.changes(pooled, signal)) if (test(now) || hasEnded(now)) return now;
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return undefined;
}

export type Single = `agent.${"get" | "logs" | "lastResponse" | "screen" | "send" | "answer" | "interrupt"}`;

/** The answer for an agent that no worker has started. */
function unstarted({ agent }: Pooled, method: Single) {
  if (method === "agent.answer") throw stateConflict("no_question", `${agent.path} is still waiting for a worker.`);
  if (method !== "agent.lastResponse")
    return (
      { "agent.logs": { agent, turns: [], truncated: false }, "agent.screen": { text: "" } }[method as string] ?? {
        agent,
      }
    );
  const why = agent.status === "ended" ? "it ended before it took a prompt" : "it is still waiting for a worker";
  throw new OrcrError("transcript_unavailable", `${agent.path} has no answer: ${why}.`, {
    uuid: agent.uuid,
    path: agent.path,
  });
}

export async function callAgent(found: Pooled, method: Single, params: { target: string }): Promise<object> {
  // Only a worker can hold a prompt, so one for a queued agent waits with its caller.
  const pooled = (method === "agent.send" && !found.localId && (await until(found, (now) => now.localId))) || found;
  const { pool, agent, worker, localId } = pooled;
  if (hasEnded(pooled) && ["agent.send", "agent.answer", "agent.interrupt"].includes(method)) {
    throw stateConflict("agent_ended", `${agent.path} has ended (${agent.exit_reason}).`, {
      exit_reason: agent.exit_reason,
    });
  }
  if (!worker || !localId || (hasEnded(pooled) && method === "agent.get")) return unstarted(pooled, method);

  const kept =
    hasEnded(pooled) &&
    method === "agent.lastResponse" &&
    (await pool.handle(pooled, (handle) => handle.result().catch(() => undefined)));
  const result: { agent?: Agent; uuid?: string } | { text: string } = kept
    ? resultOf(Buffer.from(kept, "base64"))
    : await callWorker(pool, worker, method, { ...params, target: localId }).catch((error) => {
        if (!(error instanceof OrcrError && error.code === "not_found")) throw error;
        throw new OrcrError("not_found", `${agent.path} has been pruned from its worker ${worker}.`, {
          uuid: agent.uuid,
          path: agent.path,
        });
      });
  if ("uuid" in result) return { ...result, uuid: agent.uuid };
  return "agent" in result && result.agent
    ? { ...result, agent: hasEnded(pooled) ? agent : seenAs(pooled, result.agent) }
    : result;
}

/** Gives the agent as it ended. */
export async function kill(found: Pooled, options: Omit<Input<"agent.kill">, "targets">): Promise<Agent> {
  const { pool } = found;
  const pooled = (await pool.at(found.agent.path, found.agent.uuid)) ?? found;
  const { worker, localId } = pooled;
  const unlessClosed = (error: unknown) => {
    if (!(error instanceof pool.temporal.sdk.WorkflowNotFoundError)) throw error;
  };
  let patienceMs = localId ? END_MS : CANCEL_MS;
  try {
    if (hasEnded(pooled)) return pooled.agent;
    if (worker && localId) await callWorker(pool, worker, "agent.kill", { ...options, targets: [localId] });
    else await pool.handle(pooled, (handle) => handle.cancel().catch(unlessClosed));
  } catch (error) {
    if (!hasCause(error, "worker_unreachable")) throw error;
    patienceMs = 0;
  }
  const over = await until(pooled, () => false, patienceMs);
  if (over) return over.agent;
  // This needs no worker. One that comes back ends whatever the pool no longer counts as its work.
  await pool.handle(pooled, (handle) => handle.terminate("orcr agent kill").catch(unlessClosed));
  return ((await pool.at(pooled.agent.path, pooled.agent.uuid)) ?? pooled).agent;
}
