// What spans a pool: each worker that has agents is asked once.

import { invalidRequest } from "../../contract/errors.js";
import type { Input, Output } from "../../contract/index.js";
import { looksLikeUuid, resolvePattern } from "../../contract/paths.js";
import type { Agent } from "../../contract/schemas/agent.js";
import type { Approval } from "../../contract/schemas/approval.js";
import { callAgent } from "./agents.js";
import { callWorker } from "./call.js";
import { notAmong } from "./membership.js";
import { type Pool, type Pooled, seenAs } from "./pool.js";
import { orMissing, type PoolResolver } from "./resolver.js";

const ENDED_SHOWN = 1000;
const BRIEFLY = { withinMs: 15_000 };

const workersOf = (agents: Pooled[]) => [...new Set(agents.flatMap(({ worker }) => worker ?? []))];

async function activeViews(resolver: PoolResolver, pool: Pool, pattern: string | undefined): Promise<Agent[]> {
  const active = await pool.active(pattern);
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
      const active = status === "ended" ? [] : await activeViews(resolver, pool, pattern);
      return [...ended.slice(0, limit).map(({ agent }) => agent), ...active];
    })
    .catch(resolver.doWithout);
  const agents = [...local.agents.filter(notAmong(pooled)), ...(pooled ?? [])]
    .filter((agent) => (status ?? agent.status) === agent.status && (provider ?? agent.agent) === agent.agent)
    .sort((a, b) => a.created_at.localeCompare(b.created_at));
  return { agents, truncated, ...(resolver.warnings.length > 0 && { warnings: resolver.warnings }) };
}

interface Held {
  approval: Approval;
  pool: Pool;
  worker: string;
}

function fromWorkers(
  resolver: PoolResolver,
  ask: (pool: Pool, worker: string) => Promise<Approval[]>,
): Promise<Held[]> {
  return resolver.inPools(async (pool) => {
    const active = await pool.active();
    const poolIds = new Map(active.map(({ localId, agent }) => [localId, agent.uuid]));
    const answers = workersOf(active).map(async (worker) =>
      ((await ask(pool, worker).catch(resolver.doWithout)) ?? []).map((approval) => ({
        approval: { ...approval, uuid: poolIds.get(approval.uuid) ?? approval.uuid },
        pool,
        worker,
      })),
    );
    return (await Promise.all(answers)).flat();
  });
}

export async function listApprovals(resolver: PoolResolver): Promise<Output<"approval.ls">> {
  const local = await resolver.client.callHere("approval.ls", {});
  const ask = async (pool: Pool, worker: string) =>
    (await callWorker(pool, worker, "approval.ls", {}, BRIEFLY)).approvals;
  const pooled = (await fromWorkers(resolver, ask).catch(resolver.doWithout)) ?? [];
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
  const { approval } = await callWorker(found.pool, found.worker, method, { ...params, id: found.approval.id });
  return { approval: { ...approval, uuid: found.approval.uuid } };
}
