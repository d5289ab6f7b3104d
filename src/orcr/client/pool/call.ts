// Calls to one worker's server, each carried by a short workflow of its own, so that no history grows with use.

import { randomUUID } from "node:crypto";
import { environmentError, OrcrError } from "../../contract/errors.js";
import type { Input, Method, MethodWith, Output } from "../../contract/index.js";
import type { Agent, WaitTarget } from "../../contract/schemas/agent.js";
import { TRAITS } from "../../contract/traits.js";
import { pack, unpack } from "./pack.js";
import type { Pool } from "./pool.js";
import { CALL_WORKFLOW, type Packed, poolQueue, type WorkerReply } from "./wire.js";

const CALL_MS = 30_000;

/** All that a worker passes on to its server. A new agent comes only through a claim, and so within the caps. */
type Relayed = MethodWith<{ pooled: true; poolAccess: unknown }>;

export const isRelayed = (method: Method) => Boolean(TRAITS[method]?.pooled && TRAITS[method].poolAccess);

export type Calls = { [M in Relayed]: { input: Input<M>; output: Output<M> } } & {
  /** The pool's agents there, and nothing of the machine's own. */
  "pool.state": { input: object; output: { agents: Agent[] } };
  /** Answers when the agent settles, when it waits on another approval than `approvalId`, or after a while. */
  settle: {
    input: { target: string; approvalId: string | null; timeout?: string };
    output: { settled?: WaitTarget; agent?: Agent };
  };
};

/** A call, or a request for a later part of its reply. */
export type WorkerRequest = { method: keyof Calls; params: object } | { part: number };

export function resultOf<Result>(packed: Packed): Result {
  const reply = unpack<WorkerReply<Result>>(packed);
  if ("error" in reply) throw OrcrError.from(reply.error);
  return reply.result;
}

export async function callWorker<M extends keyof Calls>(
  { name, temporal }: Pool,
  worker: string,
  method: M,
  params: Calls[M]["input"],
  { withinMs = CALL_MS, signal }: { withinMs?: number; signal?: AbortSignal } = {},
): Promise<Calls[M]["output"]> {
  function away(error: unknown): never {
    if (!(error instanceof temporal.sdk.WorkflowFailedError)) throw error;
    const neverTaken =
      error.cause instanceof temporal.sdk.ApplicationFailure && error.cause.details?.[0] === "SCHEDULE_TO_START";
    const mayHaveActed = !neverTaken && method !== "settle" && TRAITS[method]?.sideEffect !== "read";
    const doubt = mayHaveActed ? " It may have carried out the request." : "";
    throw environmentError("worker_unreachable", `The worker ${worker} does not answer.${doubt}`, { worker });
  }

  const key = randomUUID();
  const parts: Packed[] = [];
  for (let left = 1; left > 0; ) {
    const part = parts.length;
    const options = {
      taskQueue: poolQueue(name),
      workflowId: `orcr-call/${key}/${part}`,
      workflowExecutionTimeout: withinMs,
      args: [name, worker, key, pack((part === 0 ? { method, params } : { part }) satisfies WorkerRequest)],
    };
    const until = signal ?? AbortSignal.timeout(withinMs + CALL_MS);
    const reply: Packed = await temporal.use(
      (client) => client.workflow.execute(CALL_WORKFLOW, options).catch(away),
      until,
    );
    left = reply[0] ?? 0;
    parts.push(reply.subarray(1));
  }
  return resultOf(Buffer.concat(parts));
}
