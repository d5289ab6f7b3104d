// Why a call ended as it did, in words, for a request's row and for the trail alike.
import type { AuditData, AuditEventType, PolicyDecisionRecord } from "../../core/index.js";

export type EventFacts = { [Type in AuditEventType]: { type: Type; data: AuditData[Type] } }[AuditEventType];

const UNUSABLE: Record<string, string | undefined> = {
  APPROVAL_NOT_FOUND: "no request matched the caller and the call",
  APPROVAL_PENDING: "the request had not been decided",
  APPROVAL_CONSUMED: "the request had already been used",
  APPROVAL_REJECTED: "the request had been rejected",
  APPROVAL_EXPIRED: "the request had expired",
  APPROVAL_CANCELLED: "the request had been withdrawn",
};

/** Set if the event ends a call that ran nothing because its request could not be used just then. */
export const whyUnusable = ({ type, data }: EventFacts): string | undefined =>
  type === "capability.failed" && !data.executedBeforeFailure ? UNUSABLE[data.code] : undefined;

/** The enforced policies that took one of `stances`, each with its code. */
export const policiesThat = (decisions: readonly PolicyDecisionRecord[], ...stances: string[]): string =>
  decisions
    .filter(({ decision, shadow }) => !shadow && stances.includes(decision))
    .map(({ policy, code }) => (code ? `${code} (${policy})` : policy))
    .join(", ");

export function causeOfDenial({ reason, code, policyDecisions }: AuditData["capability.denied"]): string {
  const policies = policiesThat(policyDecisions, "deny", "hide", "failed");
  if (!policies) return `${reason} (${code})`;
  return reason === "policy-failed" ? `a policy failed: ${policies}` : `by ${policies}`;
}

export function causeOfFailure(data: AuditData["capability.failed"]): string {
  const { code, orpcCode, stage, executedBeforeFailure } = data;
  const cause = orpcCode ?? `${code} at ${stage}`;
  return executedBeforeFailure ? `${cause}; it may have had effects` : cause;
}
