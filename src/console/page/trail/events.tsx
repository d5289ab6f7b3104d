// How each kind of audit event is named and summed up.
import { causeOfDenial, causeOfFailure, policiesThat, whyUnusable } from "../../shared/causes.js";
import type { TrailEvent } from "../api.js";
import { secondOf, span } from "../clock.js";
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
  "audit.gap": { label: "Events lost", tone: "bad" },
  "capabilities.discovered": { label: "Listed tools", tone: "plain" },
};

export function kindOf(event: TrailEvent): { label: string; tone: Tone } {
  if (event.onlyPermits && event.type === "capability.completed") return { label: "Allowed", tone: "good" };
  if (event.onlyPermits && event.type === "capability.started") return { label: "Checked", tone: "info" };
  if (event.onlyPermits && event.type === "capability.denied") return { label: "Refused", tone: "severe" };
  if (whyUnusable(event)) return { label: "Not run", tone: "plain" };
  // Another version of the library may write to the same store.
  return EVENT_KINDS[event.type] ?? { label: event.type, tone: "plain" };
}

export const EventBadge = ({ event }: { event: TrailEvent }) => (
  <Badge tone={kindOf(event).tone}>{kindOf(event).label}</Badge>
);

export function summaryOf(event: TrailEvent): string {
  const { type, data } = event;
  switch (type) {
    case "capabilities.discovered":
      return counted(data.count, "tool");
    case "capability.requested":
      return data.approvalId ? "to resume a request" : "";
    case "capability.denied":
      return causeOfDenial(data);
    case "capability.approval_requested":
      return data.repeated
        ? "again, while still open"
        : `needs ${data.minApprovers > 0 ? counted(data.minApprovers, "approval") : "the requester's confirmation"}`;
    case "capability.approved":
      if (data.by) return `by ${data.approver.id}, who asked`;
      return `by ${data.approver.id} (${data.approvals} of ${data.minApprovers})`;
    case "capability.rejected":
      return `by ${data.approver.id}`;
    case "capability.decision_refused":
      return `${data.approver.id} (${data.code})`;
    case "capability.approval_cancelled":
      return data.cancelledBy ? `by ${data.cancelledBy.id}` : "";
    case "capability.started": {
      const grounds = policiesThat(
        data.policyDecisions.filter(({ code }) => code),
        "allow",
      );
      if (event.onlyPermits && (data.approvalId || grounds)) return `by ${data.approvalId ? "its approval" : grounds}`;
      return `${data.sideEffect}, ${data.risk} risk`;
    }
    case "capability.retried":
      return `attempt ${data.attempt} (${data.code})`;
    case "capability.completed":
      if (event.onlyPermits) return "";
      return `in ${span(data.durationMs)}${data.attempts > 1 ? `, after ${data.attempts} attempts` : ""}`;
    case "capability.failed":
    case "capability.cancelled":
      return whyUnusable(event) ?? causeOfFailure(data);
    case "capability.settled_late":
      return `${data.outcome} after ${span(data.durationMs)}`;
    case "audit.gap":
      return `${counted(data.events, "event")} could not be stored, from ${secondOf(Date.parse(data.from))} to ${secondOf(Date.parse(data.to))}`;
    default:
      return "";
  }
}
