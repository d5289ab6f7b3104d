import type { ActorRef } from "../actor.js";
import * as is from "../config/rules.js";
import type { Kernel } from "../runtime/kernel.js";
import { cancelled, onAbort, useStore } from "../runtime/waiting.js";
import { approvalNotFound, readApproval, statusError, vote, withdraw } from "./changes.js";
import type { StoredApproval } from "./coordinator.js";
import { APPROVAL_STATUSES, type ApprovalDecision, type ApprovalFilter, type ApprovalRecord } from "./record.js";
import { toRecord } from "./stored.js";
import { approvalTransitions } from "./transitions.js";

/** How soon `wait` sees a decision that another process made. */
const POLL_MS = 250;

/** `runtime.approvals`: for the application's own, authenticated surfaces. Failures are thrown as `CapabilityError`. */
export interface ApprovalDesk {
  get(id: string): Promise<ApprovalRecord | undefined>;
  list(filter?: ApprovalFilter): Promise<ApprovalRecord[]>;
  /** Casts one vote. It runs nothing: `runtime.resume` does. */
  decide(id: string, decision: ApprovalDecision): Promise<ApprovalRecord>;
  /** Withdraws a request that is pending, or approved and not yet used. `by` goes into the audit trail. */
  cancel(id: string, options?: { by?: ActorRef }): Promise<ApprovalRecord>;
  /** Resolves once the request is no longer pending. */
  wait(id: string, options?: { signal?: AbortSignal }): Promise<ApprovalRecord>;
}

const filterRule = is.shape({
  status: is.oneOf(APPROVAL_STATUSES),
  capabilityId: is.string,
  actorId: is.string,
  correlationId: is.string,
  order: is.oneOf(["oldest", "newest"]),
  after: is.string,
  limit: is.integer(1),
});

async function mustRead(kernel: Kernel, id: string, signal?: AbortSignal): Promise<StoredApproval> {
  const approval = await readApproval(kernel, id, signal);
  if (!approval) throw approvalNotFound();
  return approval;
}

async function waitForDecision(kernel: Kernel, id: string, signal?: AbortSignal): Promise<StoredApproval> {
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
    // Each wake-up is armed before the read, so that a decision made during it is not missed.
    let woken = nextWake();
    let approval = await mustRead(kernel, id, signal);
    while (approval.status === "pending") {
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

export function createApprovalDesk(kernel: Kernel): ApprovalDesk {
  const { approvals, background, defaults, now } = kernel;
  return {
    async get(id) {
      const approval = await readApproval(kernel, id);
      return approval && toRecord(kernel, approval);
    },
    async list(filter = {}) {
      is.assertValid("approval filter", filter, filterRule);
      const found = await useStore("approval", defaults, () => approvals.coordinator.list(filter, now().getTime()));
      return found.map((approval) => toRecord(kernel, approval));
    },
    async decide(id, decision) {
      const approval = await vote(kernel, await mustRead(kernel, id), decision);
      if (approvals.onDecision && approval.status !== "pending") {
        background.notify("approvals.onDecision failed", () => approvals.onDecision?.(toRecord(kernel, approval)));
      }
      return toRecord(kernel, approval);
    },
    async cancel(id, { by } = {}) {
      const change = typeof id === "string" ? await withdraw(kernel, id, by) : undefined;
      if (change?.approval.status !== "cancelled") throw statusError(change?.approval);
      return toRecord(kernel, change.approval);
    },
    wait: async (id, { signal } = {}) => toRecord(kernel, await waitForDecision(kernel, id, signal)),
  };
}
