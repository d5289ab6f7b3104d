import { GOOD_REASONS } from "../../contract/agent.js";
import { type OrcrError, stateConflict } from "../../contract/errors.js";
import type { WaitEvent, WaitResult } from "../../contract/schemas/agent.js";
import { runAt } from "../../system/timers.js";
import { findDeadlock } from "./deadlock.js";
import type { Fleet } from "./fleet.js";
import { statusOf } from "./lifecycle.js";
import { type AgentRecord, viewOf } from "./record.js";

export interface WaitRequest {
  uuids: string[];
  /** The id of whoever waits. */
  waiter: string;
  timeoutMs?: number;
  onEvent(event: WaitEvent): void;
  onError(error: OrcrError): void;
}

interface Wait extends WaitRequest {
  unsettled: Set<string>;
  cancelTimeout?(): void;
}

/** Why the agent needs no more waiting for, if it does not. */
function settledReason({ life, asking }: AgentRecord): string | undefined {
  const status = statusOf(life);
  if (status === "idle" || status === "parked") return "turn_complete";
  if (status === "blocked" && !(asking && life.block?.kind === "permission")) return `blocked:${life.block?.kind}`;
  return life.exit ?? undefined;
}

/** The open waits. Each ends when all its targets are settled at the same moment. */
export class Waits {
  readonly #open = new Set<Wait>();
  /** The waits of agents, which alone can hold up the slots that they wait for. */
  readonly #ofAgents = new Set<Wait>();
  readonly #byTarget = new Map<string, Set<Wait>>();

  constructor(private readonly fleet: Fleet) {
    fleet.roster.listen((uuid) => this.#review(uuid));
  }

  /** Returns what cancels the wait. */
  open(request: WaitRequest): () => void {
    const records = request.uuids.map((uuid) => this.fleet.roster.get(uuid));
    const busy = records.filter((record) => !settledReason(record));
    const wait: Wait = { ...request, unsettled: new Set(busy.map(({ uuid }) => uuid)) };
    this.#open.add(wait);
    if (this.fleet.roster.queue.holders.has(wait.waiter)) this.#ofAgents.add(wait);
    for (const uuid of wait.uuids) this.#byTarget.set(uuid, (this.#byTarget.get(uuid) ?? new Set()).add(wait));
    if (wait.timeoutMs !== undefined) wait.cancelTimeout = runAt(Date.now() + wait.timeoutMs, () => this.#finish(wait));

    for (const record of busy.filter(({ approvalId }, index) => approvalId || index === 0))
      this.#progress(wait, record);
    if (busy.length === 0) this.#finish(wait);
    else this.breakDeadlocks();
    return () => this.#close(wait);
  }

  breakDeadlocks(): void {
    const { roster, settings } = this.fleet;
    const { holders } = roster.queue;
    const waiting = [...this.#ofAgents].flatMap((wait) => {
      if (!holders.has(wait.waiter)) return [];
      const targets = [...wait.unsettled];
      const queued = new Set(targets.filter((uuid) => !holders.has(uuid)).map((uuid) => roster.get(uuid).provider));
      return { wait, waiter: wait.waiter, queued: [...queued], running: targets.filter((uuid) => holders.has(uuid)) };
    });
    const wait = findDeadlock(waiting, holders, settings.config.concurrency)?.wait;
    if (!wait) return;
    this.#close(wait);
    const message =
      "Every slot is held by an agent that waits for a queued one, so this wait could never end. " +
      "Do the work yourself, or ask the owner to raise the caps under concurrency.";
    wait.onError(stateConflict("capacity_deadlock", message));
    this.breakDeadlocks();
  }

  #review(uuid: string): void {
    for (const wait of this.#byTarget.get(uuid) ?? []) {
      const record = this.fleet.roster.get(uuid);
      if (settledReason(record)) wait.unsettled.delete(uuid);
      else wait.unsettled.add(uuid);
      // One transaction may have unsettled another target too, which this has yet to hear of.
      if (wait.unsettled.size === 0) wait.unsettled = new Set(wait.uuids.filter((id) => !this.#reason(id)));
      if (wait.unsettled.size === 0) this.#finish(wait);
      else this.#progress(wait, record);
    }
  }

  #reason(uuid: string): string | undefined {
    const record = this.fleet.roster.find(uuid);
    return record ? settledReason(record) : "pruned";
  }

  #progress(wait: Wait, record: AgentRecord): void {
    wait.onEvent({ type: "wait.progress", agent: viewOf(record), left: wait.unsettled.size });
  }

  #finish(wait: Wait): void {
    this.#close(wait);
    const targets = wait.uuids.flatMap((uuid) => {
      const record = this.fleet.roster.find(uuid);
      const reason = (record && settledReason(record)) ?? "wait_timeout";
      return record ? { ...viewOf(record), ok: GOOD_REASONS.includes(reason), reason } : [];
    });
    const result: WaitResult = { targets, all_ok: targets.every(({ ok }) => ok), timed_out: wait.unsettled.size > 0 };
    wait.onEvent({ type: "wait.done", result });
  }

  #close(wait: Wait): void {
    if (!this.#open.delete(wait)) return;
    this.#ofAgents.delete(wait);
    wait.cancelTimeout?.();
    for (const uuid of wait.uuids) {
      const waits = this.#byTarget.get(uuid);
      waits?.delete(wait);
      if (waits?.size === 0) this.#byTarget.delete(uuid);
    }
  }
}
