import { z } from "zod";
import { APPROVAL_STATUSES, type ApprovalRecord } from "../../../core/index.js";
import { shorten } from "../../contract/text.js";
import { callOf, isToolCall } from "./judge.js";

const SUMMARY_LENGTH = 300;

export const approval = z.object({
  id: z.string(),
  /** `consumed` is approved and acted on. */
  status: z.enum(APPROVAL_STATUSES),
  /** The agent or loop run that asks. */
  uuid: z.string(),
  path: z.string(),
  /** `shell`, `read`, `edit`, `fetch`, `mcp`, `other`, or a method of the server such as `loop.create`. */
  kind: z.string(),
  tool: z.string(),
  /** One line, which ends in an ellipsis if it was cut. */
  summary: z.string(),
  /** The exact call. A list leaves out a large one. */
  input: z.unknown().optional(),
  reasons: z.array(z.string()),
  requested_at: z.string(),
  expires_at: z.string(),
  decided_by: z.string().nullable(),
  comment: z.string().nullable(),
});

export type Approval = z.output<typeof approval>;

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
