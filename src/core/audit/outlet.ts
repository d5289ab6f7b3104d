import { isThenable, type MaybePromise } from "../values/kinds.js";
import type { AuditEvent, AuditSink } from "./events.js";
import { AuditDroppedError, type AuditGap, gapEvent, gapOf, joinGaps } from "./gap.js";
import { LossReport } from "./loss-report.js";

/** How long a call waits for a sink that is far behind. One that settles nothing in that time has stalled. */
const STALL_MS = 1000;

export interface OutletSettings {
  maxPendingEvents: number;
  /** Treats every sink as durable. */
  strict: boolean;
  onSinkError: ((error: unknown, event: AuditEvent) => unknown) | undefined;
  report(what: string, cause: unknown): void;
}

/** The way to one sink. It bounds what the sink may owe, and knows whether the sink is worth waiting for. */
export class Outlet {
  private readonly pending = new Set<Promise<void>>();
  private readonly losses: LossReport;
  /** A sink with `backlog` has a queue, and bounds that itself. */
  private readonly maxPending: number;
  private gap: AuditGap | undefined;
  /** Set from an outage or a stall until the sink next stores an event. */
  private isDown = false;
  private readonly waiters = new Set<() => void>();
  private settled = 0;
  private catchingUp: Promise<void> | undefined;
  private onRoom = () => {};

  constructor(
    private readonly sink: AuditSink,
    private readonly settings: OutletSettings,
  ) {
    this.losses = new LossReport(settings.report);
    this.maxPending = sink.backlog ? Infinity : settings.maxPendingEvents;
    sink.onOutage?.((cause) => {
      this.markDown();
      settings.report("An audit sink cannot write, and holds events in memory", cause);
    });
  }

  /** Gives what the sink gave, so a promise here settles as the sink does. */
  send(event: AuditEvent, isUrgent = false): MaybePromise<unknown> {
    if (this.pending.size >= this.maxPending) return this.drop(event);
    let written: unknown;
    try {
      written = isUrgent && this.sink.urgently ? this.sink.urgently(event) : this.sink(event);
    } catch (error) {
      written = Promise.reject(error);
    }
    if (isThenable(written)) this.track(written, event);
    return written;
  }

  /** Sends an event, and waits for it while a durable sink is healthy. It never rejects. */
  sendAndWait(event: AuditEvent, ms: number): Promise<void> | undefined {
    const written = this.send(event);
    const isAwaited = (this.sink.durable || this.settings.strict) && !this.isDown;
    return isAwaited && isThenable(written) ? this.waitFor(written, ms) : undefined;
  }

  /** A promise for new calls to wait on, while a working sink is far behind. */
  backlog(): Promise<void> | undefined {
    if (this.sink.backlog) return this.sink.backlog();
    if (this.pending.size < this.maxPending / 2 || this.isDown) return undefined;
    this.catchingUp ??= this.waitForRoom();
    return this.catchingUp;
  }

  async flush(): Promise<void> {
    const hadGap = this.gap !== undefined;
    await Promise.all(this.pending);
    // The gap's own event was sent meanwhile.
    if (hadGap) await Promise.all(this.pending);
    this.losses.flush();
  }

  private async waitForRoom(): Promise<void> {
    const { settled } = this;
    const room = new Promise<void>((resolve) => {
      this.onRoom = resolve;
    });
    await this.waitFor(room, STALL_MS, () => this.settled === settled);
    this.catchingUp = undefined;
  }

  private waitFor(work: PromiseLike<unknown>, ms: number, hasStalled = () => true): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.waiters.delete(finish);
        resolve();
      };
      const timer = setTimeout(() => {
        if (!hasStalled()) return finish();
        this.markDown();
        this.settings.report("An audit sink has stalled", new Error(`It gave no answer within ${ms} ms`));
      }, ms);
      this.waiters.add(finish);
      work.then(finish, finish);
    });
  }

  private markDown(): void {
    this.isDown = true;
    for (const finish of this.waiters) finish();
  }

  private track(written: PromiseLike<unknown>, event: AuditEvent): void {
    const tracked: Promise<void> = Promise.resolve(written).then(
      () => {
        this.isDown = false;
        this.release(tracked);
      },
      (error) => this.lose(event, error).then(() => this.release(tracked)),
    );
    this.pending.add(tracked);
  }

  private release(tracked: Promise<void>): void {
    this.pending.delete(tracked);
    this.settled++;
    if (this.pending.size >= this.maxPending / 2) return;
    this.onRoom();
    const { gap } = this;
    this.gap = undefined;
    if (gap) void this.send(gapEvent(gap));
  }

  private drop(event: AuditEvent): Promise<never> {
    this.gap = joinGaps(this.gap, gapOf(event));
    const error = new AuditDroppedError(`The sink has not settled ${this.pending.size} earlier events.`);
    const refusal = Promise.reject(error);
    refusal.catch(() => {});
    void this.lose(event, error);
    return refusal;
  }

  private async lose(event: AuditEvent, error: unknown): Promise<void> {
    const { onSinkError } = this.settings;
    if (!onSinkError) return this.losses.add(event.type, error);
    try {
      await onSinkError(error, event);
    } catch (cause) {
      this.losses.add(event.type, cause);
    }
  }
}
