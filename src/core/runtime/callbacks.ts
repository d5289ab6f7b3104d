import { AsyncLocalStorage } from "node:async_hooks";
import type { Background } from "./background.js";

/** A callback that is running, and the ones that it has set off. */
interface Running {
  followers: Set<Promise<void>>;
  isOver: boolean;
}

const current = new AsyncLocalStorage<Running>();

function enclosing(): Running | undefined {
  const running = current.getStore();
  // A timer or a connection that a callback opened outlives it.
  return running?.isOver ? undefined : running;
}

/** The application's hooks, and the runtime's own work that may call them. No call waits for these; `flush` does. */
export class Callbacks {
  private readonly running = new Set<Promise<void>>();

  constructor(private readonly background: Background) {}

  /** A failure is reported as `what`. */
  start(what: string, callback: () => unknown): void {
    const own: Running = { followers: new Set(), isOver: false };
    const work = current.run(own, async () => {
      try {
        await callback();
      } catch (cause) {
        this.background.report(what, cause);
      }
      while (own.followers.size > 0) await Promise.all(own.followers);
      own.isOver = true;
    });
    const sets = [this.running, enclosing()?.followers];
    const tracked = work.then(() => {
      for (const set of sets) set?.delete(tracked);
    });
    for (const set of sets) set?.add(tracked);
  }

  /** Whether the caller is itself a callback, which would wait for ever if it waited for callbacks. */
  get isInside(): boolean {
    return enclosing() !== undefined;
  }

  /** Resolves when the callbacks begun so far have ended, with all that they set off. */
  async settled(): Promise<void> {
    await Promise.all(this.running);
  }
}
