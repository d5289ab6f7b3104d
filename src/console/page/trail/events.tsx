// How each kind of audit event is named and summed up.
import type { TrailEvent } from "../../wire.js";
import { span } from "../clock.js";
import { Badge, counted, type Tone } from "../parts.js";

export const EVENT_KINDS: Record<TrailEvent["type"], { label: string; tone: Tone }> = {
  "capability.completed": { label: "Completed", tone: "good" },
  "capability.approval_requested": { label: "Approval asked", tone: "warn" },
  "capability.denied": { label: "Denied", tone: "severe" },
  "capability.failed": { label: "Failed", tone: "bad" },
  "capability.cancelled": { label: "Cancelled", tone: "plain" },
  "capability.approved": { label: "Approved", tone: "good" },
  "capability.rejected": { label: "Rejected", tone: "bad" },
  "capability.decision_refused": { label: "Decision refused", tone: "severe" },
  "capability.approval_cancelled": { label: "Approval withdrawn", tone: "plain" },
  "capability.approval_expired": { label: "Approval expired", tone: "plain" },
  "capability.requested": { label: "Requested", tone: "plain" },
  "capability.started": { label: "Started", tone: "info" },
  "capability.retried": { label: "Retried", tone: "warn" },
  "capability.settled_late": { label: "Settled late", tone: "warn" },
  "audit.gap": { label: "Events lost", tone: "severe" },
  "capabilities.discovered": { label: "Listed tools", tone: "plain" },
};

/** Another version of the library may write to the same store. */
export const kindOf = (type: TrailEvent["type"]) => EVENT_KINDS[type] ?? { label: type, tone: "plain" };

export const EventBadge = ({ type }: Pick<TrailEvent, "type">) => (
  <Badge tone={kindOf(type).tone}>{kindOf(type).label}</Badge>
);

export function summaryOf({ type, data }: TrailEvent): string {
  switch (type) {
    case "capabilities.discovered":
      return counted(data.count, "tool");
    case "capability.requested":
      return data.approvalId ? "to resume an approved request" : "";
    case "capability.denied":
      return `${data.reason} (${data.code})`;
    case "capability.approval_requested":
      return data.repeated ? "again, while still open" : `needs ${counted(data.minApprovers, "approval")}`;
    case "capability.approved":
      return `by ${data.approver.id} (${data.approvals} of ${data.minApprovers})`;
    case "capability.rejected":
      return `by ${data.approver.id}`;
    case "capability.decision_refused":
      return `${data.approver.id} (${data.code})`;
    case "capability.approval_cancelled":
      return data.cancelledBy ? `by ${data.cancelledBy.id}` : "";
    case "capability.started":
      return `${data.sideEffect}, ${data.risk} risk`;
    case "capability.retried":
      return `attempt ${data.attempt} (${data.code})`;
    case "capability.completed":
      return `in ${span(data.durationMs)}${data.attempts > 1 ? `, after ${data.attempts} attempts` : ""}`;
    case "capability.failed":
    case "capability.cancelled":
      return `${data.code} at ${data.stage}${data.executedBeforeFailure ? "; it may have had effects" : ""}`;
    case "capability.settled_late":
      return `${data.outcome} after ${span(data.durationMs)}`;
    default:
      return "";
  }
}
