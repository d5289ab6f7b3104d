// The pool's two workflows. Temporal's queues, retries and timeouts do all the scheduling and all the leasing.
import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  TimeoutFailure,
  upsertMemo,
  workflowInfo,
} from "@temporalio/workflow";
import {
  type Claim,
  type ClaimActivities,
  claimQueue,
  ended,
  type HostActivities,
  type Job,
  lostMessage,
  type Packed,
  type PooledEntry,
  WORKER_AWAY,
  workerQueue,
} from "../../client/pool/wire.js";
import type { Agent } from "../../contract/schemas/agent.js";

const EVERY_SECOND = { initialInterval: "1s", backoffCoefficient: 1 } as const;

const timeoutOf = (error: unknown) =>
  error instanceof ActivityFailure && error.cause instanceof TimeoutFailure ? error.cause.timeoutType : undefined;

/** A worker is gone when a task has waited `lostAfterMs` in its own queue. One that restarts sooner carries on. */
const hostOf = (pool: string, { worker, lostAfterMs }: Claim, options?: ActivityOptions) =>
  proxyActivities<HostActivities>({
    taskQueue: workerQueue(pool, worker),
    scheduleToStartTimeout: lostAfterMs,
    startToCloseTimeout: "3650d",
    heartbeatTimeout: "10s",
    retry: EVERY_SECOND,
    ...options,
  });

/** Undefined if the worker never took the task, so that nothing can have run. */
async function start(pool: string, claim: Claim, ticket: string, input: Packed) {
  try {
    const scheduleToStartTimeout = Math.min(claim.lostAfterMs, 30_000);
    return await hostOf(pool, claim, { scheduleToStartTimeout, retry: { maximumAttempts: 1 } }).start(ticket, input);
  } catch (error) {
    if (timeoutOf(error) === "SCHEDULE_TO_START") return undefined;
    return hostOf(pool, claim).start(ticket, input);
  }
}

/** One pooled agent, from the queue to its end. Its history is the same size however long the agent lives. */
export async function orcrAgent({ pool, labels, entry: queued }: Job, input: Packed): Promise<string | undefined> {
  let entry = queued;
  const note = (next: PooledEntry) => {
    entry = next;
    upsertMemo({ orcr: entry });
  };
  const end = (reason: Agent["exit_reason"], error: string | null = null) =>
    note({ ...entry, agent: ended(entry.agent, reason, error, new Date()) });
  const workers = proxyActivities<ClaimActivities>({
    taskQueue: claimQueue(pool, queued.agent.agent, labels),
    startToCloseTimeout: "10s",
    retry: { initialInterval: "100ms", maximumInterval: "5s" },
  });

  for (let placing = 1; ; placing++) {
    const ticket = `${workflowInfo().runId}/${placing}`;
    let { retries } = entry;
    let claim: Claim | undefined;
    try {
      const claimed = await workers.claim(ticket, queued.agent.path);
      claim = claimed;
      note({ ...entry, worker: claimed.worker });
      const reply = await CancellationScope.nonCancellable(() => start(pool, claimed, ticket, input));
      if (reply && "error" in reply) return void end("failed", reply.error.message);
      if (reply) {
        const localId = reply.result.uuid;
        note({ ...entry, agent: reply.result, localId });
        const { agent, answer } = await hostOf(pool, claimed).follow(localId);
        if (agent && (agent.exit_reason !== "lost" || retries === 0)) {
          note({ ...entry, agent });
          return answer;
        }
        retries--;
      }
    } catch (error) {
      if (isCancellation(error)) {
        const { localId } = entry;
        const host = claim && hostOf(pool, claim, { scheduleToCloseTimeout: "30s" });
        if (host && localId) await CancellationScope.nonCancellable(() => host.stop(localId)).catch(() => {});
        return void end(localId ? "killed" : "canceled");
      }
      if (!timeoutOf(error)) throw error;
      retries--;
    }
    if (retries < 0) return void end("lost", lostMessage(entry.worker));
    note({ ...queued, retries });
  }
}

/** Carries one call to a worker, and its reply back. It is never made twice. */
export async function orcrCall(pool: string, worker: string, key: string, request: Packed): Promise<Packed> {
  try {
    const options = { retry: { maximumAttempts: 1 } };
    return await hostOf(pool, { worker, lostAfterMs: 10_000 }, options).call(key, request);
  } catch (error) {
    throw ApplicationFailure.nonRetryable("The worker did not answer.", WORKER_AWAY, timeoutOf(error));
  }
}
