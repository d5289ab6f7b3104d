import { unref } from "../timers.js";
import type { AuditEventType } from "./events.js";

const QUIET_MS = 10_000;

/** Those with a sum to report, which they do if the process ends first. */
const owing = new Set<LossReport>();

function reportAll(): void {
  for (const report of owing) report.flush();
}

/** Reports the first event that a sink loses at once, and then their sum, at most every ten seconds. */
export class LossReport {
  private quietUntil = 0;
  private unreported = 0;
  private lastCause: unknown;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly report: (what: string, cause: unknown) => void) {}

  add(type: AuditEventType, cause: unknown): void {
    const now = performance.now();
    if (now >= this.quietUntil && this.unreported === 0) {
      this.quietUntil = now + QUIET_MS;
      this.report(`An audit sink failed on ${type}`, cause);
      return;
    }
    this.lastCause = cause;
    if (this.unreported++ > 0) return;
    this.timer = unref(setTimeout(this.flush, this.quietUntil - now));
    if (owing.add(this).size === 1) process.on("exit", reportAll);
  }

  readonly flush = (): void => {
    const { unreported } = this;
    if (unreported === 0) return;
    clearTimeout(this.timer);
    if (owing.delete(this) && owing.size === 0) process.off("exit", reportAll);
    this.unreported = 0;
    this.quietUntil = performance.now() + QUIET_MS;
    this.report(`An audit sink failed on ${unreported} more ${unreported === 1 ? "event" : "events"}`, this.lastCause);
  };
}
