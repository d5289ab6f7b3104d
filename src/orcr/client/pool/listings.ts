// What spans a pool: each worker that has agents is asked once.

import type { PooledFleet } from "../../contract/console.js";
import { invalidRequest } from "../../contract/errors.js";
import type { Input, Output } from "../../contract/index.js";
import { looksLikeUuid, resolvePattern } from "../../contract/paths.js";
import type { Agent } from "../../contract/schemas/agent.js";
import type { Approval } from "../../contract/schemas/approval.js";
import type { LocalLink } from "../local-link.js";
import { callAgent } from "./agents.js";
import { callWorker } from "./call.js";
import { notAmong, ownWorker } from "./membership.js";
import { type Pool, type Pooled, seenAs } from "./pool.js";
import { orMissing, PoolResolver } from "./resolver.js";

const ENDED_SHOWN = 1000;
export const BRIEFLY = { withinMs: 15_000 };

export const workersOf = (agents: Pooled[]) => [...new Set(agents.flatMap(({ worker }) => worker ?? []))];

async function activeViews(resolver: PoolResolver, pool: Pool, active: Pooled[]): Promise<Agent[]> {
  const ask = async (worker: string) =>
    [worker, (await callWorker(pool, worker, "pool.state", {}, BRIEFLY).catch(resolver.doWithout))?.agents] as const;
  const states = new Map(await Promise.all(workersOf(active).map(ask)));
  return active.flatMap((pooled) => {
    const { agent, worker, localId } = pooled;
    if (!worker) return agent;
    const hosted = states.get(worker);
    if (!hosted) return { ...agent, status: "lost" as const };
    const view = hosted.find(({ path }) => path === agent.path);
    return view ? seenAs(pooled, view) : localId ? [] : agent;
  });
}

export async function listAgents(resolver: PoolResolver, input: Input<"agent.ls">): Promise<Output<"agent.ls">> {
  const { pattern: text, agent: provider, status, limit = ENDED_SHOWN } = input;
  const byId = text && looksLikeUuid(text) && (await resolver.find(text));
  if (byId) {
    const { agent } = (await callAgent(byId, "agent.get", { target: byId.agent.uuid })) as Output<"agent.get">;
    return { agents: [agent], truncated: false };
  }
  const local = await resolver.client.callHere("agent.ls", input);
  if (text && looksLikeUuid(text)) return local;
  const pattern = text === undefined ? undefined : resolvePattern(text, resolver.scope);
  let { truncated } = local;
  const pooled = await resolver
    .inPools(async (pool) => {
      const ended = (status === undefined ? input.all : status === "ended") ? await pool.ended(pattern, limit + 1) : [];
      truncated ||= ended.length > limit;
      const active = status === "ended" ? [] : await activeViews(resolver, pool, await pool.active(pattern));
      return [...ended.slice(0, limit).map(({ agent }) => agent), ...active];
    })
    .catch(resolver.doWithout);
  const agents = [...local.agents.filter(notAmong(pooled)), ...(pooled ?? [])]
    .filter((agent) => (status ?? agent.status) === agent.status && (provider ?? agent.agent) === agent.agent)
    .sort((a, b) => a.created_at.localeCompare(b.created_at));
  return { agents, truncated, ...resolver.warned };
}

interface Held {
  approval: Approval;
  pool: Pool;
  worker: string;
}

type AskWorker = (pool: Pool, worker: string) => Promise<Approval[]>;

async function heldBy(resolver: PoolResolver, pool: Pool, active: Pooled[], ask: AskWorker): Promise<Held[]> {
  const poolIds = new Map(active.map(({ localId, agent }) => [localId, agent.uuid]));
  const answers = workersOf(active).map(async (worker) =>
    ((await ask(pool, worker).catch(resolver.doWithout)) ?? []).map((approval) => ({
      approval: { ...approval, uuid: poolIds.get(approval.uuid) ?? approval.uuid },
      pool,
      worker,
    })),
  );
  return (await Promise.all(answers)).flat();
}

const fromWorkers = (resolver: PoolResolver, ask: AskWorker): Promise<Held[]> =>
  resolver.inPools(async (pool) => heldBy(resolver, pool, await pool.active(), ask));

const pendingOn: AskWorker = async (pool, worker) =>
  (await callWorker(pool, worker, "approval.ls", {}, BRIEFLY)).approvals;

/** What a live view adds to its own server's events. It never calls that server, and so never starts it. */
export async function pooledFleet(client: LocalLink, pools: string[]): Promise<PooledFleet> {
  const resolver = new PoolResolver(client, pools, "", { quiet: true });
  const own = ownWorker(client.home);
  const parts = await resolver
    .inPools(async (pool) => {
      const elsewhere = (await pool.active()).filter(({ worker }) => !worker || worker !== own);
      const [agents, held] = await Promise.all([
        activeViews(resolver, pool, elsewhere),
        heldBy(resolver, pool, elsewhere, pendingOn),
      ]);
      return { agents, approvals: held.map(({ approval }) => approval) };
    })
    .catch(resolver.doWithout);
  return {
    pools,
    agents: parts?.flatMap(({ agents }) => agents) ?? [],
    approvals: parts?.flatMap(({ approvals }) => approvals) ?? [],
    warnings: resolver.warned.warnings ?? [],
  };
}

export async function listApprovals(resolver: PoolResolver): Promise<Output<"approval.ls">> {
  const local = await resolver.client.callHere("approval.ls", {});
  const pooled = (await fromWorkers(resolver, pendingOn).catch(resolver.doWithout)) ?? [];
  const all = [...local.approvals, ...pooled.map(({ approval }) => approval)];
  const approvals = [...new Map(all.map((approval) => [approval.id, approval])).values()];
  return { approvals: approvals.sort((a, b) => a.requested_at.localeCompare(b.requested_at)) };
}

export type OnApproval = `approval.${"show" | "approve" | "deny"}`;

/** Undefined if the approval is this machine's own, or nobody's. */
export async function callApproval(resolver: PoolResolver, method: OnApproval, params: { id: string }) {
  const { id } = params;
  if (await orMissing(resolver.client.callHere("approval.show", { id }))) return undefined;
  const [found, other] = await fromWorkers(resolver, async (pool, worker) => {
    const shown = await orMissing(callWorker(pool, worker, "approval.show", { id }, BRIEFLY));
    return shown ? [shown.approval] : [];
  });
  if (other) throw invalidRequest(`"${id}" is the start of several ids. Give more of it.`);
  if (!found || method === "approval.show") return found && { approval: found.approval };
  const decided = await callWorker(found.pool, found.worker, method, { ...params, id: found.approval.id });
  return { ...decided, approval: { ...decided.approval, uuid: found.approval.uuid } };
}
