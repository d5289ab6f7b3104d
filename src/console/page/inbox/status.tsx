import type { ApprovalSummary } from "../../wire.js";
import { fullTime, MINUTE, span, useNow } from "../clock.js";
import { Icon } from "../icons.js";
import { Badge } from "../parts.js";

/** `consumed` says that the call was started; how it ended is in the trail. */
export const STATUSES = {
  pending: { label: "Pending", tone: "warn", meaning: "Waiting for a decision." },
  approved: { label: "Approved", tone: "good", meaning: "Approved. It runs when the requester resumes it." },
  consumed: { label: "Used", tone: "good", meaning: "Approved and used. It cannot run again." },
  rejected: { label: "Rejected", tone: "bad", meaning: "Rejected. It will not run." },
  expired: { label: "Expired", tone: "plain", meaning: "Its time ran out. It will not run." },
  cancelled: { label: "Cancelled", tone: "plain", meaning: "Withdrawn. It will not run." },
} as const;

export function TimeLeft({ until }: { until: number }) {
  const left = until - useNow();
  return (
    <span class={left < 2 * MINUTE ? "time-left urgent" : "time-left"} title={`Expires ${fullTime(until)}`}>
      <Icon name="clock" /> {left < 1000 ? "expiring" : `${span(left)} left`}
    </span>
  );
}

export const Status = ({ status }: Pick<ApprovalSummary, "status">) => (
  <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
);
