// Converts between the approvals that a coordinator keeps and the records that leave the runtime.
import { type Actor, actorRef } from "../actor.js";
import type { AuditSubject } from "../audit/events.js";
import type { Kernel } from "../runtime/kernel.js";
import { decodeValue, encodeValue } from "../values/codec.js";
import { fingerprint } from "../values/fingerprint.js";
import type { StoredActor, StoredApproval } from "./coordinator.js";
import { loadOutcome } from "./outcome.js";
import type { ApprovalRecord } from "./record.js";
import { approvalTransitions } from "./transitions.js";

export const storeActor = (actor: Actor): StoredActor =>
  actor.attributes ? { ...actor, attributes: encodeValue(actor.attributes) } : (actor as StoredActor);

export const loadActor = (actor: StoredActor): Actor =>
  actor.attributes
    ? { ...actor, attributes: decodeValue(actor.attributes) as Actor["attributes"] }
    : { ...(actor as Actor) };

export function sealOf(approval: StoredApproval): string {
  const { id, capabilityId, surface, actor, inputHash, idempotencyKey, types, minApprovers, expiresAt } = approval;
  const asked = [id, capabilityId, surface, actor.id, actor.kind, actor.attributes, approval.input, approval.rawInput];
  // Left out when all are absent, as they are from a request that version 1 of a store holds.
  const optional = [actor.tenant, approval.needsConfirmation, approval.shownInput];
  const more = optional.some((field) => field !== undefined) ? optional : [];
  return fingerprint([asked, inputHash, idempotencyKey, types, minApprovers, expiresAt, ...more]);
}

/** Whose call the events of an approval are about. */
export function subjectOf(approval: StoredApproval): AuditSubject {
  const { surface, actor, executionId, capabilityId, correlationId, inputHash } = approval;
  return { surface, actor: actorRef(actor), executionId, capabilityId, correlationId, inputHash };
}

/** The input that an approver may see. Throws if it cannot be told what that is. */
export function redactedInput({ capabilities }: Kernel, { capabilityId, input, shownInput }: StoredApproval): unknown {
  const redact = capabilities.get(capabilityId)?.meta.redact;
  // Without the capability its redaction is unknown, so nothing is shown.
  if (!capabilities.has(capabilityId)) return undefined;
  if (shownInput !== undefined) return decodeValue(shownInput);
  return redact?.approvalInput ? redact.approvalInput(decodeValue(input)) : decodeValue(input);
}

function inputOrNothing(kernel: Kernel, approval: StoredApproval): unknown {
  try {
    return redactedInput(kernel, approval);
  } catch (error) {
    kernel.background.report(`The input of an approval for ${approval.capabilityId} could not be redacted`, error);
    return undefined;
  }
}

export function toRecord(kernel: Kernel, approval: StoredApproval, input = inputOrNothing(kernel, approval)) {
  const record: ApprovalRecord = {
    id: approval.id,
    capabilityId: approval.capabilityId,
    surface: approval.surface,
    actor: loadActor(approval.actor),
    input,
    inputHash: approval.inputHash,
    reasons: [...approval.reasons],
    types: [...approval.types],
    risk: approval.risk,
    sideEffect: approval.sideEffect,
    executionId: approval.executionId,
    correlationId: approval.correlationId,
    toolCallId: approval.toolCallId,
    requestedAt: new Date(approval.requestedAt),
    expiresAt: new Date(approval.expiresAt),
    endedAt: approval.endedAt === undefined ? undefined : new Date(approval.endedAt),
    needsConfirmation: approval.needsConfirmation === true,
    minApprovers: approval.minApprovers,
    status: approval.status,
    waitingFor: approvalTransitions.waitingFor(approval),
    decisions: approval.decisions.map((decision) => ({
      ...decision,
      approver: loadActor(decision.approver),
      decidedAt: new Date(decision.decidedAt),
    })),
    outcome: loadOutcome(approval.progress),
  };
  return record;
}
