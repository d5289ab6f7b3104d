// Tells the application of an expiry, a rejection or an outcome. If the process dies first, another tells it.
import type { Kernel } from "../runtime/kernel.js";
import { updateApproval, wakeWaiters } from "./changes.js";
import type { StoredApproval } from "./coordinator.js";
import { keepHold } from "./hold.js";
import type { ApprovalStatus } from "./record.js";
import { subjectOf, toRecord } from "./stored.js";
import { progressed, unchanged } from "./transitions.js";

const HOOKS: Partial<Record<ApprovalStatus, "onExpire" | "onDecision">> = {
  expired: "onExpire",
  rejected: "onDecision",
};

/** The request must be held by this process. */
export async function tell(kernel: Kernel, approval: StoredApproval): Promise<void> {
  const { id, status, progress } = approval;
  if (status === "expired") {
    const wasApproved = approval.endedAt !== approval.expiresAt;
    kernel.audit.emit("capability.approval_expired", subjectOf(approval), { approvalId: id, wasApproved });
  }
  wakeWaiters(kernel, id);
  // An unknown outcome may give way to the true one, which is then news of its own.
  const isSameNews = (stored: StoredApproval) =>
    stored.status === status && stored.progress?.outcome?.status === progress?.outcome?.status;
  const name = HOOKS[status] ?? "onOutcome";
  const stopHolding = keepHold(kernel, id, isSameNews);
  try {
    await kernel.approvals[name]?.(toRecord(kernel, approval));
  } catch (cause) {
    kernel.background.report(`approvals.${name} failed`, cause);
  } finally {
    stopHolding();
  }
  await updateApproval(kernel, id, (stored) =>
    isSameNews(stored) ? progressed(stored, { isTold: true }) : unchanged(stored),
  );
}
