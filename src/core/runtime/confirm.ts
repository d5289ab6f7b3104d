// `runtime.confirm`: takes the requester's answer, and carries the call as far as it can then go.
import { notAnActor } from "../actor.js";
import { approvalNotFound, mustRead, statusError, updateApproval, withdraw } from "../approvals/changes.js";
import type { StoredApproval } from "../approvals/coordinator.js";
import { holdUntil } from "../approvals/hold.js";
import type { ApprovalDecision } from "../approvals/record.js";
import { toRecord } from "../approvals/stored.js";
import { unchanged } from "../approvals/transitions.js";
import { answerRules, MAX_ANSWER_ID_LENGTH, vote } from "../approvals/vote.js";
import * as is from "../config/rules.js";
import { decodeValue } from "../values/codec.js";
import { sameValue } from "../values/same.js";
import { asCapabilityError } from "./call.js";
import { type ConfirmOptions, checkOptions, resumeRules } from "./call-options.js";
import type { Kernel } from "./kernel.js";
import type { CapabilityResult } from "./results.js";
import { findOwn, refuseStray, resume } from "./resume.js";

const optionsRule = is.shape(
  { ...resumeRules, ...answerRules, expectedInput: is.anything, answerId: is.stringUpTo(MAX_ANSWER_ID_LENGTH) },
  ["status"],
);

async function answer(
  kernel: Kernel,
  approval: StoredApproval,
  decision: ApprovalDecision,
  answerId?: string,
): Promise<StoredApproval> {
  const { id } = approval;
  let latest = approval;
  if (approval.needsConfirmation && approval.status === "pending") {
    latest = await vote(kernel, approval, decision, "confirm", answerId).catch((error) => {
      // Another answer, or the expiry, came first.
      if (asCapabilityError(error).details?.status === undefined) throw error;
      return mustRead(kernel, id);
    });
  }
  // A "no" that comes too late to be a vote must still keep the call from running.
  if (decision.status === "approved" || latest.status === "rejected") return latest;
  return (await withdraw(kernel, id, decision.approver))?.approval ?? latest;
}

/** The person who said yes has been told that the call failed, so it must not run later unless they try again. */
async function keepFromRunner(kernel: Kernel, id: string): Promise<void> {
  await updateApproval(kernel, id, (stored) =>
    stored.status === "approved" ? holdUntil(stored, stored.expiresAt) : unchanged(stored),
  ).catch((cause) => kernel.background.report(`The request ${id} failed to start, and may still be run`, cause));
}

export async function confirm(kernel: Kernel, id: string, given: ConfirmOptions): Promise<CapabilityResult> {
  const { status, comment, expectedInput, answerId, ...options } = given ?? {};
  let approval: StoredApproval;
  try {
    checkOptions(given, optionsRule);
    if (!options.actor) throw notAnActor();
    const own = await findOwn(kernel, id, options);
    if ("expectedInput" in given && !sameValue(decodeValue(own.approval.rawInput), expectedInput))
      throw approvalNotFound();
    approval = await answer(kernel, own.approval, { status, comment, approver: options.actor }, answerId);
  } catch (error) {
    return refuseStray(kernel, id, options, error);
  }
  const { executionId } = approval;
  if (approval.status === "approved" || approval.status === "consumed") {
    const result = await resume(kernel, id, { ...options, orOutcome: true });
    if ("error" in result && approval.decisions.at(-1)?.by === "requester") await keepFromRunner(kernel, id);
    return result;
  }
  if (approval.status !== "pending") return { status: "failed", executionId, error: statusError(approval) };
  return { status: "approval-required", executionId, approval: toRecord(kernel, approval) };
}
