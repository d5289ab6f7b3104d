// Usage and audit entries stay on the worker that made them, so each worker is asked for its pool's share.

import { OrcrError } from "../../contract/errors.js";
import type { Input, Output } from "../../contract/index.js";
import { resolvePattern } from "../../contract/paths.js";
import { AUDIT_ENTRIES, sumUsage, USAGE_GROUPS } from "../../contract/records.js";
import { type Calls, callWorker } from "./call.js";
import { BRIEFLY, workersOf } from "./listings.js";
import { ownWorker } from "./membership.js";
import type { PoolResolver } from "./resolver.js";

/** How far back the pool's listing is read, to name a worker that has gone. */
const ENDED_READ = 1000;

async function fromOtherWorkers<M extends "usage.sum" | "audit.ls">(
  resolver: PoolResolver,
  method: M,
  input: Calls[M]["input"] & { pattern?: string },
) {
  const own = ownWorker(resolver.client.home);
  const pattern = input.pattern === undefined ? undefined : resolvePattern(input.pattern, resolver.scope);
  const params = { ...input, pattern: pattern && `/${pattern}` };
  const replies = resolver.inPools(async (pool) => {
    const [present, active, ended] = await Promise.all([
      pool.workers(),
      pool.active(),
      pool.ended(pattern, ENDED_READ),
    ]);
    const workers = new Set([...present, ...workersOf(active)].filter((worker) => worker !== own));
    for (const worker of workersOf(ended)) {
      if (!workers.has(worker) && worker !== own) resolver.warn(`The worker ${worker} has left the pool ${pool.name}.`);
    }
    const asked = [...workers].map(async (worker) => {
      const reply = await callWorker(pool, worker, method, params, BRIEFLY).catch((error) => {
        // This machine has accepted the input, so a refusal is the worker's own trouble, such as an older orcr.
        const isRefusal = error instanceof OrcrError && error.code !== "environment_error";
        return isRefusal
          ? void resolver.warn(`The worker ${worker} says: ${error.message}`)
          : resolver.doWithout(error);
      });
      return reply ? [{ worker, reply }] : [];
    });
    return (await Promise.all(asked)).flat();
  });
  return (await replies.catch(resolver.doWithout)) ?? [];
}

export async function sumPooledUsage(resolver: PoolResolver, input: Input<"usage.sum">): Promise<Output<"usage.sum">> {
  const local = await resolver.client.callHere("usage.sum", input);
  const others = await fromOtherWorkers(resolver, "usage.sum", input);
  const rows = [...local.rows, ...others.flatMap(({ reply }) => reply.rows)];
  return { ...sumUsage(rows, input.by ?? USAGE_GROUPS), ...resolver.warned };
}

export async function listAudit(resolver: PoolResolver, input: Input<"audit.ls">): Promise<Output<"audit.ls">> {
  const { limit = AUDIT_ENTRIES } = input;
  const local = await resolver.client.callHere("audit.ls", input);
  const others = await fromOtherWorkers(resolver, "audit.ls", input);
  const theirs = others.flatMap(({ worker, reply }) => reply.entries.map((entry) => ({ ...entry, worker })));
  const entries = [...local.entries, ...theirs].sort((a, b) => a.at.localeCompare(b.at));
  const truncated = entries.length > limit || local.truncated || others.some(({ reply }) => reply.truncated);
  return { entries: entries.slice(-limit), truncated, ...resolver.warned };
}
