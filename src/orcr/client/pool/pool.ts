// One pool, as a caller sees it through Temporal.
import type { WorkflowExecutionInfo, WorkflowHandle } from "@temporalio/client";
import { environmentError, invalidRequest, OrcrError, stateConflict } from "../../contract/errors.js";
import { matcher } from "../../contract/paths.js";
import type { Agent } from "../../contract/schemas/agent.js";
import { sleep } from "../../system/timers.js";
import { pack } from "./pack.js";
import type { Temporal } from "./temporal.js";
import { AGENT_WORKFLOW, ended, type Job, lostMessage, type PooledEntry, poolQueue, workflowIdOf } from "./wire.js";

const [WORKFLOW_QUEUE, ACTIVITY_QUEUE] = [1, 2];
/** Temporal's listings run a little behind its workflows. */
const LISTING_LAG_MS = 2000;

/** A pooled agent, as far as Temporal knows. */
export interface Pooled extends PooledEntry {
  pool: Pool;
}

/** A worker's view of the agent, under the pool's own id for it. */
export const seenAs = <View extends Agent>({ agent, pool, worker }: Pooled, view: View): View => ({
  ...view,
  uuid: agent.uuid,
  created_at: agent.created_at,
  pool: pool.name,
  worker: worker ?? null,
});

export class Pool {
  /** The paths of agents that this process has met, which saves a search for each. */
  readonly #paths = new Map<string, string>();
  readonly #served = new Set<string>();

  constructor(
    readonly name: string,
    readonly temporal: Temporal,
  ) {}

  async start(job: Job, input: object): Promise<Pooled> {
    const { path } = job.entry.agent;
    const options = {
      taskQueue: poolQueue(this.name),
      workflowId: workflowIdOf(this.name, path),
      memo: { orcr: job.entry },
    };
    const { firstExecutionRunId: uuid } = await this.temporal.use((client) =>
      client.workflow.start(AGENT_WORKFLOW, { ...options, args: [job, pack(input)] }).catch((error) => {
        if (!(error instanceof this.temporal.sdk.WorkflowExecutionAlreadyStartedError)) throw error;
        const message = `An active agent is at "${path}" in the pool ${this.name}. Kill it, or choose another name.`;
        throw stateConflict("path_in_use", message, { path });
      }),
    );
    this.#paths.set(uuid, path);
    return { ...job.entry, pool: this, agent: { ...job.entry.agent, uuid } };
  }

  /** Whether a worker has lately asked for work from `queue`. Once that is so, it is not asked again. */
  async isServed(queue: string): Promise<boolean> {
    if (this.#served.has(queue)) return true;
    if ((await this.#pollers(queue, ACTIVITY_QUEUE)).length > 0) this.#served.add(queue);
    return this.#served.has(queue);
  }

  /** The workers that Temporal has heard from in the last few minutes. */
  workers = () => this.#pollers(poolQueue(this.name), WORKFLOW_QUEUE);

  /** The latest agent at `path`, or the one there with this UUID. */
  at(path: string, uuid?: string): Promise<Pooled | undefined> {
    return this.temporal.use(async (client) => {
      try {
        return this.#read(await client.workflow.getHandle(workflowIdOf(this.name, path), uuid).describe());
      } catch (error) {
        if (error instanceof this.temporal.sdk.WorkflowNotFoundError) return undefined;
        throw error;
      }
    });
  }

  async withId(prefix: string): Promise<Pooled | undefined> {
    const known = this.#paths.get(prefix);
    if (known) return this.at(known, prefix);
    const [found, other] = await this.listed(prefix);
    if (other) throw invalidRequest(`"${prefix}" is the start of several ids. Give more of it.`);
    return found && this.at(found.agent.path, found.agent.uuid);
  }

  /** The agents whose UUIDs start so. It gives a whole UUID time to appear. */
  async listed(prefix: string): Promise<Pooled[]> {
    for (let waited = 0, pause = 25; ; waited += pause, pause *= 2) {
      const found = await this.#list(`RunId STARTS_WITH '${prefix}'`, undefined, 2);
      if (found.length > 0 || prefix.length < 36 || waited > LISTING_LAG_MS) return found;
      await sleep(pause);
    }
  }

  /** Active or ended. One listing, so that none is missed as it goes from the one to the other. */
  all = (pattern: string) => this.#list(undefined, pattern);
  active = (pattern?: string) => this.#list("ExecutionStatus = 'Running'", pattern);
  /** Newest first. */
  ended = (pattern: string | undefined, limit: number) => this.#list("ExecutionStatus != 'Running'", pattern, limit);

  /** The agent as it is now, and again each time that it is placed, started or ended. It needs no worker. */
  async *changes({ agent: { path, uuid } }: Pooled, signal: AbortSignal): AsyncGenerator<Pooled, void> {
    const execution = { workflowId: workflowIdOf(this.name, path), runId: uuid };
    let nextPageToken: Uint8Array | undefined;
    let noted: PooledEntry | undefined;
    let isGone = false;
    do {
      const isFirst = !nextPageToken;
      const page = await this.temporal.use(
        ({ workflowService, options: { namespace } }) =>
          workflowService.getWorkflowExecutionHistory({ namespace, execution, nextPageToken, waitNewEvent: true }),
        signal,
      );
      nextPageToken = page.nextPageToken?.length ? page.nextPageToken : undefined;
      const news = (page.history?.events ?? []).filter(
        (event) => event.workflowPropertiesModifiedEventAttributes ?? event.activityTaskTimedOutEventAttributes,
      );
      if (news.length === 0 && nextPageToken && !isFirst) continue;
      // A timeout is judged by the entry of its own time: by now the agent may be running its last retry elsewhere.
      for (const event of news) {
        const memo = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.orcr;
        if (memo) noted = this.temporal.sdk.defaultPayloadConverter.fromPayload<PooledEntry>(memo);
        isGone = !memo && noted?.localId !== undefined && noted.retries === 0;
      }
      const now = await this.at(path, uuid);
      if (!now) throw new OrcrError("not_found", `Temporal no longer knows ${path}.`);
      // If the last worker is the one that is gone, there is none left to record it.
      const isLost = isGone && now.agent.status !== "ended";
      yield isLost ? { ...now, agent: ended(now.agent, "lost", lostMessage(now.worker), new Date()) } : now;
    } while (nextPageToken);
  }

  handle<Result>({ agent }: Pooled, work: (handle: WorkflowHandle) => Promise<Result>) {
    return this.temporal.use((client) =>
      work(client.workflow.getHandle(workflowIdOf(this.name, agent.path), agent.uuid)),
    );
  }

  async #pollers(name: string, taskQueueType: number): Promise<string[]> {
    const { pollers } = await this.temporal.use(({ workflowService, options: { namespace } }) =>
      workflowService.describeTaskQueue({ namespace, taskQueue: { name }, taskQueueType }),
    );
    return pollers.map(({ identity }) => identity ?? "");
  }

  #list(
    condition: string | undefined,
    pattern: string | undefined,
    limit = Number.POSITIVE_INFINITY,
  ): Promise<Pooled[]> {
    const fixed = pattern?.replace(/\*.*/, "") ?? "";
    const query = `WorkflowType = '${AGENT_WORKFLOW}' AND WorkflowId STARTS_WITH '${workflowIdOf(this.name, fixed)}'${condition ? ` AND ${condition}` : ""}`;
    const matches = pattern === undefined ? () => true : matcher(pattern);
    return this.temporal.use(async (client) => {
      const found: Pooled[] = [];
      for await (const info of client.workflow.list({ query })) {
        // The search takes "_" for any character on some databases.
        if (info.taskQueue !== poolQueue(this.name)) continue;
        const pooled = this.#read(info);
        if (matches(pooled.agent.path) && found.push(pooled) >= limit) break;
      }
      return found;
    });
  }

  #read({ memo, runId, status, closeTime, startTime }: Omit<WorkflowExecutionInfo, "raw">): Pooled {
    const entry = memo?.orcr as PooledEntry | undefined;
    if (entry?.version !== 1)
      throw environmentError("unsupported_version", `The pool ${this.name} holds work of a newer orcr.`);
    const wasTerminated = status.name !== "RUNNING" && entry.agent.status !== "ended";
    const view = wasTerminated
      ? ended(entry.agent, entry.worker ? "killed" : "canceled", null, closeTime ?? new Date())
      : entry.agent;
    this.#paths.set(runId, view.path);
    const agent = {
      ...view,
      uuid: runId,
      created_at: startTime.toISOString(),
      pool: this.name,
      worker: entry.worker ?? null,
    };
    return { ...entry, pool: this, agent };
  }
}
