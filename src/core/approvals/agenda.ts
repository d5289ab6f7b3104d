// Decides when a runtime looks in the store for work that has fallen due. `follow-up.ts` does the work.
import { MAX_TIMER_MS } from "../config/rules.js";
import { unref } from "../timers.js";
import type { DueApproval, StoredApproval } from "./coordinator.js";
import { approvalTransitions } from "./transitions.js";

/** A runtime that has no hooks comes this late to an expiry, so that one which has them gets there first. */
const UNHOOKED_DELAY_MS = 2000;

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
  private work: AgendaWork | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The first and last expiry of the open requests that this process has seen. */
  private expiries: { first: number; last: number } | undefined;

  constructor(private readonly now: () => Date) {}

  start(work: AgendaWork): void {
    this.work = work;
    if (work.pollMs === undefined) return;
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
    const { work, expiries } = this;
    const dueAt = approvalTransitions.dueAt(approval);
    if (!work || dueAt === undefined) return;
    if (work.wants(approval) && dueAt <= this.now().getTime()) work.attend(approval);
    if (work.pollMs !== undefined || !approvalTransitions.isOpen(approval)) return;
    const { expiresAt } = approval;
    const { first = Infinity, last = 0 } = expiries ?? {};
    this.expiries = { first: Math.min(first, expiresAt), last: Math.max(last, expiresAt) };
    if (expiresAt < first) this.schedule();
  }

  /** Queues whatever is due. */
  async look(): Promise<void> {
    const { work, expiries } = this;
    const now = this.now().getTime();
    if (work?.pollMs !== undefined) await work.sweep();
    else if (work && expiries && expiries.first <= now) {
      this.expiries = expiries.last > now ? { first: now, last: expiries.last } : undefined;
      await work.sweep();
    }
    this.schedule();
  }

  private schedule(): void {
    const { work, expiries } = this;
    clearTimeout(this.timer);
    const untilExpiry = expiries && Math.max(expiries.first - this.now().getTime(), 0) + UNHOOKED_DELAY_MS;
    const ms = work && (work.pollMs ?? untilExpiry);
    if (ms !== undefined) this.timer = unref(setTimeout(() => this.look(), Math.min(ms, MAX_TIMER_MS)));
  }
}
