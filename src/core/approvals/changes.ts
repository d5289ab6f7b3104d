// Reading, changing and cancelling an approval, for `runtime.approvals` and the pipeline alike.
import { type ActorRef, actorRef } from "../actor.js";
import { type CapabilityError, type ErrorCode, failure } from "../errors.js";
import type { Kernel } from "../runtime/kernel.js";
import { useStore } from "../runtime/waiting.js";
import type { ApprovalTransition, StoredApproval } from "./coordinator.js";
import type { ApprovalStatus } from "./record.js";
import { subjectOf } from "./stored.js";

const STATUS_CODES: Record<ApprovalStatus, ErrorCode> = {
  pending: "APPROVAL_PENDING",
  approved: "APPROVAL_CONSUMED",
  rejected: "APPROVAL_REJECTED",
  expired: "APPROVAL_EXPIRED",
  cancelled: "APPROVAL_CANCELLED",
  consumed: "APPROVAL_CONSUMED",
};

export const approvalNotFound = () => failure("APPROVAL_NOT_FOUND", "approval");

/** Why nothing can be done with an approval in its present state. A rejection comes with its comment. */
export function statusError(approval: StoredApproval | undefined): CapabilityError {
  if (!approval) return approvalNotFound();
  const { id: approvalId, status } = approval;
  const rejection = status === "rejected" ? approval.decisions.at(-1) : undefined;
  const ifDeclined = rejection?.by === "requester" ? "The user declined this call." : undefined;
  return failure(STATUS_CODES[status], "approval", {
    publicMessage: status === "approved" ? "The request has already been approved." : ifDeclined,
    retryable: status === "pending",
    details: { approvalId, status, ...(rejection?.comment && { comment: rejection.comment }) },
  });
}

export function wakeWaiters(kernel: Kernel, id: string): void {
  for (const wake of kernel.approvalWaiters.get(id) ?? []) wake();
}

export const updateApproval = async (kernel: Kernel, id: string, transition: ApprovalTransition) =>
  useStore("approval", kernel.defaults, () => kernel.approvals.coordinator.update(id, transition));

/** Withdraws an approval if it is still open. */
export async function withdraw(kernel: Kernel, id: string, by?: ActorRef) {
  const { approvals, audit, defaults, now } = kernel;
  const change = await useStore("approval", defaults, () => approvals.coordinator.cancel(id, now().getTime()));
  if (change?.changed) {
    const data = { approvalId: id, ...(by && { cancelledBy: actorRef(by) }) };
    await audit.record("capability.approval_cancelled", subjectOf(change.approval), data);
    wakeWaiters(kernel, id);
  }
  return change;
}

/** Withdraws an approval that its own call gave up on, so that nothing can run under it later. */
export const abandon = (kernel: Kernel, id: string): Promise<unknown> =>
  withdraw(kernel, id).catch((error) => kernel.background.report("An approval could not be withdrawn", error));

export async function readApproval(kernel: Kernel, id: unknown, signal?: AbortSignal) {
  if (typeof id !== "string") return undefined;
  const { approvals, defaults, now } = kernel;
  const bound = { timeoutMs: defaults.timeoutMs, signal };
  const approval = await useStore("approval", bound, () => approvals.coordinator.get(id, now().getTime()));
  if (approval) kernel.agenda.notice(approval);
  return approval ?? undefined;
}

export async function mustRead(kernel: Kernel, id: string, signal?: AbortSignal): Promise<StoredApproval> {
  const approval = await readApproval(kernel, id, signal);
  if (!approval) throw approvalNotFound();
  return approval;
}
