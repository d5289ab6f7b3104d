import type { ApprovalChange, StoredApproval, StoredDecision } from "./coordinator.js";

const isOpen = ({ status }: StoredApproval): boolean => status === "pending" || status === "approved";

/** An approval that is not used in time expires, whether or not it was granted. */
const at = (approval: StoredApproval, now: number): StoredApproval =>
  isOpen(approval) && now >= approval.expiresAt ? { ...approval, status: "expired" } : approval;

const unchanged = (approval: StoredApproval): ApprovalChange => ({ changed: false, approval });

function decide(stored: StoredApproval, decision: StoredDecision): ApprovalChange {
  const approval = at(stored, decision.decidedAt);
  if (approval.status !== "pending") return unchanged(approval);
  const decisions = [...approval.decisions, decision];
  if (decision.status === "rejected")
    return { changed: true, approval: { ...approval, decisions, status: "rejected" } };
  if (approval.decisions.some(({ approver }) => approver.id === decision.approver.id)) return unchanged(approval);
  const status = decisions.length >= approval.minApprovers ? "approved" : "pending";
  return { changed: true, approval: { ...approval, decisions, status } };
}

function cancel(stored: StoredApproval, now: number): ApprovalChange {
  const approval = at(stored, now);
  return isOpen(approval) ? { changed: true, approval: { ...approval, status: "cancelled" } } : unchanged(approval);
}

function consume(stored: StoredApproval, now: number): ApprovalChange {
  const approval = at(stored, now);
  if (approval.status !== "approved") return unchanged(approval);
  return { changed: true, approval: { ...approval, status: "consumed" } };
}

/** The life of an approval as pure functions. A coordinator only has to apply them atomically. */
export const approvalTransitions = { isOpen, at, decide, cancel, consume };
