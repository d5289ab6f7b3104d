// Deciding and cancelling, for `runtime.approvals` and the pipeline alike.
import { type Actor, type ActorRef, actorRef, readActor } from "../actor.js";
import * as is from "../config/rules.js";
import { type CapabilityError, type ErrorCode, failure } from "../errors.js";
import type { Kernel } from "../runtime/kernel.js";
import { bounded, useStore } from "../runtime/waiting.js";
import type { StoredApproval } from "./coordinator.js";
import type { ApprovalDecision, ApprovalStatus } from "./record.js";
import { storeActor, subjectOf, toRecord } from "./stored.js";

const MAX_COMMENT_LENGTH = 10_000;

const STATUS_CODES: Record<ApprovalStatus, ErrorCode> = {
  pending: "APPROVAL_PENDING",
  approved: "APPROVAL_CONSUMED",
  rejected: "APPROVAL_REJECTED",
  expired: "APPROVAL_EXPIRED",
  cancelled: "APPROVAL_CANCELLED",
  consumed: "APPROVAL_CONSUMED",
};

export const approvalNotFound = () => failure("APPROVAL_NOT_FOUND", "approval");

/** Why nothing can be done with an approval in its present state. */
export function statusError(approval: StoredApproval | undefined): CapabilityError {
  if (!approval) return approvalNotFound();
  const { id: approvalId, status } = approval;
  return failure(STATUS_CODES[status], "approval", {
    publicMessage: status === "approved" ? "The request has already been approved." : undefined,
    retryable: status === "pending",
    details: { approvalId, status },
  });
}

/** The `context.agent.actor` of calls that a model made. A handler cannot pass one off as an approver. */
export const modelActors = new WeakSet<Actor>();

const decisionRule = is.shape(
  {
    status: is.oneOf(["approved", "rejected"]),
    approver: is.anything,
    comment: is.satisfying(
      (comment) => typeof comment === "string" && comment.length <= MAX_COMMENT_LENGTH,
      `a string of at most ${MAX_COMMENT_LENGTH} characters`,
    ),
  },
  ["status"],
);

async function refusalOf(kernel: Kernel, approval: StoredApproval, approver: Actor, viaModel: boolean) {
  const { rejectSelfApproval, authorize } = kernel.approvals;
  const forbidden = (publicMessage: string) => failure("FORBIDDEN", "approval", { publicMessage });
  if (rejectSelfApproval && approver.id === approval.actor.id) return failure("APPROVAL_SELF_APPROVAL", "approval");
  if (approver.kind === "anonymous") return forbidden("An anonymous actor cannot decide a request.");
  if (viaModel) return forbidden("A request cannot be decided from a model's call.");
  if (!authorize) return undefined;
  try {
    const ms = kernel.defaults.policyTimeoutMs;
    const onTimeout = () => new Error(`approvals.authorize gave no answer within ${ms} ms`);
    const allowed = await bounded(authorize(toRecord(kernel, approval), approver), { ms, onTimeout });
    return allowed === true ? undefined : forbidden("This approver may not decide this request.");
  } catch (cause) {
    return failure("POLICY_FAILED", "approval", { cause });
  }
}

function wakeWaiters(kernel: Kernel, id: string): void {
  for (const wake of kernel.approvalWaiters.get(id) ?? []) wake();
}

/** Checks and casts one vote. Voting to approve twice changes nothing; any other vote that does not count throws. */
export async function vote(kernel: Kernel, pending: StoredApproval, decision: ApprovalDecision) {
  const problems = decisionRule(decision, "decision");
  if (problems.length > 0) throw failure("INPUT_INVALID", "approval", { publicMessage: problems.join("; ") });
  const { status, comment } = decision;
  const approver = readActor(decision.approver);
  if (!approver) throw failure("UNAUTHENTICATED", "approval", { publicMessage: "The approver is not a valid actor." });

  const subject = subjectOf(pending);
  const cast = { approvalId: pending.id, approver: actorRef(approver) };
  const refusal = await refusalOf(kernel, pending, approver, modelActors.has(decision.approver));
  if (refusal) {
    kernel.audit.emit("capability.decision_refused", subject, { ...cast, code: refusal.code });
    throw refusal;
  }

  const stored = {
    status,
    approver: storeActor(approver),
    decidedAt: kernel.now().getTime(),
    ...(comment && { comment }),
  };
  const change = await useStore("approval", kernel.defaults, () =>
    kernel.approvals.coordinator.decide(pending.id, stored),
  );
  if (!change || (!change.changed && change.approval.status !== "pending")) throw statusError(change?.approval);
  if (!change.changed) return change.approval;

  const { decisions, minApprovers } = change.approval;
  if (status === "rejected") kernel.audit.emit("capability.rejected", subject, cast);
  else kernel.audit.emit("capability.approved", subject, { approvals: decisions.length, minApprovers, ...cast });
  wakeWaiters(kernel, pending.id);
  return change.approval;
}

/** Withdraws an approval if it is still open. */
export async function withdraw(kernel: Kernel, id: string, by?: ActorRef) {
  const { approvals, audit, defaults, now } = kernel;
  const change = await useStore("approval", defaults, () => approvals.coordinator.cancel(id, now().getTime()));
  if (change?.changed) {
    const data = { approvalId: id, ...(by && { cancelledBy: actorRef(by) }) };
    audit.emit("capability.approval_cancelled", subjectOf(change.approval), data);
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
  return (await useStore("approval", bound, () => approvals.coordinator.get(id, now().getTime()))) ?? undefined;
}
