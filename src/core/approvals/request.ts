// The pipeline's side of an approval: opening the request, and asking the inline handler.
import { CapabilityError, failure } from "../errors.js";
import { asCapabilityError, type Call } from "../runtime/call.js";
import { bounded, cancelled, useStore } from "../runtime/waiting.js";
import { fingerprint } from "../values/fingerprint.js";
import { sameValue } from "../values/same.js";
import { withAnnouncement } from "./announcer.js";
import { abandon, statusError, withdraw } from "./changes.js";
import type { StoredApproval } from "./coordinator.js";
import { covers, mergeDemands } from "./demand.js";
import { type ApprovalNeed, draft, encodeCall } from "./draft.js";
import type { ApprovalRecord } from "./record.js";
import { loadActor, redactedInput, toRecord } from "./stored.js";
import { vote } from "./vote.js";

/** Policies that demand something new each time they are asked must not hold a call for ever. */
export const MAX_ESCALATIONS = 3;

export type ApprovalAnswer = { granted: StoredApproval } | { waiting: ApprovalRecord };

const isSameCaller = (a: StoredApproval, b: StoredApproval) =>
  a.correlationId === b.correlationId && sameValue(loadActor(a.actor), loadActor(b.actor));

/** Finds or creates the one open request for this call. One that asks too little is replaced. */
async function open(need: ApprovalNeed) {
  const { call } = need;
  const { kernel } = call;
  const encoded = await encodeCall(need);
  let { demand } = need;
  let otherKey: string | undefined;
  for (let round = 0; round <= MAX_ESCALATIONS; round++) {
    const drafted = draft(need, encoded, demand);
    const wanted = otherKey === undefined ? drafted : { ...drafted, requestKey: otherKey };
    // Before anything is stored: nobody should be asked to approve what cannot be shown.
    const shownInput = redactedInput(kernel, wanted);
    const maxPending = kernel.defaults.maxPendingApprovals;
    const result = await useStore("approval", call, () => kernel.approvals.coordinator.create(wanted, { maxPending }));
    if (result.outcome === "too-many") {
      const publicMessage = `There are already ${maxPending} requests waiting for approval.`;
      const details = { retryAfterMs: result.nextExpiryAt - wanted.requestedAt };
      throw call.deny("rate-limited", failure("RATE_LIMITED", "approval", { publicMessage, retryable: true, details }));
    }
    const { approval } = result;
    if (result.outcome === "created") return { approval, isNew: true, record: toRecord(kernel, approval, shownInput) };
    // A stored key may say less of its caller: one from version 1 of a store, or one that a resume handed on.
    if (approval.id !== need.held?.id && !isSameCaller(approval, wanted)) {
      otherKey = fingerprint([wanted.requestKey, call.request.actor, wanted.correlationId]);
      continue;
    }
    if (covers(approval, demand)) return { approval, isNew: false, record: toRecord(kernel, approval) };
    await withdraw(kernel, approval.id);
    demand = mergeDemands(approval, demand);
  }
  throw failure("STORE_UNAVAILABLE", "approval", { message: "The request keeps being replaced.", retryable: true });
}

/** Waits for the inline handler's vote, if it casts one. A call that gives up takes its request with it. */
async function askInline(call: Call, approval: StoredApproval, record: ApprovalRecord) {
  const { kernel, signal } = call;
  const tooLate = new AbortController();
  try {
    return await bounded(kernel.approvals.handler?.(record, { signal: tooLate.signal }), {
      ms: approval.expiresAt - kernel.now().getTime(),
      signal,
      onTimeout: () => statusError({ ...approval, status: "expired" }),
      onAbort: () => cancelled("approval", signal),
    });
  } catch (cause) {
    tooLate.abort(cause);
    const isOurs = cause instanceof CapabilityError && cause.stage === "approval";
    if (!isOurs || cause.code !== "APPROVAL_EXPIRED") await abandon(kernel, approval.id);
    throw isOurs ? cause : failure("INTERNAL_ERROR", "approval", { message: "approvals.handler failed.", cause });
  }
}

async function announce({ kernel }: Call, approval: StoredApproval): Promise<void> {
  const { onRequest, notify } = kernel.approvals;
  kernel.agenda.notice(notify ? await withAnnouncement(kernel, approval) : approval);
  if (onRequest) kernel.callbacks.start("approvals.onRequest failed", () => onRequest(toRecord(kernel, approval)));
}

async function seek(need: ApprovalNeed, mayAskInline: boolean): Promise<ApprovalAnswer> {
  const { call } = need;
  const { kernel } = call;
  const { approval, isNew, record } = await open(need);
  const { id: approvalId, types, minApprovers } = approval;
  const policyDecisions = [...call.policyDecisions];
  call.span?.setAttributes({ "orpc_agent.approval_id": approvalId });
  call.emit("capability.approval_requested", {
    approvalId,
    types: [...types],
    minApprovers,
    ...(approval.needsConfirmation && { needsConfirmation: true }),
    repeated: !isNew,
    policyDecisions,
  });
  if (!isNew) {
    kernel.agenda.notice(await withAnnouncement(kernel, approval));
    return { waiting: record };
  }
  if (!mayAskInline || !kernel.approvals.handler) {
    await announce(call, approval);
    return { waiting: record };
  }

  const decision = await askInline(call, approval, record);
  const voted =
    decision === undefined
      ? approval
      : await vote(kernel, approval, decision, "inline").catch(async (error: CapabilityError) => {
          // A refused vote leaves the request pending, for someone else to decide.
          if (error.details?.status === undefined) await announce(call, approval);
          throw error;
        });
  if (voted.status === "approved") return { granted: voted };
  if (voted.status !== "pending") throw statusError(voted);
  await announce(call, voted);
  return { waiting: toRecord(kernel, voted) };
}

/** Asks for an approval. It is granted here only by the inline handler; otherwise the call must be resumed. */
export async function seekApproval(need: ApprovalNeed, mayAskInline: boolean): Promise<ApprovalAnswer> {
  const span = need.call.span?.child("agent.approval_request");
  if (!span) return seek(need, mayAskInline);
  try {
    const outcome = await span.run(() => seek(need, mayAskInline));
    const { id, status } = "granted" in outcome ? outcome.granted : outcome.waiting;
    span.setAttributes({ "orpc_agent.approval_id": id });
    span.end(status);
    return outcome;
  } catch (error) {
    span.end("failed", asCapabilityError(error).code);
    throw error;
  }
}
