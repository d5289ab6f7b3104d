import type { Kernel } from "../runtime/kernel.js";
import { cancelled, onAbort } from "../runtime/waiting.js";
import { mustRead } from "./changes.js";
import type { StoredApproval } from "./coordinator.js";
import { approvalTransitions } from "./transitions.js";

/** How soon a change that another process made is seen. */
const POLL_MS = 250;

/** Gives the approval once `isWaiting` no longer holds. It outlasts an outage of the store, until the request lapses. */
export async function waitWhile(
  kernel: Kernel,
  id: string,
  isWaiting: (approval: StoredApproval) => boolean,
  signal?: AbortSignal,
): Promise<StoredApproval> {
  let wakeUp = () => {};
  const wake = () => wakeUp();
  const nextWake = () =>
    new Promise<void>((resolve) => {
      wakeUp = resolve;
    });
  const waiters = kernel.approvalWaiters.get(id) ?? new Set();
  kernel.approvalWaiters.set(id, waiters.add(wake));
  const poll = setInterval(wake, POLL_MS);
  const stopListening = signal && onAbort(signal, wake);
  try {
    // Each wake-up is armed before the read, so that a change made during it is not missed.
    let woken = nextWake();
    let approval = await mustRead(kernel, id, signal);
    while (isWaiting(approval)) {
      await woken;
      woken = nextWake();
      if (signal?.aborted) throw cancelled("approval", signal);
      const last = approval;
      approval = await mustRead(kernel, id, signal).catch((error) => {
        const isOutage = error.code === "STORE_UNAVAILABLE";
        if (isOutage && approvalTransitions.at(last, kernel.now().getTime()) === last) return last;
        throw error;
      });
    }
    return approval;
  } finally {
    clearInterval(poll);
    stopListening?.();
    if (waiters.delete(wake) && waiters.size === 0) kernel.approvalWaiters.delete(id);
  }
}
