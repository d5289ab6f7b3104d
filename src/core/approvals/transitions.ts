import type { ApprovalChange, ApprovalProgress, StoredApproval, StoredDecision } from "./coordinator.js";
import type { ApprovalRecord } from "./record.js";

const isOpen = ({ status }: StoredApproval): boolean => status === "pending" || status === "approved";

export const unchanged = (approval: StoredApproval): ApprovalChange => ({ changed: false, approval });
const changed = (approval: StoredApproval): ApprovalChange => ({ changed: true, approval });

const merged = (approval: StoredApproval, progress: ApprovalProgress): ApprovalProgress =>
  Object.assign({}, approval.progress, progress);

export const progressed = (approval: StoredApproval, progress: ApprovalProgress): ApprovalChange =>
  changed({ ...approval, progress: merged(approval, progress) });

/** An approval that is not used in time expires, whether or not it was granted. A run that nobody holds has died. */
function at(approval: StoredApproval, now: number): StoredApproval {
  const { status, expiresAt, endedAt, progress } = approval;
  if (isOpen(approval) && now >= expiresAt) return { ...approval, status: "expired", endedAt: endedAt ?? expiresAt };
  if (status !== "consumed" || progress?.outcome) return approval;
  const lostAt = progress?.heldUntil ?? endedAt ?? now;
  return now < lostAt ? approval : progressed(approval, { outcome: { status: "unknown", endedAt: lostAt } }).approval;
}

/** Whose approval is still missing. The requester is asked first, so that nobody else is troubled in vain. */
function missingVote(
  { needsConfirmation, minApprovers }: StoredApproval,
  decisions: readonly StoredDecision[],
): ApprovalRecord["waitingFor"] {
  const confirmations = decisions.filter(({ by }) => by === "requester").length;
  if (needsConfirmation && confirmations === 0) return "requester";
  return decisions.length - confirmations < minApprovers ? "approver" : undefined;
}

const waitingFor = (approval: StoredApproval) =>
  approval.status === "pending" ? missingVote(approval, approval.decisions) : undefined;

/** When to run it, or to tell of its expiry, rejection or outcome. */
export function followUpAt({ status, surface, requestedAt, expiresAt, progress }: StoredApproval): number | undefined {
  if (status === "cancelled" || progress?.isTold) return undefined;
  if (status === "rejected") return progress?.isTold === false ? progress.heldUntil : undefined;
  // A workflow resumes its own requests.
  if (status === "pending" || (status === "approved" && surface === "workflow")) return expiresAt;
  const heldUntil = progress?.heldUntil ?? requestedAt;
  return status === "approved" ? Math.min(heldUntil, expiresAt) : heldUntil;
}

/** When to tell approvers of it. They hear only once the requester has confirmed it, if that is needed. */
export function announceAt({ status, needsConfirmation, decisions, progress }: StoredApproval): number | undefined {
  const dueAt = progress?.announcement?.dueAt;
  if (dueAt === undefined || status === "expired" || status === "cancelled") return undefined;
  const isConfirmed = decisions.some(({ by, status }) => by === "requester" && status === "approved");
  return needsConfirmation && !isConfirmed ? undefined : dueAt;
}

/** When a runtime next has something to do about it. */
function dueAt(approval: StoredApproval): number | undefined {
  const first = Math.min(followUpAt(approval) ?? Infinity, announceAt(approval) ?? Infinity);
  return first === Infinity ? undefined : first;
}

function decide(stored: StoredApproval, decision: StoredDecision): ApprovalChange {
  const approval = at(stored, decision.decidedAt);
  if (approval.status !== "pending") return unchanged(approval);
  const decisions = [...approval.decisions, decision];
  const endedAt = decision.decidedAt;
  if (decision.status === "rejected") return changed({ ...approval, decisions, status: "rejected", endedAt });
  if (approval.decisions.some(({ approver }) => approver.id === decision.approver.id)) return unchanged(approval);
  if (missingVote(approval, decisions)) return changed({ ...approval, decisions });
  return changed({ ...approval, decisions, status: "approved", endedAt });
}

function cancel(stored: StoredApproval, now: number): ApprovalChange {
  const approval = at(stored, now);
  if (!isOpen(approval)) return unchanged(approval);
  return changed({ ...approval, status: "cancelled", endedAt: approval.endedAt ?? now });
}

function consume(stored: StoredApproval, now: number, progress: ApprovalProgress = {}): ApprovalChange {
  const approval = at(stored, now);
  if (approval.status !== "approved") return unchanged(approval);
  return changed({ ...approval, status: "consumed", progress: merged(approval, progress) });
}

/** The life of an approval as pure functions. A coordinator only has to apply them atomically. */
export const approvalTransitions = { isOpen, at, waitingFor, dueAt, decide, cancel, consume };
