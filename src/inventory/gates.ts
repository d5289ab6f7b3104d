// A capability's gates in words, for the command and the console alike.
import type { CapabilityEntry, LimitEntry, PolicyEntry, RuntimeEntry } from "./snapshot.js";

export interface Gate {
  kind: "approval" | "policy" | "limit" | "redaction";
  text: string;
}

const UNITS = Object.entries({ d: 86_400_000, h: 3_600_000, min: 60_000, s: 1000 });

export function durationText(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms % size === 0) ?? ["ms", 1];
  return `${ms / size} ${unit}`;
}

const SHARERS = new Map(Object.entries({ all: "everyone together", actor: "each actor", tenant: "each tenant" }));

export function limitText({ per, max, windowMs, cost }: LimitEntry): string {
  const amount = cost ? `a cost of ${max}` : `${max} ${max === 1 ? "call" : "calls"}`;
  return `${amount} per ${durationText(windowMs)} for ${SHARERS.get(per) ?? "each key"}`;
}

export const sharedLimitText = (limit: LimitEntry): string => `${limitText(limit)}, across all capabilities`;

export const policyText = ({ name, phases, shadow }: PolicyEntry): string =>
  `${name} (${phases.join(", ")}${shadow ? "; shadow, not enforced" : ""})`;

function approvalText({ by, type, minApprovers, expiresInMs }: CapabilityEntry["approval"]): string {
  const terms = [
    by && "confirmed by the requester",
    by && minApprovers === 1 && "1 approver",
    type && `type ${type}`,
    minApprovers > 1 && `${minApprovers} approvers`,
    expiresInMs && `expires in ${durationText(expiresInMs)}`,
  ];
  return ["always", ...terms].filter(Boolean).join(", ");
}

/** In the order that a call meets them. With `runtime`, its policies and limits are listed too. */
export function gatesOf({ policies, approval, limits, redact }: CapabilityEntry, runtime?: RuntimeEntry): Gate[] {
  const gates = (kind: Gate["kind"], texts: (string | false | undefined)[]) =>
    texts.flatMap((text) => (text ? [{ kind, text }] : []));
  return [
    ...gates("policy", [...(runtime?.policies ?? []), ...policies].map(policyText)),
    ...gates("approval", [approval.required && approvalText(approval)]),
    ...gates("limit", [...(runtime?.defaults.limits ?? []).map(sharedLimitText), ...limits.map(limitText)]),
    ...gates("redaction", [redact.approvalInput && "input shown to approvers", redact.output && "output"]),
  ];
}
