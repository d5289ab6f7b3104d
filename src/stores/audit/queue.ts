import { setImmediate } from "node:timers/promises";
import { AuditDroppedError, type AuditEvent, type AuditSink } from "../../core/index.js";
import { type AuditGap, gapEvent, gapOf, joinGaps, unref } from "../../core/internal.js";
import type { ChainWriter } from "./chain-writer.js";
import type { GapNotes } from "./gap-note.js";
import { Deferred, Group } from "./group.js";
import { encodeEvent } from "./rows.js";

const MAX_QUEUED_CHARACTERS = 128 * 2 ** 20;
const BACKLOG_EVENTS = 10_000;
const MAX_RETRY_PAUSE_MS = 1000;
/** A connection that has silently died never answers. */
const ATTEMPT_MS = 30_000;

/** Writes events in groups, in order, and holds them through an outage. It has no timer while it is empty. */
export class AuditQueue {
  private readonly groups: Group[] = [];
  private events = 0;
  private characters = 0;
  private draining: Promise<void> | undefined;
  private lastError: unknown;
  /** What was dropped since the last row that says so. */
  private gap: AuditGap | undefined;
  private isClosed = false;
  private giveUp: NodeJS.Timeout | undefined;
  private interrupt = () => {};
  private endPause = () => {};
  private reportOutage = (_cause: unknown) => {};

  readonly sink: AuditSink = Object.assign((event: AuditEvent) => this.add(event, false), {
    durable: true,
    urgently: (event: AuditEvent) => this.add(event, true),
    backlog: () => this.backlog(),
    onOutage: (report: (cause: unknown) => void) => {
      this.reportOutage = report;
    },
  });

  constructor(
    private readonly writer: ChainWriter,
    private readonly options: { maxQueuedEvents: number; drainMs: number },
    private readonly notes: GapNotes | undefined,
  ) {}

  /** Refuses further events, and resolves when each that waits has been stored or dropped. */
  async close(): Promise<void> {
    this.isClosed = true;
    if (this.groups.length > 0) this.hurry();
    await this.draining;
  }

  private add(event: AuditEvent, isUrgent: boolean): Promise<void> {
    const { maxQueuedEvents } = this.options;
    if (this.isClosed) return Promise.reject(new AuditDroppedError("The store is closed."));
    if (this.events >= maxQueuedEvents || this.characters >= MAX_QUEUED_CHARACTERS) {
      this.gap = joinGaps(this.gap, gapOf(event));
      const message = `The audit queue is full: ${this.events} events are waiting for the database.`;
      return Promise.reject(new AuditDroppedError(message, { cause: this.lastError }));
    }
    const group = this.enqueue(event);
    this.draining ??= this.drain();
    if (!isUrgent) return group.stored.promise;
    group.urgent ??= new Deferred();
    // A call is waiting, so the database is tried now, not after the pause.
    if (this.lastError !== undefined) this.endPause();
    return group.urgent.promise;
  }

  private enqueue(event: AuditEvent): Group {
    const encoded = encodeEvent(event);
    let group = this.groups.at(-1);
    // A gap's row joins even a full group, whose events are being waited for.
    if (!group || group.isSealed || (group.isFull && event.type !== "audit.gap")) {
      group = new Group(this.groups.length === 0);
      this.groups.push(group);
    }
    group.events.push(encoded);
    group.atStake = joinGaps(group.atStake, gapOf(event));
    group.characters += encoded.length;
    this.characters += encoded.length;
    this.events++;
    return group;
  }

  /** Holds calls back while a working database catches up. One that is down or stuck does not hold them. */
  private backlog(): Promise<void> | undefined {
    const isFarBehind = this.events >= Math.min(BACKLOG_EVENTS, this.options.maxQueuedEvents / 2);
    return isFarBehind && this.lastError === undefined ? this.groups[0]?.settledSoon() : undefined;
  }

  private async drain(): Promise<void> {
    let failures = 0;
    await setImmediate();
    for (let group = this.groups[0]; group; group = this.groups[0]) {
      try {
        await this.attempt(group);
        failures = 0;
        this.lastError = undefined;
        this.release(group);
        this.notes?.withdraw();
        const gapStored = this.recordGap();
        // The next write is sent before the calls that were waiting go on.
        const woken = setImmediate(group).then((stored) => stored.succeed(gapStored));
        if (this.groups.length === 0) await woken.then(() => setImmediate());
      } catch (error) {
        this.lastError = error;
        // The first failure may be only a pooled connection that had gone stale.
        if (++failures === 2) this.reportOutage(error);
        if (failures > 1) await this.waitOut(error, Math.min(10 * 2 ** failures, MAX_RETRY_PAUSE_MS));
      }
    }
    this.relax();
    this.draining = undefined;
  }

  /** Queues the row for what was dropped. If no other event goes with it, `flush` has to be made to wait for it. */
  private recordGap(): Promise<void> | undefined {
    if (!this.gap) return undefined;
    const { events, stored } = this.enqueue(gapEvent(this.gap));
    this.gap = undefined;
    return events.length === 1 ? stored.promise : undefined;
  }

  private release(group: Group): void {
    this.groups.shift();
    this.events -= group.events.length;
    this.characters -= group.characters;
  }

  private async attempt(group: Group): Promise<void> {
    group.isSealed = true;
    const signal = { aborted: false };
    const abandoned = new Deferred();
    this.interrupt = () => {
      signal.aborted = true;
      abandoned.reject(new Error("The database did not answer."));
    };
    const timer = setTimeout(this.interrupt, ATTEMPT_MS);
    try {
      await Promise.race([this.writer.append(group.events, signal), abandoned.promise]);
    } finally {
      clearTimeout(timer);
    }
  }

  private async waitOut(error: unknown, pauseMs: number): Promise<void> {
    if (this.groups.length === 0) return;
    this.notes?.leave(this.atStake(), "held");
    for (const group of this.groups) {
      group.urgent?.reject(error);
      group.urgent = undefined;
    }
    // The pause does not keep the process alive; a process that would end gets `drainMs` more.
    process.off("beforeExit", this.hurry).on("beforeExit", this.hurry);
    await new Promise<void>((resolve) => {
      const timer = unref(setTimeout(resolve, pauseMs));
      this.endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  private readonly hurry = () => {
    this.giveUp ??= setTimeout(() => this.dropAll(), this.options.drainMs);
  };

  private relax(): void {
    process.off("beforeExit", this.hurry);
    clearTimeout(this.giveUp);
    this.giveUp = undefined;
  }

  private atStake(): AuditGap | undefined {
    return this.groups.reduce((all, { atStake }) => (atStake ? joinGaps(all, atStake) : all), this.gap);
  }

  private dropAll(): void {
    this.notes?.leave(this.atStake(), "dropped");
    this.gap = undefined;
    const message = `The database was out of reach for ${this.options.drainMs} ms at shutdown.`;
    const error = new AuditDroppedError(message, { cause: this.lastError });
    for (const group of [...this.groups]) {
      this.release(group);
      group.stored.reject(error);
      group.urgent?.reject(error);
    }
    this.relax();
    this.interrupt();
    this.endPause();
  }
}
