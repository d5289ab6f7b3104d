import type { Actor } from "../actor.js";
import type { ApprovalRecord } from "../approvals/record.js";
import type { CapabilityLimit } from "../capabilities/meta.js";
import { failure } from "../errors.js";
import type { Call } from "../runtime/call.js";
import type { CheckedInput } from "../runtime/input.js";
import { assertUnaltered, policyFailed, policyRequest } from "../runtime/judge.js";
import type { Governed } from "../runtime/kernel.js";
import { useStore } from "../runtime/waiting.js";
import { isThenable } from "../values/kinds.js";
import { type ChargeOutcome, type LimitCharge, withinLimit } from "./store.js";

export type Refund = () => Promise<void>;

function costOf(limit: CapabilityLimit, input: CheckedInput): number {
  const cost: unknown = limit.cost ? limit.cost(input.view) : 1;
  if (typeof cost === "number" && Number.isFinite(cost) && cost >= 0) return cost;
  throw new TypeError("A limit's cost must be a finite number, zero or more");
}

/** As JSON, so that no tenant's name and id can spell another's. */
const actorKey = ({ id, kind, tenant }: Actor) =>
  tenant === undefined ? `${kind}:${id}` : JSON.stringify([tenant, kind, id]);

export const hasLimits = ({ kernel }: Call, { meta }: Governed): boolean =>
  meta.limits !== undefined || kernel.defaults.limits.length > 0;

function chargesFor(call: Call, capability: Governed, input: CheckedInput, approval?: ApprovalRecord): LimitCharge[] {
  const { actor } = call.request;
  const sharerOf = ({ per }: CapabilityLimit): string => {
    if (per === "all") return "all";
    if (per === "actor") return actorKey(actor);
    if (per === "tenant") return `tenant:${actor.tenant ?? ""}`;
    const key: unknown = per(policyRequest(call, capability, "execution", input, approval));
    if (typeof key !== "string") throw new TypeError("A limit's per() must return a string");
    return `key:${key}`;
  };
  const chargesOf = (owner: string, limits: readonly CapabilityLimit[] = []) =>
    limits.map((limit, index) => {
      const { max, windowMs } = limit;
      return { key: `${owner}\n${index}\n${windowMs}\n${sharerOf(limit)}`, cost: costOf(limit, input), max, windowMs };
    });
  try {
    // No capability has the empty id, so the runtime's counters are its own.
    return [...chargesOf("", call.kernel.defaults.limits), ...chargesOf(capability.id, capability.meta.limits)];
  } catch (cause) {
    throw policyFailed(call, "limits", cause);
  }
}

/** Charges all of a call's limits or throws. Gives the function that takes the charges back. */
export async function chargeLimits(
  call: Call,
  capability: Governed,
  input: CheckedInput,
  approval: ApprovalRecord | undefined,
): Promise<Refund | undefined> {
  const { limits, background, defaults, now } = call.kernel;
  const charges = chargesFor(call, capability, input, approval).filter(({ cost }) => cost > 0);
  assertUnaltered(call, "limits", input);
  if (charges.length === 0) return undefined;
  if (!charges.every(({ cost, max }) => withinLimit(cost, max))) {
    const publicMessage = "This call alone is over a limit, so waiting will not help.";
    throw call.deny("rate-limited", failure("RATE_LIMITED", "limits", { publicMessage }));
  }

  const refund = async (outcome: ChargeOutcome) => {
    try {
      if (outcome.granted) await useStore("limits", defaults, () => outcome.refund());
    } catch (error) {
      background.report("A limit could not be refunded", error);
    }
  };
  let charging: ReturnType<typeof limits.charge> | undefined;
  let outcome: ChargeOutcome;
  try {
    outcome = await useStore("limits", call, () => {
      charging = limits.charge(charges, { now: now().getTime(), dryRun: call.request.dryRun === true });
      return charging;
    });
  } catch (error) {
    // The store may still make a charge that the call has stopped waiting for.
    if (isThenable(charging)) charging.then(refund, () => {});
    throw error;
  }
  if (outcome.granted) return () => refund(outcome);
  const details = { retryAfterMs: Math.ceil(outcome.retryAfterMs) };
  throw call.deny("rate-limited", failure("RATE_LIMITED", "limits", { retryable: true, details }));
}
