// The work on approvals that no call asks for: announcing them, running them, and telling how they ended.
import type { AgendaWork } from "../approvals/agenda.js";
import { Announcer } from "../approvals/announcer.js";
import type { DueApproval } from "../approvals/coordinator.js";
import { takeHold } from "../approvals/hold.js";
import { tell } from "../approvals/tell.js";
import { runApproved } from "./auto-run.js";
import type { Kernel } from "./kernel.js";
import { useStore } from "./waiting.js";
import { WorkQueue } from "./work-queue.js";

const RUN_POLL_MS = 100;
const HOOK_POLL_MS = 250;
const CONCURRENCY = 16;
/** With this many queued there is work enough, and listing the whole backlog again would only slow it. */
const FULL_QUEUE = 1000;

export class FollowUp implements AgendaWork {
  readonly pollMs: number | undefined;
  private readonly announcer: Announcer;
  // Two queues, so that a slow notifier holds up no run.
  private readonly followUps: WorkQueue;
  private readonly announcements: WorkQueue;
  private isFailing = false;

  constructor(private readonly kernel: Kernel) {
    const { run, onOutcome, onExpire, notify } = kernel.approvals;
    const hookPollMs = onOutcome || onExpire || notify?.length ? HOOK_POLL_MS : undefined;
    this.pollMs = run ? (run.pollMs ?? RUN_POLL_MS) : hookPollMs;
    this.announcer = new Announcer(kernel);
    const queueOf = (places: number, work: (id: string) => Promise<void>) =>
      new WorkQueue(kernel.callbacks, places, (id) => work(id).catch((cause) => this.reportOutage(cause)));
    this.followUps = queueOf(run?.concurrency ?? CONCURRENCY, (id) => this.dealWith(id));
    this.announcements = queueOf(CONCURRENCY, (id) => this.announcer.announce(id));
  }

  /** Runtimes with other capabilities or options may share the store, and their work is left to them. */
  wants(approval: DueApproval): boolean {
    const isOurs = this.kernel.capabilities.has(approval.capabilityId);
    return isOurs && (this.followsUp(approval) || this.announcer.wants(approval));
  }

  attend(approval: DueApproval): void {
    if (this.followsUp(approval)) this.followUps.add(approval.id);
    if (this.announcer.wants(approval)) this.announcements.add(approval.id);
  }

  async sweep(): Promise<void> {
    if (this.followUps.length >= FULL_QUEUE) return;
    const { approvals, defaults, now, owedWrites } = this.kernel;
    // First, or this process would take its own runs for lost.
    await owedWrites.retry();
    try {
      const due = await useStore("approval", defaults, () => approvals.coordinator.due(now().getTime()));
      this.isFailing &&= due.length > 0;
      this.announcer.forgetAllBut(due);
      for (const approval of due) if (this.wants(approval)) this.attend(approval);
    } catch (cause) {
      this.reportOutage(cause);
    }
  }

  /** Drops what has not begun. It stays due, for another process or the next start. */
  stop(): void {
    this.followUps.stop();
    this.announcements.stop();
  }

  private followsUp({ status }: DueApproval): boolean {
    if (status === "approved") return this.kernel.approvals.run !== undefined;
    // One that polls takes these whether or not it has the hook, or they would be in every answer.
    return status === "expired" || ((status === "consumed" || status === "rejected") && this.pollMs !== undefined);
  }

  private async dealWith(id: string): Promise<void> {
    const held = await takeHold(this.kernel, id, (approval) => this.followsUp(approval));
    this.isFailing = false;
    if (held) await (held.status === "approved" ? runApproved : tell)(this.kernel, held);
  }

  /** Once for each outage. A runtime that was asked for none of this work, perhaps over a read-only store, is silent. */
  private reportOutage(cause: unknown): void {
    if (this.isFailing || this.pollMs === undefined) return;
    this.isFailing = true;
    this.kernel.background.report("Approvals cannot be followed up until their store is back", cause);
  }
}
