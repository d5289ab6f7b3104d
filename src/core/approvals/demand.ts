import type { CapabilityMeta } from "../capabilities/meta.js";
import type { ApprovalDemandOptions } from "../policies/decisions.js";

/** Everything that is asked of one approval. */
export interface ApprovalDemand {
  reasons: string[];
  types: string[];
  minApprovers: number;
  /** Set if a decision named one. */
  expiresInMs?: number | undefined;
}

const ALWAYS = "This capability always needs approval.";

export function mergeDemands(a: ApprovalDemand, b: ApprovalDemand): ApprovalDemand {
  const expiresInMs = Math.min(a.expiresInMs ?? Infinity, b.expiresInMs ?? Infinity);
  return {
    reasons: [...new Set([...a.reasons, ...b.reasons])],
    types: [...new Set([...a.types, ...b.types])],
    minApprovers: Math.max(a.minApprovers, b.minApprovers),
    expiresInMs: expiresInMs === Infinity ? undefined : expiresInMs,
  };
}

/** What a capability and its policies ask for together, if anything. The capability's settings are the floor. */
export function demandOf({ approval }: CapabilityMeta, decisions: readonly ApprovalDemandOptions[]) {
  if (!approval?.required && decisions.length === 0) return undefined;
  const all: readonly ApprovalDemandOptions[] = approval?.required ? [{ reason: ALWAYS }, ...decisions] : decisions;
  return all
    .map(
      ({ reason, approvalType = approval?.type, minApprovers = 1, expiresInMs }): ApprovalDemand => ({
        reasons: [reason],
        types: approvalType === undefined ? [] : [approvalType],
        minApprovers: Math.max(minApprovers, approval?.minApprovers ?? 1),
        expiresInMs,
      }),
    )
    .reduce(mergeDemands);
}

export const covers = (approval: ApprovalDemand, demand: ApprovalDemand): boolean =>
  approval.minApprovers >= demand.minApprovers && demand.types.every((type) => approval.types.includes(type));
