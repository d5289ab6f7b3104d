// Who may decide a request, and casting their vote.
import { type Actor, type ActorRef, actorRef, readActor, sameActor } from "../actor.js";
import * as is from "../config/rules.js";
import { failure } from "../errors.js";
import type { Kernel } from "../runtime/kernel.js";
import { bounded, useStore } from "../runtime/waiting.js";
import { statusError, updateApproval, wakeWaiters } from "./changes.js";
import type { StoredApproval, StoredDecision } from "./coordinator.js";
import { HOLD_MS, holdUntil } from "./hold.js";
import { isInModelCall, modelActors } from "./model-calls.js";
import type { ApprovalDecision } from "./record.js";
import { storeActor, subjectOf, toRecord } from "./stored.js";
import { tell } from "./tell.js";
import { approvalTransitions, progressed } from "./transitions.js";

export const MAX_COMMENT_LENGTH = 10_000;
export const MAX_ANSWER_ID_LENGTH = 200;

export const answerRules = {
  status: is.oneOf(["approved", "rejected"]),
  comment: is.stringUpTo(MAX_COMMENT_LENGTH),
};
const decisionRule = is.shape({ ...answerRules, approver: is.anything }, ["status"]);

/** Where a vote comes from. After `confirm` and `inline`, the same call goes on to run what was approved. */
export type VoteSource = "desk" | "confirm" | "inline";

const forbidden = (publicMessage: string) => failure("FORBIDDEN", "approval", { publicMessage });
const fromModel = () => forbidden("A request cannot be decided from a model's call.");
export const otherTenant = () => forbidden("This request belongs to another tenant.");

/** Someone who has a tenant reaches only that tenant's requests. */
export const reaches = ({ tenant }: ActorRef, { actor }: StoredApproval): boolean =>
  tenant === undefined || tenant === actor.tenant;

const confirms = (approver: Actor, { needsConfirmation, actor }: StoredApproval): boolean =>
  needsConfirmation === true && sameActor(approver, actor);

async function refusalOf(kernel: Kernel, approval: StoredApproval, approver: Actor, viaModel: boolean) {
  const { rejectSelfApproval, authorize } = kernel.approvals;
  // By id alone: the same person is no less the requester in another tenant.
  const isOwn = approver.id === approval.actor.id;
  if (isOwn && (rejectSelfApproval || approval.needsConfirmation)) return failure("APPROVAL_SELF_APPROVAL", "approval");
  if (approver.kind === "anonymous") return forbidden("An anonymous actor cannot decide a request.");
  if (viaModel) return fromModel();
  if (!reaches(approver, approval)) return otherTenant();
  if (approval.minApprovers === 0) return forbidden("Only the person that this call is for can confirm it.");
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

function storeVote(kernel: Kernel, id: string, decision: StoredDecision, source: VoteSource) {
  const { approvals, defaults } = kernel;
  const heldUntil = decision.decidedAt + HOLD_MS;
  // Nothing follows a rejection, so a chat that missed it would wait for ever.
  const owesNews = decision.status === "rejected" && approvals.onDecision !== undefined && source !== "inline";
  if (source === "desk" && !owesNews)
    return useStore("approval", defaults, () => approvals.coordinator.decide(id, decision));
  return updateApproval(kernel, id, (stored) => {
    const change = approvalTransitions.decide(stored, decision);
    if (!change.changed) return change;
    if (owesNews) return progressed(change.approval, { heldUntil, isTold: false });
    // Held in the same write, so that `approvals.run` cannot take it from the call that is about to use it.
    return change.approval.status === "approved" ? holdUntil(change.approval, heldUntil) : change;
  });
}

/** Whether a vote from `approver` would be taken. Nothing is recorded. */
export async function mayVote(kernel: Kernel, approval: StoredApproval, voter: Actor): Promise<boolean> {
  const approver = readActor(voter);
  if (!approver || approval.status !== "pending" || modelActors.has(voter)) return false;
  return confirms(approver, approval) ? !isInModelCall() : !(await refusalOf(kernel, approval, approver, false));
}

/** Checks and casts one vote. Voting to approve twice changes nothing; any other vote that does not count throws. */
export async function vote(
  kernel: Kernel,
  pending: StoredApproval,
  decision: ApprovalDecision,
  source: VoteSource,
  answerId?: string,
) {
  const problems = decisionRule(decision, "decision");
  if (problems.length > 0) throw failure("INPUT_INVALID", "approval", { publicMessage: problems.join("; ") });
  const { status, comment } = decision;
  const approver = readActor(decision.approver);
  if (!approver) throw failure("UNAUTHENTICATED", "approval", { publicMessage: "The approver is not a valid actor." });

  const isConfirmation = confirms(approver, pending);
  const party = isConfirmation ? ({ by: "requester" } as const) : undefined;
  const subject = subjectOf(pending);
  const cast = { approvalId: pending.id, approver: actorRef(approver), ...party };
  const viaModel = modelActors.has(decision.approver) || (isConfirmation && source !== "inline" && isInModelCall());
  const refusal = isConfirmation ? viaModel && fromModel() : await refusalOf(kernel, pending, approver, viaModel);
  if (refusal) {
    await kernel.audit.record("capability.decision_refused", subject, { ...cast, code: refusal.code });
    throw refusal;
  }

  const decidedAt = kernel.now().getTime();
  const stored = {
    status,
    approver: storeActor(approver),
    decidedAt,
    ...(comment && { comment }),
    ...(answerId && { answerId }),
    ...party,
  };
  const change = await storeVote(kernel, pending.id, stored, source);
  if (!change || (!change.changed && change.approval.status !== "pending")) throw statusError(change?.approval);
  const { approval } = change;
  if (!change.changed) return approval;

  const { minApprovers } = approval;
  const approvals = approval.decisions.filter(({ by }) => by === undefined).length;
  if (status === "rejected") await kernel.audit.record("capability.rejected", subject, cast);
  else await kernel.audit.record("capability.approved", subject, { approvals, minApprovers, ...cast });
  wakeWaiters(kernel, pending.id);
  kernel.agenda.notice(approval);
  const { onDecision } = kernel.approvals;
  if (onDecision && source !== "inline" && approval.status !== "pending") {
    kernel.callbacks.start("approvals.onDecision failed", () =>
      status === "rejected" ? tell(kernel, approval) : onDecision(toRecord(kernel, approval)),
    );
  }
  return approval;
}
