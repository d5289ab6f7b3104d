import { durationText, gatesOf, policyText, sharedLimitText } from "../gates.js";
import type { CapabilityEntry, DriftSnapshot, RuntimeEntry } from "../snapshot.js";
import { counted } from "./terminal.js";

const row = (label: string, text: string) => `  ${label.padEnd(11)}${text}`;
const section = (title: string, ids: readonly string[]) =>
  ids.length > 0 ? [title, ...ids.map((id) => `  ${id}`), ""] : [];

function runtimeLines(runtime: RuntimeEntry | undefined): string[] {
  if (!runtime) return ["This is a registry. Export the runtime to see its policies and settings too.", ""];
  const { policies, approvals, audit, defaults } = runtime;
  const terms = [
    `expire in ${durationText(defaults.approvalExpiresInMs)}`,
    `self-approval ${approvals.rejectSelfApproval ? "refused" : "ALLOWED"}`,
    approvals.hasAuthorize ? "approvers checked by authorize" : "any approver",
    approvals.hasHandler && "decided inline by a handler",
    approvals.runs && "run once approved",
  ];
  return [
    "Runtime, for every capability",
    ...policies.map((policy) => row("policy", policyText(policy))),
    row("approvals", terms.filter(Boolean).join(", ")),
    ...(defaults.limits ?? []).map((limit) => row("limit", sharedLimitText(limit))),
    row("audit", audit.sinks === 0 ? "none" : counted(audit.sinks, "sink") + (audit.strict ? ", strict" : "")),
    "",
  ];
}

function capabilityLines(entry: CapabilityEntry): string[] {
  const gates = gatesOf(entry).map(({ kind, text }) => row(kind, text));
  return [
    `${entry.id}  (${entry.sideEffect}, ${entry.risk} risk)`,
    row("surfaces", entry.surfaces.join(", ")),
    ...(gates.length > 0 ? gates : [row("gates", "none of its own")]),
    "",
  ];
}

export function inspectReport({ runtime, capabilities, excluded }: DriftSnapshot): string[] {
  const reachable = capabilities.filter(({ surfaces }) => surfaces.length > 0);
  const unexposed = capabilities.filter(({ surfaces }) => surfaces.length === 0).map(({ id }) => id);
  return [
    ...runtimeLines(runtime),
    ...reachable.flatMap(capabilityLines),
    ...section("Left out: on no surface", unexposed),
    ...section("Left out: no meta.agent", excluded),
    `${counted(reachable.length, "capability", "capabilities")} within reach, ${unexposed.length + excluded.length} left out.`,
  ];
}
