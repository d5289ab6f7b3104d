import { NOBODY, notAnActor, readActor } from "../actor.js";
import { SURFACES } from "../capabilities/traits.js";
import { type CapabilityError, failure } from "../errors.js";
import { asCapabilityError, Call, type CallRequest } from "./call.js";
import { checkOptions, type InvokeOptions, invokeOptionsRule } from "./call-options.js";
import { RawInput, takeInput } from "./input.js";
import type { Kernel } from "./kernel.js";
import { admit, govern } from "./pipeline.js";
import type { CapabilityResult } from "./results.js";

export interface BegunCall {
  call: Call;
  raw: RawInput | CapabilityError;
  /** Set if the options or the actor are bad. It is thrown once the request is on record. */
  refusal: CapabilityError | undefined;
}

/** Takes a new call's arguments out of the caller's reach, without waiting and without throwing. */
export function begin(kernel: Kernel, id: unknown, input: unknown, options: InvokeOptions, dryRun = false): BegunCall {
  const capabilityId = typeof id === "string" ? id : undefined;
  const raw = takeInput(input, kernel.defaults);
  let request: CallRequest = { capabilityId, surface: "direct", actor: NOBODY, dryRun };
  let refusal: CapabilityError | undefined;
  try {
    const actor = readActor(options?.actor);
    if (actor) request.actor = actor;
    if (SURFACES.includes(options?.surface as never)) request.surface = options.surface ?? "direct";
    checkOptions(options ?? {}, invokeOptionsRule);
    const { context, signal, correlationId, toolCallId, label, timeoutMs, idempotencyKey } = options ?? {};
    const inputHash = kernel.audit.enabled && raw instanceof RawInput ? kernel.audit.hashInput(raw.value) : undefined;
    const { surface } = request;
    request = {
      capabilityId,
      surface,
      actor: request.actor,
      dryRun,
      context,
      signal,
      correlationId,
      toolCallId,
      label,
      timeoutMs,
      idempotencyKey,
      inputHash,
    };
    if (!actor) refusal = notAnActor();
  } catch (error) {
    refusal = asCapabilityError(error);
  }
  return { call: new Call(kernel, request), raw, refusal };
}

export function carryOut({ call, raw, refusal }: BegunCall): Promise<CapabilityResult> {
  call.emit("capability.requested", {});
  const steps = () => (refusal ? Promise.reject(refusal) : govern(call, () => admit(call, raw)));
  const backlog = call.kernel.audit.backlog();
  return call.settle(backlog === undefined ? steps : () => backlog.then(steps));
}

export async function recordMissingScope({ call }: BegunCall): Promise<void> {
  call.emit("capability.requested", {});
  await call.settle(() => Promise.reject(call.deny("missing-scope", failure("FORBIDDEN", "request"))));
}
