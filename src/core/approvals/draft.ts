// Writes down a call as a request for approval.
import { randomUUID } from "node:crypto";
import { failure } from "../errors.js";
import type { Call } from "../runtime/call.js";
import { type CheckedInput, RawInput } from "../runtime/input.js";
import type { Governed } from "../runtime/kernel.js";
import { encodeValue } from "../values/codec.js";
import { copyValue } from "../values/copy.js";
import { fingerprint } from "../values/fingerprint.js";
import { toPlain, toPlainWithClasses } from "../values/plain.js";
import { sameValue } from "../values/same.js";
import { newAnnouncement } from "./announcer.js";
import type { StoredApproval } from "./coordinator.js";
import type { ApprovalDemand } from "./demand.js";
import { reparse } from "./restore.js";
import { sealOf, storeActor } from "./stored.js";

export interface ApprovalNeed {
  call: Call;
  capability: Governed;
  input: CheckedInput;
  demand: ApprovalDemand;
  /** The approval that the call holds, which proved too weak. */
  held: StoredApproval | undefined;
}

export interface EncodedCall extends Pick<StoredApproval, "actor" | "input" | "rawInput" | "shownInput"> {
  /** What `rawInput` holds. Instances that keep their data private would all have one fingerprint. */
  raw: unknown;
}

function unserializable(cause: unknown) {
  const message =
    "An approval can hold plain data, Date, BigInt, Map, Set, URL, RegExp and bytes, " +
    "and instances that the schema makes from those, the same each time, and that have something to show. " +
    "A schema that takes an instance must also make it from its toJSON(), toString() or fields.";
  return failure("APPROVAL_UNSERIALIZABLE_INPUT", "approval", { message, cause });
}

function encode(value: unknown): string {
  try {
    return encodeValue(value);
  } catch (cause) {
    throw unserializable(cause);
  }
}

/** Instances are stored as what they show of themselves. Resuming makes them again from the raw input. */
async function encodeInstances({ call, capability, input }: ApprovalNeed) {
  const { maxInputValues } = call.kernel.defaults;
  let plain: unknown;
  let again: CheckedInput;
  try {
    plain = toPlain(input.value, maxInputValues);
    // Nobody should be asked to approve what could not be made again.
    again = await reparse(call, capability, new RawInput(toPlain(input.raw.value, maxInputValues)), plain, true);
    if (!sameValue(toPlainWithClasses(input.value, maxInputValues), toPlainWithClasses(again.value, maxInputValues)))
      throw new TypeError("The schema does not make this instance from what it shows of itself.");
  } catch (cause) {
    throw unserializable(cause);
  }
  const { value: raw } = again.raw;
  const encoded = { raw, rawInput: encode(raw), input: encode(plain) };
  const redact = capability.meta.redact?.approvalInput;
  const shown = redact ? toPlain(redact(copyValue(again.value)), maxInputValues) : plain;
  return { ...encoded, shownInput: encode(shown) };
}

export function encodeCall(need: ApprovalNeed): EncodedCall | Promise<EncodedCall> {
  const { call, input } = need;
  const { value: raw } = input.raw;
  let actor: EncodedCall["actor"];
  try {
    actor = storeActor(call.request.actor);
  } catch (cause) {
    const message = "An approval stores its actor, so actor.attributes must hold no function or class instance.";
    throw failure("APPROVAL_UNSERIALIZABLE_INPUT", "approval", { message, cause });
  }
  try {
    return { actor, raw, rawInput: encodeValue(raw), input: encodeValue(input.value) };
  } catch {
    return encodeInstances(need).then((encoded) => ({ actor, ...encoded }));
  }
}

/** Calls share a request only if all of this matches. Each tool call is confirmed on its own. */
function requestKeyOf({ call, capability }: ApprovalNeed, raw: unknown, demand: ApprovalDemand): string {
  const { surface, actor, correlationId, idempotencyKey, toolCallId } = call.request;
  const { id, kind, tenant, displayName, attributes } = actor;
  const optional = [tenant, displayName, attributes, correlationId, demand.needsConfirmation && toolCallId];
  // Left out when all are absent, so that a request from version 1 of a store is still found.
  const more = optional.some((field) => field !== undefined) ? optional : [];
  return fingerprint([capability.id, kind, id, surface, idempotencyKey, raw, ...more]);
}

export function draft(need: ApprovalNeed, encoded: EncodedCall, demand: ApprovalDemand): StoredApproval {
  const { call, capability, held } = need;
  const { id: capabilityId, meta } = capability;
  const { surface, correlationId, toolCallId, idempotencyKey, inputHash } = call.request;
  const { audit, defaults, now } = call.kernel;
  const requestedAt = now().getTime();
  const approval = {
    id: randomUUID(),
    capabilityId,
    surface,
    actor: encoded.actor,
    input: encoded.input,
    rawInput: encoded.rawInput,
    shownInput: encoded.shownInput,
    inputHash: inputHash ?? audit.hashInput(need.input.raw.value),
    idempotencyKey: idempotencyKey ?? call.executionId,
    requestKey: held?.requestKey ?? requestKeyOf(need, encoded.raw, demand),
    reasons: demand.reasons,
    types: demand.types,
    needsConfirmation: demand.needsConfirmation,
    minApprovers: demand.minApprovers,
    risk: meta.risk,
    sideEffect: meta.sideEffect,
    executionId: call.executionId,
    correlationId,
    toolCallId,
    requestedAt,
    expiresAt:
      requestedAt + Math.ceil(demand.expiresInMs ?? meta.approval?.expiresInMs ?? defaults.approvalExpiresInMs),
    status: "pending" as const,
    decisions: [],
    // Present from the start, since copying an object is far slower when that adds a field.
    endedAt: undefined,
    progress: undefined,
    seal: "",
  };
  approval.seal = sealOf(approval);
  // Stored with the request, so that no crash comes between them. An inline handler is asked first.
  const announcement = call.kernel.approvals.handler ? undefined : newAnnouncement(call.kernel, demand.minApprovers);
  return announcement ? { ...approval, progress: { announcement } } : approval;
}
