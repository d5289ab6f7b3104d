import type { ApprovalSummary } from "../api.js";
import { fullTime, MINUTE, span, useNow } from "../clock.js";
import { Icon } from "../icons.js";
import { Badge } from "../parts.js";

const STATUSES = {
  pending: { label: "Pending", tone: "warn", meaning: "Waiting for a decision." },
  approved: { label: "Approved", tone: "good", meaning: "Approved. It runs when the requester resumes it." },
  consumed: { label: "Used", tone: "plain", meaning: "Approved and used. It cannot run again." },
  rejected: { label: "Rejected", tone: "bad", meaning: "Rejected. It will not run." },
  expired: { label: "Expired", tone: "plain", meaning: "Its time ran out. It will not run." },
  cancelled: { label: "Cancelled", tone: "plain", meaning: "Withdrawn. It will not run." },
} as const;

const ENDINGS = {
  completed: { label: "Completed", tone: "good", meaning: "Approved and used. The call completed." },
  allowed: { label: "Allowed", tone: "good", meaning: "Approved and allowed. What it then did is not recorded here." },
  started: { label: "Started", tone: "info", meaning: "Approved, and running." },
  unknown: {
    label: "Unknown",
    tone: "warn",
    meaning: "Approved and started. How it ended is not known; it may have taken effect.",
  },
  failed: { label: "Failed", tone: "bad", meaning: "Approved, but the call failed. It cannot run again." },
  refused: { label: "Refused", tone: "severe", meaning: "Approved, but then refused. It did not run." },
  stopped: { label: "Not run", tone: "bad", meaning: "Approved, but it could not be started. It did not run." },
} as const;

/** What became of the call says more than the request's own status. */
export const standingOf = ({ status, ending }: ApprovalSummary) => (ending ? ENDINGS[ending.kind] : STATUSES[status]);

/** What went wrong after the approval, if anything did. */
export function troubleOf({ ending }: ApprovalSummary): string | undefined {
  if (!ending?.cause) return undefined;
  return `${ENDINGS[ending.kind].label}${ending.cause.startsWith("by ") ? "" : ":"} ${ending.cause}`;
}

/** A call that was kept from running has not used its approval. Whoever took it for dead might do the same by hand. */
export const prospectOf = ({ status, ending, onlyPermits }: ApprovalSummary): string | undefined =>
  // A permission is answered once.
  ending && status === "approved" && !onlyPermits ? "It may still run, until the request expires." : undefined;

export function TimeLeft({ until }: { until: number }) {
  const left = until - useNow();
  return (
    <span class={left < 2 * MINUTE ? "time-left urgent" : "time-left"} title={`Expires ${fullTime(until)}`}>
      <Icon name="clock" /> {left < 1000 ? "expiring" : `${span(left)} left`}
    </span>
  );
}

type CastVote = ApprovalSummary["decisions"][number];

const ANSWERS = { approved: "Confirmed", rejected: "Declined" };

/** The requester's own answer must not pass for an approver's. */
export const verdictOf = ({ status, by }: CastVote) => (by ? ANSWERS[status] : STATUSES[status].label);

export const Verdict = ({ vote }: { vote: CastVote }) => (
  <Badge tone={STATUSES[vote.status].tone}>{verdictOf(vote)}</Badge>
);

export const Standing = ({ approval }: { approval: ApprovalSummary }) => (
  <Badge tone={standingOf(approval).tone}>{standingOf(approval).label}</Badge>
);
