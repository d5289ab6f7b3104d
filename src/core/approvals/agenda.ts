// Decides when a runtime looks in the store for work that has fallen due. `follow-up.ts` does the work.
import { MAX_TIMER_MS } from "../config/rules.js";
import { unref } from "../timers.js";
import type { DueApproval, StoredApproval } from "./coordinator.js";
import { approvalTransitions } from "./transitions.js";

/** A runtime that has no hooks comes this late to an expiry, so that one which has them gets there first. */
const UNHOOKED_DELAY_MS = 500;
const SECOND_MS = 1000;

export interface AgendaWork {
  /** How often to look. Without it, the runtime looks only when a request that it has seen is due. */
  pollMs: number | undefined;
  wants(approval: DueApproval): boolean;
  /** Does one request's work. Like `sweep`, it never rejects. */
  attend(approval: DueApproval): void;
  /** Resolves once all that is due has been queued. */
  sweep(): Promise<void>;
}

export class Agenda {
  /** Whether it finds all that falls due, and not only expiries. It stays set after `stop`, for the next start will. */
  isPolling = false;
  private work: AgendaWork | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Without polling: the seconds in which the requests that it has seen expire, and the first time to look. */
  private readonly expirySeconds = new Set<number>();
  private firstExpiry = Infinity;

  constructor(private readonly now: () => Date) {}

  start(work: AgendaWork): void {
    this.work = work;
    this.isPolling = work.pollMs !== undefined;
    if (!this.isPolling) return;
    try {
      // Referenced, so that even a short script does what was left over from the last run.
      this.timer = setTimeout(() => this.look(), 0);
    } catch {
      // Cloudflare Workers forbid timers at module scope. There `flush` does the looking.
    }
  }

  stop(): void {
    this.work = undefined;
    clearTimeout(this.timer);
  }

  /** Takes note of a request that has just been read or changed, so that what it needs is done with no delay. */
  notice(approval: StoredApproval): void {
    const { work } = this;
    const dueAt = approvalTransitions.dueAt(approval);
    if (!work || dueAt === undefined) return;
    if (work.pollMs !== undefined) {
      if (work.wants(approval) && dueAt <= this.now().getTime()) work.attend(approval);
    } else if (approval.status !== "consumed") {
      this.expirySeconds.add(Math.floor(approval.expiresAt / SECOND_MS) * SECOND_MS);
      if (approval.expiresAt >= this.firstExpiry) return;
      this.firstExpiry = approval.expiresAt;
      this.schedule();
    }
  }

  /** Queues whatever is due. */
  async look(): Promise<void> {
    if (this.work?.pollMs !== undefined || this.takeExpiries()) await this.work?.sweep();
    this.schedule();
  }

  /** Whether an expiry may have come since the last look. */
  private takeExpiries(): boolean {
    if (this.expirySeconds.size === 0) return false;
    const now = this.now().getTime();
    if (now < this.firstExpiry) return false;
    this.firstExpiry = Infinity;
    for (const second of this.expirySeconds) {
      if (second + SECOND_MS <= now) this.expirySeconds.delete(second);
      else this.firstExpiry = Math.min(this.firstExpiry, second);
    }
    return true;
  }

  private schedule(): void {
    const { work, firstExpiry } = this;
    clearTimeout(this.timer);
    if (!work || (work.pollMs === undefined && firstExpiry === Infinity)) return;
    const ms = work.pollMs ?? Math.max(firstExpiry - this.now().getTime(), 0) + UNHOOKED_DELAY_MS;
    this.timer = unref(setTimeout(() => this.look(), Math.min(ms, MAX_TIMER_MS)));
  }
}
