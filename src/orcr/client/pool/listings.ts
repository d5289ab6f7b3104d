// What spans a pool: each worker that has agents is asked once.

import type { Input, Output } from "../../api/types.js";
import { invalidRequest } from "../../contract/errors.js";
import { hasWildcard, isUuidPrefix, resolvePattern } from "../../contract/paths.js";
import type { Agent } from "../../contract/schemas/agent.js";
import { callAgent } from "./agents.js";
import { callWorker } from "./call.js";
import { notAmong } from "./membership.js";
import { type Pool, type Pooled, seenAs } from "./pool.js";
import { orMissing, type Reach } from "./resolver.js";

const ENDED_SHOWN = 1000;
const BRIEFLY = { withinMs: 15_000 };

const workersOf = (agents: Pooled[]) => [...new Set(agents.flatMap(({ worker }) => worker ?? []))];

async function activeViews(reach: Reach, pool: Pool, pattern: string | undefined): Promise<Agent[]> {
  const active = await pool.active(pattern);
  const ask = async (worker: string) =>
    [worker, (await callWorker(pool, worker, "pool.state", {}, BRIEFLY).catch(reach.doWithout))?.agents] as const;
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

export async function listAgents(reach: Reach, input: Input<"agent.ls">): Promise<Output<"agent.ls">> {
  const { pattern: text, agent: provider, status, limit = ENDED_SHOWN } = input;
  const byId = text?.includes("-") && !hasWildcard(text) && isUuidPrefix(text) && (await reach.find(text));
  if (byId) {
    const { agent } = (await callAgent(byId, "agent.get", { target: byId.agent.uuid })) as Output<"agent.get">;
    return { agents: [agent], truncated: false };
  }
  const local = await reach.client.callHere("agent.ls", input);
  if (text?.includes("-")) return local;
  const pattern = text === undefined ? undefined : resolvePattern(text, reach.scope);
  let { truncated } = local;
  const pooled = await reach
    .inPools(async (pool) => {
      const ended = (status === undefined ? input.all : status === "ended") ? await pool.ended(pattern, limit + 1) : [];
      truncated ||= ended.length > limit;
      const active = status === "ended" ? [] : await activeViews(reach, pool, pattern);
      return [...ended.slice(0, limit).map(({ agent }) => agent), ...active];
    })
    .catch(reach.doWithout);
  const agents = [...local.agents.filter(notAmong(pooled)), ...(pooled ?? [])]
    .filter((agent) => (status ?? agent.status) === agent.status && (provider ?? agent.agent) === agent.agent)
    .sort((a, b) => a.created_at.localeCompare(b.created_at));
  return { agents, truncated, ...(reach.warnings.length > 0 && { warnings: reach.warnings }) };
}

type Approval = Output<"approval.show">["approval"];

interface Held {
  approval: Approval;
  pool: Pool;
  worker: string;
}

function fromWorkers(reach: Reach, ask: (pool: Pool, worker: string) => Promise<Approval[]>): Promise<Held[]> {
  return reach.inPools(async (pool) => {
    const active = await pool.active();
    const poolIds = new Map(active.map(({ localId, agent }) => [localId, agent.uuid]));
    const answers = workersOf(active).map(async (worker) =>
      ((await ask(pool, worker).catch(reach.doWithout)) ?? []).map((approval) => ({
        approval: { ...approval, uuid: poolIds.get(approval.uuid) ?? approval.uuid },
        pool,
        worker,
      })),
    );
    return (await Promise.all(answers)).flat();
  });
}

export async function listApprovals(reach: Reach): Promise<Output<"approval.ls">> {
  const local = await reach.client.callHere("approval.ls", {});
  const ask = async (pool: Pool, worker: string) =>
    (await callWorker(pool, worker, "approval.ls", {}, BRIEFLY)).approvals;
  const pooled = (await fromWorkers(reach, ask).catch(reach.doWithout)) ?? [];
  const all = [...local.approvals, ...pooled.map(({ approval }) => approval)];
  const approvals = [...new Map(all.map((approval) => [approval.id, approval])).values()];
  return { approvals: approvals.sort((a, b) => a.requested_at.localeCompare(b.requested_at)) };
}

export type OnApproval = `approval.${"show" | "approve" | "deny"}`;

/** Undefined if the approval is this machine's own, or nobody's. */
export async function callApproval(reach: Reach, method: OnApproval, params: { id: string }) {
  const { id } = params;
  if (await orMissing(reach.client.callHere("approval.show", { id }))) return undefined;
  const [found, other] = await fromWorkers(reach, async (pool, worker) => {
    const shown = await orMissing(callWorker(pool, worker, "approval.show", { id }, BRIEFLY));
    return shown ? [shown.approval] : [];
  });
  if (other) throw invalidRequest(`"${id}" is the start of several ids. Give more of it.`);
  if (!found || method === "approval.show") return found && { approval: found.approval };
  const { approval } = await callWorker(found.pool, found.worker, method, { ...params, id: found.approval.id });
  return { approval: { ...approval, uuid: found.approval.uuid } };
}
