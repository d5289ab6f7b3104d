// Sends a client's call to wherever its agent is. Temporal's SDK is loaded only once a pool has to be asked.

import { invalidRequest } from "../../contract/errors.js";
import type { Input, Method, Output } from "../../contract/index.js";
import type { LocalLink } from "../local-link.js";
import { callAgent, hasEnded, kill, run, type Single } from "./agents.js";
import { callApproval, listAgents, listApprovals, type OnApproval } from "./listings.js";
import { listAudit, sumPooledUsage } from "./records.js";
import { PoolResolver } from "./resolver.js";

const KILLS_AT_ONCE = 50;

async function killAll(
  resolver: PoolResolver,
  { targets, ...options }: Input<"agent.kill">,
): Promise<Output<"agent.kill">> {
  const { here, pooled } = await resolver.split(targets, "kill");
  const result =
    here.length > 0
      ? await resolver.client.callHere("agent.kill", { ...options, targets: here })
      : { killed: [], skipped: [] };
  result.skipped.push(...pooled.filter(hasEnded).map(({ agent }) => agent));
  // The queued go first, so that none takes the slot of one just killed.
  const active = pooled
    .filter((found) => !hasEnded(found))
    .sort((a, b) => Number(Boolean(a.worker)) - Number(Boolean(b.worker)));
  for (let from = 0; from < active.length; from += KILLS_AT_ONCE) {
    const batch = active.slice(from, from + KILLS_AT_ONCE);
    result.killed.push(
      ...(await Promise.all(batch.map((found) => (options.dryRun ? found.agent : kill(found, options))))),
    );
  }
  return result;
}

/** Undefined if the call is for this machine's server after all. */
async function callPooled(resolver: PoolResolver, method: Method, params: object): Promise<object | undefined> {
  if (method === "agent.ls") return listAgents(resolver, params);
  if (method === "approval.ls") return listApprovals(resolver);
  if (method === "usage.sum") return sumPooledUsage(resolver, params);
  if (method === "audit.ls") return listAudit(resolver, params);
  if (method === "agent.kill")
    return Array.isArray((params as { targets?: unknown }).targets)
      ? killAll(resolver, params as Input<"agent.kill">)
      : undefined;
  if (method.startsWith("approval.")) return callApproval(resolver, method as OnApproval, params as { id: string });
  const single = params as { target: string };
  const found = await resolver.find(single.target);
  return found && callAgent(found, method as Single, single);
}

export async function route(client: LocalLink, method: Method, params: object): Promise<unknown> {
  if (method === "agent.run") {
    if ("pool" in params && params.pool !== undefined) return run(client, params as Input<"agent.run">);
    throw invalidRequest("Labels and retries are for a pooled agent. Name the pool too (--pool).");
  }
  const resolver = await PoolResolver.of(client);
  return (resolver && (await callPooled(resolver, method, params))) ?? client.callHere(method, params);
}
