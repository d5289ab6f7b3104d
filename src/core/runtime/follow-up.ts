// The work on approvals that no call asks for: running the approved ones, and telling of expiries and outcomes.
import type { AgendaWork } from "../approvals/agenda.js";
import type { DueApproval } from "../approvals/coordinator.js";
import { takeHold } from "../approvals/hold.js";
import { tell } from "../approvals/tell.js";
import { runApproved } from "./auto-run.js";
import type { Kernel } from "./kernel.js";
import { useStore } from "./waiting.js";

const RUN_POLL_MS = 100;
const HOOK_POLL_MS = 1000;
const CONCURRENCY = 16;
/** With this many queued there is work enough, and listing the whole backlog again would only slow it. */
const FULL_QUEUE = 1000;

export class FollowUp implements AgendaWork {
  readonly pollMs: number | undefined;
  /** The requests that are queued or being dealt with. */
  private readonly taken = new Set<string>();
  /** Each starts one queued request, and is told whether to go on. */
  private readonly queue: ((goesOn: boolean) => void)[] = [];
  private freePlaces: number;
  private isFailing = false;
  private isStopped = false;

  constructor(private readonly kernel: Kernel) {
    const { run, onOutcome, onExpire } = kernel.approvals;
    const hookPollMs = onOutcome || onExpire ? HOOK_POLL_MS : undefined;
    this.pollMs = run ? (run.pollMs ?? RUN_POLL_MS) : hookPollMs;
    this.freePlaces = run?.concurrency ?? CONCURRENCY;
  }

  /** Runtimes with other capabilities or options may share the store, and their work is left to them. */
  wants({ capabilityId, status }: DueApproval): boolean {
    const { capabilities, approvals } = this.kernel;
    if (!capabilities.has(capabilityId)) return false;
    if (status === "approved") return approvals.run !== undefined;
    // One that polls takes these whether or not it has the hook, or they would be in every answer.
    return status === "expired" || (status === "consumed" && this.pollMs !== undefined);
  }

  attend({ id }: DueApproval): void {
    if (this.isStopped || this.taken.has(id)) return;
    this.taken.add(id);
    this.kernel.callbacks.start("An approval could not be followed up", async () => {
      if (this.freePlaces > 0) this.freePlaces--;
      else if (!(await new Promise<boolean>((resolve) => this.queue.push(resolve)))) return;
      try {
        await this.dealWith(id);
      } catch (cause) {
        this.reportOutage(cause);
      } finally {
        this.taken.delete(id);
        const next = this.queue.shift();
        if (next) next(true);
        else this.freePlaces++;
      }
    });
  }

  async sweep(): Promise<void> {
    if (this.queue.length >= FULL_QUEUE) return;
    const { approvals, defaults, now } = this.kernel;
    try {
      const due = await useStore("approval", defaults, () => approvals.coordinator.due(now().getTime()));
      this.isFailing &&= due.length > 0;
      for (const approval of due) if (this.wants(approval)) this.attend(approval);
    } catch (cause) {
      this.reportOutage(cause);
    }
  }

  /** Drops what has not begun. It stays due, for another process or the next start. */
  stop(): void {
    this.isStopped = true;
    for (const next of this.queue.splice(0)) next(false);
  }

  private async dealWith(id: string): Promise<void> {
    const held = await takeHold(this.kernel, id, (approval) => this.wants(approval));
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
