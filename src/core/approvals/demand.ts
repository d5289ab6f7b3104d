import type { CapabilityMeta } from "../capabilities/meta.js";
import type { ApprovalDemandOptions } from "../policies/decisions.js";

/** Everything that is asked of one approval. */
export interface ApprovalDemand {
  reasons: string[];
  types: string[];
  /** Whether the requester must confirm. */
  needsConfirmation?: boolean | undefined;
  /** How many other people must approve. */
  minApprovers: number;
  /** Set if a decision named one. */
  expiresInMs?: number | undefined;
}

const ALWAYS = "This capability always needs approval.";
const ALWAYS_CONFIRMED = "This capability always needs confirmation.";

export function mergeDemands(a: ApprovalDemand, b: ApprovalDemand): ApprovalDemand {
  const expiresInMs = Math.min(a.expiresInMs ?? Infinity, b.expiresInMs ?? Infinity);
  return {
    reasons: [...new Set([...a.reasons, ...b.reasons])],
    types: [...new Set([...a.types, ...b.types])],
    needsConfirmation: a.needsConfirmation || b.needsConfirmation,
    minApprovers: Math.max(a.minApprovers, b.minApprovers),
    expiresInMs: expiresInMs === Infinity ? undefined : expiresInMs,
  };
}

/** What a capability and its policies ask for together, if anything. The capability's settings are the floor. */
export function demandOf({ approval }: CapabilityMeta, decisions: readonly ApprovalDemandOptions[]) {
  if (!approval?.required && decisions.length === 0) return undefined;
  const isAlwaysConfirmed = approval?.by === "requester";
  const own = { reason: isAlwaysConfirmed ? ALWAYS_CONFIRMED : ALWAYS, by: approval?.by };
  const all: readonly ApprovalDemandOptions[] = approval?.required ? [own, ...decisions] : decisions;
  return all
    .map(
      ({ reason, by, approvalType = approval?.type, minApprovers, expiresInMs }): ApprovalDemand => ({
        reasons: [reason],
        types: approvalType === undefined ? [] : [approvalType],
        needsConfirmation: isAlwaysConfirmed || by === "requester" || undefined,
        minApprovers: Math.max(minApprovers ?? (by === "requester" ? 0 : 1), approval?.minApprovers ?? 0),
        expiresInMs,
      }),
    )
    .reduce(mergeDemands);
}

export const covers = (approval: ApprovalDemand, demand: ApprovalDemand): boolean =>
  (approval.needsConfirmation === true || !demand.needsConfirmation) &&
  approval.minApprovers >= demand.minApprovers &&
  demand.types.every((type) => approval.types.includes(type));
