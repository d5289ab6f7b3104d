// How the console's page calls the methods of the contract.
import type { ErrorBody } from "./errors.js";
import type { EventOf, Input, Method, Output } from "./index.js";
import type { Agent } from "./schemas/agent.js";
import type { Approval } from "./schemas/approval.js";

/** Every answer is a stream of these, so that a landing may take longer than a browser waits for a first byte. */
export type PageFrame<M extends Method> = { result: Output<M> } | { event: EventOf<M> } | { error: ErrorBody };

/** What a new agent gets if the form says nothing else. */
export interface PageDefaults {
  folder: string;
  provider: string;
  providers: string[];
  permissions: string;
}

/** The pools' agents that are not on this machine, and what they wait for. */
export interface PooledFleet {
  pools: string[];
  agents: Agent[];
  approvals: Approval[];
  /** Why some may be missing. */
  warnings: string[];
}

export const NO_POOLS: PooledFleet = { pools: [], agents: [], approvals: [], warnings: [] };

type PageCall<Given, Answer> = (input: Given, options: { signal?: AbortSignal }) => Promise<Answer>;

export interface PageApi {
  methods: { [M in Method]: PageCall<Input<M>, AsyncIterable<PageFrame<M>>> };
  defaults: PageCall<object, PageDefaults>;
  pooled: PageCall<object, PooledFleet>;
}
