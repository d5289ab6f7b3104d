import type { ApprovalRecord } from "../../../core/index.js";
import type { Approval } from "../../contract/schemas/approval.js";
import { shorten } from "../../contract/text.js";
import { callOf, isToolCall, type RecordedCall } from "./tools.js";

const SUMMARY_LENGTH = 300;

function subjectOf(record: ApprovalRecord) {
  const { capabilityId, input } = record;
  if (!isToolCall(capabilityId)) {
    const { cwd = null } = (input ?? {}) as { cwd?: string };
    return { kind: capabilityId, tool: capabilityId, input, cwd, targets: [], gist: undefined };
  }
  const call = callOf(record);
  const { kind, tool, cwd = null, targets = [] } = call;
  return { kind, tool, input: call.input, cwd, targets, gist: gistOf(call) };
}

/** What a call is about, if it is a command, an address or files. */
export function gistOf({ command, url, host, paths, targets = [] }: RecordedCall): string | undefined {
  const files = paths?.map((path, index) => ((targets[index] ?? path) === path ? path : `${path} → ${targets[index]}`));
  return command ?? url ?? host ?? files?.join(" ");
}

export const summaryOf = (text: string): string => shorten(text.replaceAll("\n", "␊"), SUMMARY_LENGTH);

export function viewOfApproval(record: ApprovalRecord): Approval {
  const { gist, ...subject } = subjectOf(record);
  const decision = record.decisions.at(-1);
  return {
    id: record.id,
    status: record.status,
    uuid: record.actor.id,
    path: record.actor.displayName ?? "",
    ...subject,
    summary: summaryOf(gist || (JSON.stringify(subject.input) ?? "")),
    reasons: record.reasons,
    requested_at: record.requestedAt.toISOString(),
    expires_at: record.expiresAt.toISOString(),
    decided_by: decision?.approver.id ?? null,
    comment: decision?.comment ?? null,
  };
}
