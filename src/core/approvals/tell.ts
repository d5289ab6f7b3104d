// Tells the application of an expiry, a rejection or an outcome. If the hook fails, or the process dies first, it is
// told again.
import type { Kernel } from "../runtime/kernel.js";
import { updateApproval, wakeWaiters } from "./changes.js";
import type { ApprovalProgress, StoredApproval } from "./coordinator.js";
import { keepHold } from "./hold.js";
import type { ApprovalStatus } from "./record.js";
import { subjectOf, toRecord } from "./stored.js";
import { progressed, unchanged } from "./transitions.js";

const HOOKS: Partial<Record<ApprovalStatus, "onExpire" | "onDecision">> = {
  expired: "onExpire",
  rejected: "onDecision",
};

const FIRST_PAUSE_MS = 1000;
/** With each pause twice the last, these span four and a half hours. */
const MAX_TRIES = 15;

/** The request must be held by this process. */
export async function tell(kernel: Kernel, approval: StoredApproval): Promise<void> {
  const { id, status, progress } = approval;
  const failedTells = progress?.failedTells ?? 0;
  if (status === "expired" && failedTells === 0) {
    const wasApproved = approval.endedAt !== approval.expiresAt;
    kernel.audit.emit("capability.approval_expired", subjectOf(approval), { approvalId: id, wasApproved });
  }
  wakeWaiters(kernel, id);
  // An unknown outcome may give way to the true one, which is then news of its own.
  const isSameNews = (stored: StoredApproval) =>
    stored.status === status && stored.progress?.outcome?.status === progress?.outcome?.status;
  const name = HOOKS[status] ?? "onOutcome";
  const stopHolding = keepHold(kernel, id, isSameNews);
  let next: ApprovalProgress = { isTold: true };
  try {
    await kernel.approvals[name]?.(toRecord(kernel, approval));
  } catch (cause) {
    const triesAgain = kernel.agenda.isPolling && failedTells + 1 < MAX_TRIES;
    const heldUntil = kernel.now().getTime() + FIRST_PAUSE_MS * 2 ** failedTells;
    if (triesAgain) next = { failedTells: failedTells + 1, heldUntil };
    kernel.background.report(
      `approvals.${name} failed, and will ${triesAgain ? "" : "not "}be called again for ${id}`,
      cause,
    );
  } finally {
    stopHolding();
  }
  await updateApproval(kernel, id, (stored) => (isSameNews(stored) ? progressed(stored, next) : unchanged(stored)));
}
