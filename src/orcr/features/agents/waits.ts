import { EventEmitter, once } from "node:events";
import { GOOD_REASONS } from "../../contract/agent.js";
import { OWNER } from "../../contract/caller.js";
import { OrcrError, stateConflict } from "../../contract/errors.js";
import type { WaitEvent, WaitResult, WaitTarget } from "../../contract/schemas/agent.js";
import type { Settings } from "../../system/config/settings.js";
import { runAt } from "../../system/timers.js";
import { findDeadlock } from "./deadlock.js";
import { statusOf } from "./lifecycle.js";
import { noAnswer } from "./no-answer.js";
import { type AgentRecord, viewOf } from "./record.js";
import type { Roster } from "./roster.js";
import type { TurnTable } from "./turn-table.js";

export interface WaitRequest {
  uuids: string[];
  /** The id of whoever waits. */
  waiter: string;
  timeoutMs?: number;
  /** The bad endings stay unreported. */
  peek?: boolean;
}

interface Wait extends WaitRequest {
  unsettled: Set<string>;
  /** The latest change to each target that the reader has not had. Progress is only news, so older ones are dropped. */
  news: Map<string, WaitEvent>;
  /** The targets that have ended, since `prune` may delete them before the others settle. */
  endings: Map<string, WaitTarget>;
  end?: WaitResult | OrcrError;
  wake(): void;
}

/** Why the agent needs no more waiting for, if it does not. */
function settledReason({ life, asking }: AgentRecord): string | undefined {
  const status = statusOf(life);
  if (status === "idle" || status === "parked") return "turn_complete";
  if (life.block?.retryAt !== undefined) return undefined;
  if (status === "blocked" && !(asking && life.block?.kind === "permission")) return `blocked:${life.block?.kind}`;
  return life.exit ?? undefined;
}

/** The open waits. Each ends when all its targets are settled at the same moment. */
export class Waits {
  /** The waits of agents, which alone can hold up the slots that they wait for. */
  readonly #ofAgents = new Set<Wait>();
  readonly #byTarget = new Map<string, Set<Wait>>();

  constructor(
    private readonly roster: Roster,
    private readonly turns: TurnTable,
    private readonly settings: Settings,
  ) {
    roster.listen((uuid) => this.#review(uuid));
  }

  /** Each change to a target, and then `wait.done`. */
  async *follow(request: WaitRequest, signal: AbortSignal): AsyncGenerator<WaitEvent> {
    const changes = new EventEmitter();
    const wait: Wait = {
      ...request,
      unsettled: new Set(),
      news: new Map(),
      endings: new Map(),
      wake: () => changes.emit("change"),
    };
    const { timeoutMs } = request;
    const cancelTimeout = timeoutMs === undefined ? undefined : runAt(Date.now() + timeoutMs, () => this.#finish(wait));
    try {
      this.#begin(wait);
      while (!wait.end || wait.news.size > 0) {
        if (wait.news.size === 0) await once(changes, "change", { signal });
        for (const [uuid, event] of wait.news) {
          wait.news.delete(uuid);
          yield event;
        }
      }
      if (wait.end instanceof OrcrError) throw wait.end;
      yield { type: "wait.done", result: wait.end };
      // One that ran out of time is made again, and that one must not end well.
      if (wait.end.timed_out || wait.peek) return;
      for (const target of wait.end.targets)
        if (target.exit_reason && !target.ok) this.#reported(target.uuid, wait.waiter);
    } finally {
      cancelTimeout?.();
      this.#close(wait);
    }
  }

  /** Anyone may wait for an agent, but a bystander must not keep its end from those who started it. */
  #reported(uuid: string, waiter: string): void {
    const record = this.roster.find(uuid);
    if (record && (waiter === OWNER.id || record.above?.some(({ id }) => id === waiter)))
      this.roster.table.clearUnreported(record);
  }

  #targetOf(record: AgentRecord): WaitTarget {
    const view = viewOf(record);
    const reason = settledReason(record) ?? "wait_timeout";
    if (!GOOD_REASONS.includes(reason)) return { ...view, ok: false, reason };
    const turn = this.turns.unanswered(record.uuid);
    if (!turn) return { ...view, ok: true, reason };
    return { ...view, ok: false, reason: turn.state, error: view.error ?? noAnswer(record.path, turn) };
  }

  #begin(wait: Wait): void {
    const records = wait.uuids.map((uuid) => this.roster.get(uuid));
    const busy = records.filter((record) => !settledReason(record));
    if (busy.length > 0) for (const record of records) this.#noteEnding(wait, record);
    wait.unsettled = new Set(busy.map(({ uuid }) => uuid));
    if (this.roster.queue.holders.has(wait.waiter)) this.#ofAgents.add(wait);
    for (const uuid of wait.uuids) this.#byTarget.set(uuid, (this.#byTarget.get(uuid) ?? new Set()).add(wait));
    for (const record of busy.filter(
      ({ approvalId, held, life }, index) => approvalId || held || life.block || index === 0,
    ))
      this.#progress(wait, record);
    if (busy.length === 0) this.#finish(wait);
    else this.breakDeadlocks();
  }

  breakDeadlocks(): void {
    const { roster, settings } = this;
    const { holders } = roster.queue;
    const waiting = [...this.#ofAgents].flatMap((wait) => {
      if (!holders.has(wait.waiter)) return [];
      const targets = [...wait.unsettled];
      const queued = new Set(targets.filter((uuid) => !holders.has(uuid)).map((uuid) => roster.get(uuid).provider));
      return { wait, waiter: wait.waiter, queued: [...queued], running: targets.filter((uuid) => holders.has(uuid)) };
    });
    const wait = findDeadlock(waiting, holders, settings.config.concurrency)?.wait;
    if (!wait) return;
    const message =
      "Every slot is held by an agent that waits for a queued one, so this wait could never end. " +
      "Do the work yourself, or ask the owner to raise the caps under concurrency.";
    this.#close(wait, stateConflict("capacity_deadlock", message));
    this.breakDeadlocks();
  }

  #review(uuid: string): void {
    for (const wait of this.#byTarget.get(uuid) ?? []) {
      const record = this.roster.get(uuid);
      this.#noteEnding(wait, record);
      if (settledReason(record)) wait.unsettled.delete(uuid);
      else wait.unsettled.add(uuid);
      // One transaction may have unsettled another target too, which this has yet to hear of.
      if (wait.unsettled.size === 0) wait.unsettled = new Set(wait.uuids.filter((id) => !this.#reason(id)));
      if (wait.unsettled.size === 0) this.#finish(wait);
      else this.#progress(wait, record);
    }
  }

  #noteEnding(wait: Wait, record: AgentRecord): void {
    if (record.life.exit) wait.endings.set(record.uuid, this.#targetOf(record));
  }

  #reason(uuid: string): string | undefined {
    const record = this.roster.find(uuid);
    return record ? settledReason(record) : "pruned";
  }

  #progress(wait: Wait, record: AgentRecord): void {
    wait.news.set(record.uuid, { type: "wait.progress", agent: viewOf(record), left: wait.unsettled.size });
    wait.wake();
  }

  #finish(wait: Wait): void {
    const targets = wait.uuids.flatMap((uuid) => {
      const record = this.roster.find(uuid);
      return record ? this.#targetOf(record) : (wait.endings.get(uuid) ?? []);
    });
    const result: WaitResult = { targets, all_ok: targets.every(({ ok }) => ok), timed_out: wait.unsettled.size > 0 };
    this.#close(wait, result);
  }

  #close(wait: Wait, end?: Wait["end"]): void {
    wait.end ??= end;
    wait.wake();
    this.#ofAgents.delete(wait);
    for (const uuid of wait.uuids) {
      const waits = this.#byTarget.get(uuid);
      waits?.delete(wait);
      if (waits?.size === 0) this.#byTarget.delete(uuid);
    }
  }
}
