import type { AuditGap } from "../../core/internal.js";

const MAX_EVENTS = 1000;
/** A burst starts with a small group, so that the database and its callers then work at the same time. */
const MAX_LEADING_EVENTS = 150;
const MAX_CHARACTERS = 4 * 2 ** 20;
const PATIENCE_MS = 1000;

export class Deferred {
  resolve!: () => void;
  reject!: (error: unknown) => void;
  readonly promise = new Promise<void>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
}

/** Events that are written together, and so share their fate. */
export class Group {
  readonly events: string[] = [];
  readonly stored = new Deferred();
  characters = 0;
  /** What dropping it would lose. */
  atStake: AuditGap | undefined;
  /** Once a write has been tried the group cannot change, since that write may have been committed. */
  isSealed = false;
  /** Fails as soon as the database is known to be down. */
  urgent: Deferred | undefined;
  private awaited: Promise<void> | undefined;

  constructor(private readonly isLeading: boolean) {
    // Nobody may be listening, if every event in it was urgent.
    this.stored.promise.catch(() => {});
  }

  get isFull(): boolean {
    const maxEvents = this.isLeading ? MAX_LEADING_EVENTS : MAX_EVENTS;
    return this.events.length >= maxEvents || this.characters >= MAX_CHARACTERS;
  }

  /** With `after`, only a strict call hears at once. The rest hear when that has settled. */
  succeed(after?: Promise<void>): void {
    if (after !== undefined) void after.then(this.stored.resolve, this.stored.resolve);
    else this.stored.resolve();
    this.urgent?.resolve();
  }

  /** Resolves when the group is settled, or has been waited for long enough. */
  settledSoon(): Promise<void> {
    this.awaited ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MS);
      void this.stored.promise.catch(() => {}).then(() => resolve(clearTimeout(timer)));
    });
    return this.awaited;
  }
}
