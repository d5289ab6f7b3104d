// A hold tells other processes to leave a request alone. It lapses by itself if its process dies.
import type { Kernel } from "../runtime/kernel.js";
import { unref } from "../timers.js";
import { updateApproval } from "./changes.js";
import type { StoredApproval } from "./coordinator.js";
import { approvalTransitions, followUpAt, progressed, unchanged } from "./transitions.js";

export const HOLD_MS = 15_000;
const RENEW_MS = 4000;

/** An open request is not held past its expiry, which is told on time. */
export const holdUntil = (approval: StoredApproval, time: number) =>
  progressed(approval, {
    heldUntil: approvalTransitions.isOpen(approval) ? Math.min(time, approval.expiresAt) : time,
  });

/** Takes hold of a request if it is due. Of processes that race, one gets it. */
export async function takeHold(kernel: Kernel, id: string, isWanted: (approval: StoredApproval) => boolean) {
  const now = kernel.now().getTime();
  const change = await updateApproval(kernel, id, (stored) => {
    const approval = approvalTransitions.at(stored, now);
    const isDue = (followUpAt(approval) ?? Infinity) <= now;
    return isDue && isWanted(approval) ? holdUntil(approval, now + HOLD_MS) : unchanged(approval);
  });
  return change?.changed ? change.approval : undefined;
}

/** Renews a hold for as long as `isStillMine` says so. Gives the function that stops. */
export function keepHold(kernel: Kernel, id: string, isStillMine: (stored: StoredApproval) => boolean): () => void {
  const renew = () => {
    const until = kernel.now().getTime() + HOLD_MS;
    const renewing = updateApproval(kernel, id, (stored) =>
      isStillMine(stored) ? holdUntil(stored, until) : unchanged(stored),
    );
    // The write that ends the hold reports an outage.
    renewing.catch(() => {});
  };
  const timer = unref(setInterval(renew, RENEW_MS));
  return () => clearInterval(timer);
}
