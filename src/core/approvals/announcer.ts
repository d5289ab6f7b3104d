// Delivers a request's announcement to each notifier, at least once. What is still owed is kept on the request.
import type { Kernel } from "../runtime/kernel.js";
import { bounded } from "../runtime/waiting.js";
import { updateApproval } from "./changes.js";
import type { Announcement, DueApproval, StoredApproval } from "./coordinator.js";
import { HOLD_MS } from "./hold.js";
import type { ApprovalNotifier } from "./notifier.js";
import { toRecord } from "./stored.js";
import { announceAt, approvalTransitions, progressed, unchanged } from "./transitions.js";

/** Less than `HOLD_MS`, so that a delivery ends before another process may take it over. */
const DELIVERY_MS = 10_000;
const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;

/** The announcement that a request starts with, if anyone is to hear of it. */
export function newAnnouncement({ approvals, now }: Kernel, minApprovers: number): Announcement | undefined {
  return approvals.notify?.length && minApprovers > 0 ? { dueAt: now().getTime(), attempts: 0, told: [] } : undefined;
}

/** For a request that was made without one: an inline handler had it first, or there were no notifiers then. */
export async function withAnnouncement(kernel: Kernel, approval: StoredApproval): Promise<StoredApproval> {
  const announcement = newAnnouncement(kernel, approval.minApprovers);
  if (!announcement || approval.status !== "pending" || approval.progress?.announcement) return approval;
  const change = await updateApproval(kernel, approval.id, (stored) =>
    stored.progress?.announcement ? unchanged(stored) : progressed(stored, { announcement }),
  );
  return change?.approval ?? approval;
}

/** By name, so that adding a notifier of another kind does not mix up who has been told. */
function byKey(notifiers: readonly ApprovalNotifier[]): [string, ApprovalNotifier][] {
  return notifiers.map((notifier, index) => {
    const namesakes = notifiers.slice(0, index).filter(({ name }) => name === notifier.name).length;
    return [`${notifier.name || "notifier"} ${namesakes + 1}`, notifier];
  });
}

export class Announcer {
  private readonly notifiers: [key: string, notifier: ApprovalNotifier][];
  /** The notifiers whose last delivery failed, and has been reported. */
  private readonly failing = new Set<string>();
  /** Decided requests that are due for some other reason, and need not be read again at each poll. */
  private finished = new Set<string>();

  constructor(private readonly kernel: Kernel) {
    this.notifiers = byKey(kernel.approvals.notify ?? []);
  }

  wants({ id, status }: DueApproval): boolean {
    return this.notifiers.length > 0 && status !== "expired" && !this.finished.has(id);
  }

  forgetAllBut(due: readonly DueApproval[]): void {
    if (this.finished.size > 0) this.finished = new Set(due.map(({ id }) => id).filter((id) => this.finished.has(id)));
  }

  async announce(id: string): Promise<void> {
    const approval = await this.claim(id);
    const claimed = approval?.progress?.announcement;
    if (!approval || claimed?.dueAt === undefined) return;
    const owed = this.notifiers.filter(([key]) => !claimed.told.includes(key));
    const results = await Promise.all(owed.map(([key, notifier]) => this.deliver(key, notifier, approval)));
    const backoffMs = Math.min(FIRST_PAUSE_MS * 2 ** (claimed.attempts - 1), MAX_PAUSE_MS);
    const retryAt = this.kernel.now().getTime() + Math.max(backoffMs, ...results.map(({ waitMs }) => waitMs));
    const delivered = results.filter(({ isDelivered }) => isDelivered).map(({ key }) => key);

    await updateApproval(this.kernel, id, (stored) => {
      const { attempts, told: before } = stored.progress?.announcement ?? claimed;
      const told = [...new Set([...before, ...delivered])];
      const isDone = this.notifiers.every(([key]) => told.includes(key));
      return progressed(stored, { announcement: isDone ? { attempts, told } : { dueAt: retryAt, attempts, told } });
    });
  }

  /** Of processes that race, one gets it. If that one dies, the announcement falls due again by itself. */
  private async claim(id: string): Promise<StoredApproval | undefined> {
    const now = this.kernel.now().getTime();
    const change = await updateApproval(this.kernel, id, (stored) => {
      const approval = approvalTransitions.at(stored, now);
      const owed = approval.progress?.announcement;
      if (!owed || (announceAt(approval) ?? Infinity) > now) return unchanged(approval);
      const dueAt = now < approval.expiresAt ? now + HOLD_MS : undefined;
      return progressed(approval, { announcement: { dueAt, attempts: owed.attempts + 1, told: owed.told } });
    });
    if (!change || change.changed) return change?.approval;
    if (change.approval.status !== "pending" && announceAt(change.approval) === undefined) this.finished.add(id);
    return undefined;
  }

  private async deliver(key: string, notifier: ApprovalNotifier, approval: StoredApproval) {
    const tooLate = new AbortController();
    const onTimeout = () => new Error(`It gave no answer within ${DELIVERY_MS} ms`);
    try {
      const record = toRecord(this.kernel, approval);
      await bounded(notifier(record, { signal: tooLate.signal }), { ms: DELIVERY_MS, onTimeout });
      this.failing.delete(key);
      return { key, isDelivered: true, waitMs: 0 };
    } catch (cause) {
      tooLate.abort(cause);
      const what = `approvals.notify (${key}) failed, and is tried again until each request expires`;
      if (!this.failing.has(key)) this.kernel.background.report(what, cause);
      this.failing.add(key);
      const { retryAfterMs } = Object(cause);
      return { key, isDelivered: false, waitMs: Number.isFinite(retryAfterMs) ? (retryAfterMs as number) : 0 };
    }
  }
}
