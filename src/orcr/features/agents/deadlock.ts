// Finds waits that can never end because the waiters themselves hold the slots. Pure.
import { type Caps, capOf } from "./queue.js";

export interface Waiting {
  /** The UUID of the agent that waits. */
  waiter: string;
  /** The providers of its queued targets. */
  queued: string[];
  /** Its targets that hold a slot and have not settled. */
  running: string[];
}

/** The newest of `waits` (oldest first) that needs a slot which nobody can free. */
export function findDeadlock<Wait extends Waiting>(
  waits: Wait[],
  holders: ReadonlyMap<string, string>,
  caps: Caps,
): Wait | undefined {
  // Suppose every waiter is stuck, then clear those that wait only on what can still move.
  let stuck = new Set(waits.map(({ waiter }) => waiter).filter((waiter) => holders.has(waiter)));
  const starved = (provider: string) =>
    stuck.size >= caps.max ||
    [...stuck].filter((uuid) => holders.get(uuid) === provider).length >= capOf(caps, provider);

  for (;;) {
    const hopeless = waits.filter(
      ({ waiter, queued, running }) =>
        stuck.has(waiter) && (queued.some(starved) || running.some((id) => stuck.has(id))),
    );
    const still = new Set(hopeless.map(({ waiter }) => waiter));
    if (still.size === stuck.size) return hopeless.findLast(({ queued }) => queued.some(starved));
    stuck = still;
  }
}
