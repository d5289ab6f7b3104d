import type { ApprovalRecord } from "../../../core/index.js";
import type { Approval } from "../../contract/schemas/approval.js";
import { shorten } from "../../contract/text.js";
import { callOf, isToolCall } from "./judge.js";

const SUMMARY_LENGTH = 300;

function subjectOf(record: ApprovalRecord) {
  const { capabilityId, input } = record;
  if (!isToolCall(capabilityId)) return { kind: capabilityId, tool: capabilityId, input, gist: undefined };
  const call = callOf(record);
  return {
    kind: call.kind,
    tool: call.tool,
    input: call.input,
    gist: call.command ?? call.url ?? call.paths?.join(" "),
  };
}

export function viewOfApproval(record: ApprovalRecord): Approval {
  const { gist, ...subject } = subjectOf(record);
  const line = (gist || (JSON.stringify(subject.input) ?? "")).replaceAll("\n", "␊");
  const decision = record.decisions.at(-1);
  return {
    id: record.id,
    status: record.status,
    uuid: record.actor.id,
    path: record.actor.displayName ?? "",
    ...subject,
    summary: shorten(line, SUMMARY_LENGTH),
    reasons: record.reasons,
    requested_at: record.requestedAt.toISOString(),
    expires_at: record.expiresAt.toISOString(),
    decided_by: decision?.approver.id ?? null,
    comment: decision?.comment ?? null,
  };
}
