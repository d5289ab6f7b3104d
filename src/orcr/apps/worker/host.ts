// The activities on a worker's own queue. Each is a governed call to this machine's server.

import { beating } from "../../../adapters/temporal/heartbeat.js";
import { Disconnected } from "../../client/connection.js";
import type { Calls, WorkerRequest } from "../../client/pool/call.js";
import { isRelayed } from "../../client/pool/call.js";
import { PART_BYTES, pack, unpack } from "../../client/pool/pack.js";
import { orMissing } from "../../client/pool/resolver.js";
import type { HostActivities, Packed, WorkerReply } from "../../client/pool/wire.js";
import { watch } from "../../client/subscribe.js";
import { wait } from "../../client/wait.js";
import { isWider } from "../../contract/caller.js";
import { errorBody, invalidRequest } from "../../contract/errors.js";
import type { Input, Output } from "../../contract/index.js";
import type { Agent } from "../../contract/schemas/agent.js";
import type { Capacity } from "./capacity.js";
import type { HostClient } from "./client.js";

const HOLD = "45s";
const KEEP_PARTS_MS = 300_000;

/** A refusal is an answer. A server that went away is a fault, which Temporal may try again. */
const replyOf = <Result>(work: Promise<Result>): Promise<WorkerReply<Result>> =>
  work.then(
    (result) => ({ result }),
    (error) => {
      if (error instanceof Disconnected) throw error;
      return { error: errorBody(error) };
    },
  );

async function settle(
  client: HostClient,
  { target, approvalId, timeout = HOLD }: Calls["settle"]["input"],
  cancelled: AbortSignal,
) {
  const news = new AbortController();
  const onProgress = (agent: Agent) =>
    timeout === HOLD && agent.approval_id && agent.approval_id !== approvalId && news.abort(agent);
  try {
    const signal = AbortSignal.any([news.signal, cancelled]);
    const { targets, timed_out } = await wait(client, [target], { timeout, signal, onProgress });
    return timed_out ? { agent: targets[0] } : { settled: targets[0] };
  } catch (error) {
    if (news.signal.aborted) return { agent: news.signal.reason as Agent };
    throw error;
  }
}

async function untilEnded(client: HostClient, target: string, signal: AbortSignal): Promise<Agent | undefined> {
  const get = async () => (await orMissing(client.call("agent.get", { target })))?.agent;
  const first = await get();
  if (!first || first.status === "ended") return first;
  const events = await watch(client, { pattern: `/${first.path}` });
  signal.addEventListener("abort", events.close);
  try {
    signal.throwIfAborted();
    if (!events.snapshot?.agents.some(({ uuid }) => uuid === target)) return await get();
    for await (const event of events) {
      if (event.type === "agent.status" && event.uuid === target && event.agent.status === "ended") return event.agent;
    }
    throw signal.reason;
  } finally {
    events.close();
  }
}

/** `followed` holds the agents that a workflow is known to be following. */
export function hostActivities(client: HostClient, capacity: Capacity, followed: Set<string>): HostActivities {
  const longReplies = new Map<string, Packed>();

  function partOf(key: string, whole: Packed, part: number): Packed {
    const left = Math.ceil(whole.length / PART_BYTES) - part - 1;
    if (left === 0) longReplies.delete(key);
    else if (part === 0) {
      longReplies.set(key, whole);
      setTimeout(() => longReplies.delete(key), KEEP_PARTS_MS).unref();
    }
    return Buffer.concat([Uint8Array.of(left), whole.subarray(part * PART_BYTES, (part + 1) * PART_BYTES)]);
  }

  async function relay(key: string, { method, params }: Exclude<WorkerRequest, { part: number }>, signal: AbortSignal) {
    if (method === "settle") return settle(client, params as Calls["settle"]["input"], signal);
    if (method === "pool.state") return { agents: (await client.call(method, {})).agents };
    if (!isRelayed(method)) throw invalidRequest(`A worker does not pass on ${method}.`);
    return client.once(key, method, params as Input<typeof method>);
  }

  return {
    start: (ticket, input) =>
      beating(async () => {
        const { usualPermissions: usual, ...asked } = unpack<Output<"pool.submit">["input"]>(input);
        // Permissions that were asked for are refused if too wide. A mere default gives way.
        const permissions =
          asked.permissions ?? (isWider(usual, capacity.maxPermissions) ? capacity.maxPermissions : usual);
        const started = client.once(ticket, "agent.run", { ...asked, permissions });
        const reply = await replyOf(started.then(({ agent }) => agent));
        await capacity.refresh();
        capacity.release(ticket);
        return reply;
      }),

    follow: (target) =>
      beating(async ({ cancellationSignal }) => {
        followed.add(target);
        const agent = await untilEnded(client, target, cancellationSignal).finally(() => followed.delete(target));
        const answer = pack(await replyOf(client.call("agent.lastResponse", { target })));
        return { agent, answer: answer.length <= PART_BYTES ? Buffer.from(answer).toString("base64") : undefined };
      }),

    stop: (target) => beating(async () => void (await orMissing(client.call("agent.kill", { targets: [target] })))),

    call: (key, packed) =>
      beating(async ({ cancellationSignal }) => {
        const request = unpack<WorkerRequest>(packed);
        if ("part" in request) {
          const whole = longReplies.get(key);
          if (!whole) throw invalidRequest("The rest of that reply is no longer kept.");
          return partOf(key, whole, request.part);
        }
        return partOf(key, pack(await replyOf(relay(key, request, cancellationSignal))), 0);
      }),
  };
}
