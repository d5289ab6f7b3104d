// The pipeline's side of an approval: opening the request, and asking the inline handler.
import { randomUUID } from "node:crypto";
import { CapabilityError, failure } from "../errors.js";
import { asCapabilityError, type Call } from "../runtime/call.js";
import type { CheckedInput } from "../runtime/input.js";
import type { Governed } from "../runtime/kernel.js";
import { bounded, cancelled, useStore } from "../runtime/waiting.js";
import { encodeValue } from "../values/codec.js";
import { fingerprint } from "../values/fingerprint.js";
import { abandon, statusError, vote, withdraw } from "./changes.js";
import type { StoredApproval } from "./coordinator.js";
import { type ApprovalDemand, covers, mergeDemands } from "./demand.js";
import type { ApprovalRecord } from "./record.js";
import { redactedInput, sealOf, storeActor, toRecord } from "./stored.js";

/** Policies that demand something new each time they are asked must not hold a call for ever. */
export const MAX_ESCALATIONS = 3;

export interface ApprovalNeed {
  call: Call;
  capability: Governed;
  input: CheckedInput;
  demand: ApprovalDemand;
  /** The approval that the call holds, which proved too weak. */
  held: StoredApproval | undefined;
}

export type ApprovalOutcome = { granted: StoredApproval } | { waiting: ApprovalRecord };

function encodeRequest({ call, input }: ApprovalNeed) {
  try {
    return {
      actor: storeActor(call.request.actor),
      input: encodeValue(input.value),
      rawInput: encodeValue(input.raw.value),
    };
  } catch (cause) {
    const message = "An approval can only hold plain data, Date, BigInt, Map, Set, URL, RegExp and bytes.";
    throw failure("APPROVAL_UNSERIALIZABLE_INPUT", "approval", { message, cause });
  }
}

function draft(need: ApprovalNeed, demand: ApprovalDemand): StoredApproval {
  const { call, capability, held } = need;
  const { id: capabilityId, meta } = capability;
  const { surface, actor, correlationId, idempotencyKey, inputHash } = call.request;
  const { audit, defaults, now } = call.kernel;
  const raw = need.input.raw.value;
  const encoded = encodeRequest(need);
  const requestedAt = now().getTime();
  const approval = {
    id: randomUUID(),
    capabilityId,
    surface,
    actor: encoded.actor,
    input: encoded.input,
    rawInput: encoded.rawInput,
    inputHash: inputHash ?? audit.hashInput(raw),
    idempotencyKey: idempotencyKey ?? call.executionId,
    requestKey: held?.requestKey ?? fingerprint([capabilityId, actor.kind, actor.id, surface, idempotencyKey, raw]),
    reasons: demand.reasons,
    types: demand.types,
    minApprovers: demand.minApprovers,
    risk: meta.risk,
    sideEffect: meta.sideEffect,
    executionId: call.executionId,
    correlationId,
    requestedAt,
    expiresAt:
      requestedAt + Math.ceil(demand.expiresInMs ?? meta.approval?.expiresInMs ?? defaults.approvalExpiresInMs),
    status: "pending" as const,
    decisions: [],
    seal: "",
  };
  approval.seal = sealOf(approval);
  return approval;
}

/** Finds or creates the one open request for this call. One that asks too little is replaced. */
async function open(need: ApprovalNeed) {
  const { call } = need;
  const { kernel } = call;
  let { demand } = need;
  for (let round = 0; round <= MAX_ESCALATIONS; round++) {
    const wanted = draft(need, demand);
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

function announce({ kernel }: Call, approval: StoredApproval): void {
  const { onRequest } = kernel.approvals;
  if (onRequest) kernel.background.notify("approvals.onRequest failed", () => onRequest(toRecord(kernel, approval)));
}

async function seek(need: ApprovalNeed, mayAskInline: boolean): Promise<ApprovalOutcome> {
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
    repeated: !isNew,
    policyDecisions,
  });
  if (!isNew) return { waiting: record };
  if (!mayAskInline || !kernel.approvals.handler) {
    announce(call, approval);
    return { waiting: record };
  }

  const decision = await askInline(call, approval, record);
  const voted =
    decision === undefined
      ? approval
      : await vote(kernel, approval, decision).catch((error: CapabilityError) => {
          // A refused vote leaves the request pending, for someone else to decide.
          if (error.details?.status === undefined) announce(call, approval);
          throw error;
        });
  if (voted.status === "approved") return { granted: voted };
  if (voted.status !== "pending") throw statusError(voted);
  announce(call, voted);
  return { waiting: toRecord(kernel, voted) };
}

/** Asks for an approval. It is granted here only by the inline handler; otherwise the call must be resumed. */
export async function seekApproval(need: ApprovalNeed, mayAskInline: boolean): Promise<ApprovalOutcome> {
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
