import type { CapabilityEntry, DriftSnapshot, NumericDefaults, RuntimeEntry } from "../snapshot.js";
import { compareCapability } from "./capability.js";
import { changed, EFFECTS, type Finding, finding, lessIsWider, members, moreIsWider } from "./findings.js";
import { compareLimits, comparePolicies } from "./gates.js";

export interface Change extends Finding {
  /** Absent for a change to the runtime or the router as a whole. */
  capability?: string;
}

/** Whether raising a default lets more through. A timeout does not: what meets one is refused. */
const ADMITS_MORE: Record<keyof NumericDefaults, boolean> = {
  approvalExpiresInMs: true,
  maxPendingApprovals: true,
  maxInputBytes: true,
  maxInputValues: true,
  maxInputDepth: true,
  timeoutMs: false,
  policyTimeoutMs: false,
  policyConcurrency: false,
  discoveryBudgetMs: false,
};

function compareRuntimes(was: RuntimeEntry | undefined, now: RuntimeEntry | undefined): Finding[] {
  if (!was) return now ? [finding("neutral", "runtime", "is now covered; the snapshot was of a registry")] : [];
  if (!now)
    return [finding("widening", "runtime", "the module now gives only a registry, so its gates cannot be seen")];
  const findings = [
    ...comparePolicies(was.policies, now.policies),
    ...lessIsWider("approvals.rejectSelfApproval", was.approvals.rejectSelfApproval, now.approvals.rejectSelfApproval),
    ...lessIsWider("approvals.hasAuthorize", was.approvals.hasAuthorize, now.approvals.hasAuthorize),
    ...moreIsWider("approvals.hasHandler", was.approvals.hasHandler, now.approvals.hasHandler),
    ...moreIsWider("approvals.runs", was.approvals.runs === true, now.approvals.runs === true),
    ...compareLimits(was.defaults.limits ?? [], now.defaults.limits ?? []).map((found) => ({
      ...found,
      field: `defaults.${found.field}`,
    })),
    ...lessIsWider("audit.sinks", was.audit.sinks, now.audit.sinks),
    ...lessIsWider("audit.strict", was.audit.strict, now.audit.strict),
    ...(Object.keys(ADMITS_MORE) as (keyof NumericDefaults)[]).flatMap((key) => {
      const values = [`defaults.${key}`, was.defaults[key], now.defaults[key]] as const;
      return ADMITS_MORE[key] ? moreIsWider(...values) : changed(...values, "neutral");
    }),
  ];
  return findings.map((found) => ({ ...found, field: `runtime.${found.field}` }));
}

function addition({ surfaces, sideEffect, risk }: CapabilityEntry): Finding {
  if (surfaces.length === 0) return finding("neutral", "capability", "added, on no surface");
  return finding("widening", "capability", `added on ${surfaces.join(", ")} (${sideEffect}, ${risk} risk)`);
}

/** Every difference, the widening ones first. */
export function compareSnapshots(before: DriftSnapshot, after: DriftSnapshot): Change[] {
  const gone = new Map(before.capabilities.map((entry) => [entry.id, entry]));
  const changes: Change[] = compareRuntimes(before.runtime, after.runtime);
  for (const entry of after.capabilities) {
    const old = gone.get(entry.id);
    gone.delete(entry.id);
    const findings = old
      ? compareCapability({ ...old, runtime: before.runtime }, { ...entry, runtime: after.runtime })
      : [addition(entry)];
    for (const found of findings) changes.push({ capability: entry.id, ...found });
  }
  for (const { id, surfaces } of gone.values()) {
    changes.push({
      capability: id,
      ...finding(surfaces.length > 0 ? "narrowing" : "neutral", "capability", "removed"),
    });
  }
  return changes
    .concat(members("excluded", before.excluded, after.excluded, "neutral", "neutral"))
    .sort((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect));
}
