// What callers, workflows and workers say to each other. It runs in Temporal's sandbox too, so it imports only types.
// Temporal stores these names and shapes, and running workflows must replay under every later release.

import type { ErrorBody } from "../../contract/errors.js";
import type { Agent } from "../../contract/schemas/agent.js";

export type Labels = Record<string, string>;

/** Gzipped JSON, as a binary payload. JSON alone can spend six bytes on a character, and so pass Temporal's limit. */
export type Packed = Uint8Array;

/** The memo of an agent's workflow, whose run id is the agent's UUID. */
export interface PooledEntry {
  version: 1;
  /** As it was when queued, started or ended. In between, only its worker knows. */
  agent: Agent;
  /** How many more times it may start again elsewhere. */
  retries: number;
  worker?: string;
  /** Its UUID in the worker's own store, once it is there. */
  localId?: string;
}

export interface Job {
  pool: string;
  labels: Labels;
  entry: PooledEntry;
}

export interface Claim {
  worker: string;
  lostAfterMs: number;
}

export type WorkerReply<Result = unknown> = { result: Result } | { error: ErrorBody };

export interface ClaimActivities {
  /** Reserves a slot, and does nothing else, so it may be tried on any number of workers. */
  claim(ticket: string, path: string): Promise<Claim>;
}

export interface HostActivities {
  /** The same ticket gives the same agent. */
  start(ticket: string, input: Packed): Promise<WorkerReply<Agent>>;
  /**
   * Resolves when the agent has ended, with nothing if the worker no longer knows it.
   * `answer` is the packed reply to `agent.lastResponse`, in base64, if that fits in one payload.
   */
  follow(localId: string): Promise<{ agent?: Agent; answer?: string }>;
  stop(localId: string): Promise<void>;
  /** A call to the worker's server. The first byte of a reply is the number of parts still to come. */
  call(key: string, request: Packed): Promise<Packed>;
}

export const AGENT_WORKFLOW = "orcrAgent";
export const CALL_WORKFLOW = "orcrCall";
export const WORKER_AWAY = "WorkerAway";

export const poolQueue = (pool: string) => `orcr/${pool}`;
export const workerQueue = (pool: string, worker: string) => `orcr/${pool}@${worker}`;
export const workflowIdOf = (pool: string, path: string) => `orcr/${pool}/${path}`;

/** One queue for each kind of work, so that Temporal does all the matching. */
export function claimQueue(pool: string, provider: string, labels: Labels): string {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return [`orcr/${pool}:${provider}`, ...pairs.sort()].join(",");
}

export function ended(agent: Agent, exit_reason: Agent["exit_reason"], error: string | null, at: Date): Agent {
  const time = at.toISOString();
  const cleared = { blocked_kind: null, blocked_detail: null, approval_id: null, pending_prompts: 0 };
  return { ...agent, ...cleared, status: "ended", exit_reason, error, status_at: time, ended_at: time };
}

export const lostMessage = (worker: string | undefined) => `Its worker ${worker} is gone.`;
