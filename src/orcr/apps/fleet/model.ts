import { NO_POOLS, type PooledFleet } from "../../contract/console.js";
import type { OrcrEvent } from "../../contract/events.js";
import type { Agent, Snapshot } from "../../contract/schemas/agent.js";
import type { Approval } from "../../contract/schemas/approval.js";
import type { Loop, LoopRun } from "../../contract/schemas/loop.js";
import type { Task } from "../../contract/schemas/task.js";

export type Item = { key: string; path: string } & (
  | { kind: "agent"; agent: Agent }
  | { kind: "task"; task: Task }
  | { kind: "loop"; loop: Loop }
  | { kind: "run"; run: LoopRun }
  | { kind: "approval"; approval: Approval }
  | { kind: "group" }
);

/** How long, and how many of, the things that have ended stay in view. */
const LINGER_MS = 60_000;
const MAX_LINGERING = 50;

/** A pool sends no events, so a viewer asks it this often. */
export const POOL_POLL_MS = 3000;

export const ofAgent = (agent: Agent): Item => ({ kind: "agent", key: agent.uuid, path: agent.path, agent });
export const ofTask = (task: Task): Item => ({ kind: "task", key: task.id, path: task.path, task });
const ofLoop = (loop: Loop): Item => ({ kind: "loop", key: loop.uuid, path: loop.name, loop });
const ofRun = (run: LoopRun): Item => ({ kind: "run", key: `run:${run.path}`, path: run.path, run });

export const isPooled = (item?: Item) => item?.kind === "agent" && item.agent.pool !== undefined;

/** Where a pool's agent is, in words. One that this machine runs comes from its own server, as a child of the pool. */
export function placeOf({ pool, worker, parent_id }: Agent): string | undefined {
  if (pool) return `${pool} pool${worker ? `, on ${worker}` : ""}`;
  return parent_id?.startsWith("pool:") ? `${parent_id.slice("pool:".length)} pool, on this machine` : undefined;
}

export function hasEnded(item: Item): boolean {
  if (item.kind === "agent") return item.agent.ended_at !== null;
  if (item.kind === "task") return item.task.status === "landed";
  if (item.kind === "loop") return item.loop.ended_at !== null;
  return item.kind === "run" && item.run.ended_at !== null;
}

export const ofApproval = (approval: Approval): Item => ({
  kind: "approval",
  key: approval.id,
  path: approval.path,
  approval,
});

/** Whether it stands still until the owner acts. */
export function needsOwner(item: Item): boolean {
  if (item.kind === "agent") return item.agent.status === "blocked";
  return item.kind === "task" ? ["ready", "failed"].includes(item.task.status) : item.kind === "approval";
}

/** What the server has told this viewer. Items are replaced, never changed. */
export class Model {
  /** Agents are in the order of the queue. */
  readonly items = new Map<string, Item>();
  /** Those of this machine. */
  ownApprovals: Approval[] = [];
  pooled = NO_POOLS;
  readonly #leaveAt = new Map<string, number>();

  /** Oldest first. */
  get approvals(): Approval[] {
    return [...this.ownApprovals, ...this.pooled.approvals].sort((a, b) =>
      a.requested_at.localeCompare(b.requested_at),
    );
  }

  reset({ agents, loops, runs, tasks }: Snapshot): void {
    const pooled = [...this.items.values()].filter(isPooled);
    this.items.clear();
    this.#leaveAt.clear();
    const items = [...loops.map(ofLoop), ...runs.map(ofRun), ...tasks.map(ofTask), ...agents.map(ofAgent)];
    for (const item of [...pooled, ...items]) this.#put(item);
  }

  apply(event: OrcrEvent): void {
    // One that is resumed joins the back of the queue.
    if (event.type === "agent.status" && event.previous === "ended") this.items.delete(event.uuid);
    if ("agent" in event) this.#put(ofAgent(event.agent));
    else if (event.type === "task.removed") this.items.delete(event.task.id);
    else if ("task" in event) this.#put(ofTask(event.task));
    else if ("run" in event) this.#put(ofRun(event.run));
    else if ("loop" in event) this.#put(ofLoop(event.loop));
  }

  /** An agent that has not changed keeps its item. */
  setPooled(pooled: PooledFleet): void {
    this.pooled = pooled;
    const listed = new Set(pooled.agents.map(({ uuid }) => uuid));
    for (const item of this.items.values()) if (isPooled(item) && !listed.has(item.key)) this.items.delete(item.key);
    for (const item of pooled.agents.map(ofAgent)) {
      if (JSON.stringify(item) !== JSON.stringify(this.items.get(item.key))) this.#put(item);
    }
  }

  /** Whether it waits on another machine, whose owner alone may save a rule for it. */
  isElsewhere({ id }: Approval): boolean {
    return !this.ownApprovals.some((own) => own.id === id);
  }

  /** Drops what ended a while ago, unless it is selected. Says whether anything went. */
  expire(selected?: string): boolean {
    const before = this.items.size;
    for (const [key, at] of this.#leaveAt) {
      if (key === selected || (at > Date.now() && this.#leaveAt.size <= MAX_LINGERING)) continue;
      this.#leaveAt.delete(key);
      this.items.delete(key);
    }
    return this.items.size < before;
  }

  /** Approvals first, since an agent is in the middle of a call; then blocked agents; then tasks. */
  needs(): Item[] {
    const waiting = [...this.items.values()].filter((item) => needsOwner(item) && !this.approvalOf(item));
    const isTask = ({ kind }: Item) => Number(kind === "task");
    return [...this.approvals.map(ofApproval), ...waiting.sort((a, b) => isTask(a) - isTask(b))];
  }

  /** The pending approval that `item` is, or waits for. */
  approvalOf(item: Item | undefined): Approval | undefined {
    if (item?.kind === "approval") return item.approval;
    if (item?.kind !== "agent") return undefined;
    return (item.agent.pool ? this.pooled.approvals : this.ownApprovals).find(
      ({ id }) => id === item.agent.approval_id,
    );
  }

  /** Whether the pane or log of `item` can change with no event to say so. */
  isBusy(item: Item | undefined): boolean {
    if (item?.kind === "agent") return item.agent.attached || ["starting", "working"].includes(item.agent.status);
    if (item?.kind !== "loop") return item?.kind === "run" && !hasEnded(item);
    return [...this.items.values()].some((run) => run.kind === "run" && run.run.loop === item.path && !hasEnded(run));
  }

  #put(item: Item): void {
    this.items.set(item.key, item);
    this.#leaveAt.delete(item.key);
    if (hasEnded(item)) this.#leaveAt.set(item.key, Date.now() + LINGER_MS);
  }
}
