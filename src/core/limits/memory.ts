import { MAX_TIMER_MS } from "../config/rules.js";
import { unref } from "../timers.js";
import { type LimitCharge, type LimitStore, withinLimit } from "./store.js";

interface Counter {
  key: string;
  used: number;
  oldest: CounterEntry;
  newest: CounterEntry;
}

/** All that one key was charged in one millisecond. It sits in two lists: its window's, and its key's. */
interface CounterEntry {
  key: string;
  endsAt: number;
  cost: number;
  nextInWindow?: CounterEntry;
  nextOfKey?: CounterEntry;
}

/** The counters that share a window length. Their charges end in the order that they were made. */
class Window {
  private readonly counters = new Map<string, Counter>();
  private oldest: CounterEntry | undefined;
  private newest: CounterEntry | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly windowMs: number,
    private readonly now: () => number,
  ) {}

  /** How long until the charge fits; zero if it does now. */
  waitFor({ key, cost, max }: LimitCharge, now: number): number {
    this.forget(now);
    const counter = this.counters.get(key);
    let total = (counter?.used ?? 0) + cost;
    let fitsAt = now;
    for (let entry = counter?.oldest; entry && !withinLimit(total, max); entry = entry.nextOfKey) {
      total -= entry.cost;
      fitsAt = entry.endsAt;
    }
    return fitsAt - now;
  }

  /** Makes the charge, and gives the function that takes it back. */
  add({ key, cost }: LimitCharge, now: number): () => void {
    const endsAt = now + this.windowMs;
    const existing = this.counters.get(key);
    const counter = existing?.newest.endsAt === endsAt ? existing : this.append(existing, { key, endsAt, cost: 0 });
    const entry = counter.newest;
    entry.cost += cost;
    counter.used += cost;
    return () => {
      const returned = Math.min(cost, entry.cost);
      entry.cost -= returned;
      counter.used -= returned;
    };
  }

  private append(existing: Counter | undefined, entry: CounterEntry): Counter {
    if (this.newest) this.newest.nextInWindow = entry;
    this.newest = entry;
    this.oldest ??= entry;
    this.forgetLater();

    const counter = existing ?? { key: entry.key, used: 0, oldest: entry, newest: entry };
    if (existing) existing.newest.nextOfKey = entry;
    else this.counters.set(entry.key, counter);
    counter.newest = entry;
    return counter;
  }

  private forget(now: number): void {
    for (; this.oldest && this.oldest.endsAt <= now; this.oldest = this.oldest.nextInWindow) {
      const entry = this.oldest;
      const counter = this.counters.get(entry.key) as Counter;
      counter.used -= entry.cost;
      entry.cost = 0;
      if (entry.nextOfKey) counter.oldest = entry.nextOfKey;
      else this.counters.delete(entry.key);
    }
    if (!this.oldest) this.newest = undefined;
  }

  /** Frees memory when no call comes to do it. */
  private forgetLater(): void {
    if (this.timer || !this.oldest) return;
    const dueInMs = Math.min(Math.max(this.oldest.endsAt - this.now(), 100), MAX_TIMER_MS);
    const forgetDue = () => {
      this.timer = undefined;
      this.forget(this.now());
      this.forgetLater();
    };
    this.timer = unref(setTimeout(forgetDue, dueInMs));
  }
}

/** Exact sliding windows for one process. `now` must be the clock of the runtimes that use it. */
export function createInMemoryLimitStore({ now = () => new Date() }: { now?: () => Date } = {}): LimitStore {
  const windows = new Map<number, Window>();
  let lastReading = -Infinity;
  /** Added to the clock, whose steps back would otherwise lengthen every window by as much. */
  let steppedBack = 0;

  function windowOf({ windowMs }: LimitCharge): Window {
    let window = windows.get(windowMs);
    if (!window) {
      window = new Window(windowMs, () => now().getTime() + steppedBack);
      windows.set(windowMs, window);
    }
    return window;
  }

  return {
    charge(charges, { now: reading, dryRun }) {
      if (reading < lastReading) steppedBack += lastReading - reading;
      lastReading = reading;
      const time = reading + steppedBack;
      let retryAfterMs = 0;
      for (const charge of charges) retryAfterMs = Math.max(retryAfterMs, windowOf(charge).waitFor(charge, time));
      if (retryAfterMs > 0) return { granted: false, retryAfterMs };
      const refunds = dryRun ? [] : charges.map((charge) => windowOf(charge).add(charge, time));
      return {
        granted: true,
        refund() {
          for (const refund of refunds.splice(0)) refund();
        },
      };
    },
  };
}
