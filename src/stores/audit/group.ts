import type { EncodedEvent } from "./chain-writer.js";

const MAX_EVENTS = 1000;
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
  readonly events: EncodedEvent[] = [];
  readonly stored = new Deferred();
  characters = 0;
  /** Once a write has been tried the group cannot change, since that write may have been committed. */
  isSealed = false;
  /** Fails as soon as the database is known to be down. */
  urgent: Deferred | undefined;
  private awaited: Promise<void> | undefined;

  constructor() {
    // Nobody may be listening, if every event in it was urgent.
    this.stored.promise.catch(() => {});
  }

  get isOpen(): boolean {
    return !this.isSealed && this.events.length < MAX_EVENTS && this.characters < MAX_CHARACTERS;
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
