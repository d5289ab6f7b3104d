// Compares policies, limits and redaction. What a function does cannot be read, so a change to one is doubt.
import { limitText, policyText } from "../gates.js";
import type { LimitEntry, PolicyEntry } from "../snapshot.js";
import { type Finding, finding, members, same, wideningIf } from "./findings.js";

function comparePolicy(before: PolicyEntry, after: PolicyEntry): Finding[] {
  const field = `policies.${after.name}`;
  if (Boolean(before.shadow) !== Boolean(after.shadow)) {
    return [finding(wideningIf(!before.shadow), field, before.shadow ? "is now enforced" : "is now only a shadow")];
  }
  const findings = [
    ...members(`${field}.phases`, before.phases, after.phases, "narrowing", "widening"),
    ...(before.code === after.code ? [] : [finding("widening", field, "its code changed")]),
  ];
  return after.shadow ? findings.map((found) => ({ ...found, effect: "neutral" })) : findings;
}

/** `inherited` are the runtime's, which a capability's policy may have joined. */
export function comparePolicies(
  before: readonly PolicyEntry[],
  after: readonly PolicyEntry[],
  inherited: readonly PolicyEntry[] = [],
): Finding[] {
  const added = [...after];
  const take = (matches: (policy: PolicyEntry) => boolean) => {
    const index = added.findIndex(matches);
    return index < 0 ? undefined : added.splice(index, 1)[0];
  };
  // Names may repeat, so the policies that are just as they were pair off first.
  const findings = before
    .filter((old) => !take((policy) => same(policy, old)))
    .flatMap((old) => {
      const successor = take(({ name }) => name === old.name);
      if (successor) return comparePolicy(old, successor);
      const isInherited = inherited.some((policy) => same(policy, old));
      const message = `${policyText(old)} ${isInherited ? "now applies through the runtime" : "dropped"}`;
      return [finding(old.shadow || isInherited ? "neutral" : "widening", "policies", message)];
    });
  for (const policy of added) {
    findings.push(finding(policy.shadow ? "neutral" : "narrowing", "policies", `${policyText(policy)} added`));
  }
  return findings.length > 0 || same(before, after) ? findings : [finding("neutral", "policies", "reordered")];
}

/** Whether all that keeps to one limit keeps to the other. */
const implies = (one: LimitEntry, other: LimitEntry) =>
  (one.per === other.per || one.per === "all" || (one.per === "tenant" && other.per === "actor")) &&
  one.cost === other.cost &&
  one.max * Math.ceil(other.windowMs / one.windowMs) <= other.max;

export function compareLimits(before: readonly LimitEntry[], after: readonly LimitEntry[]): Finding[] {
  if (same(before, after)) return [];
  const beyond = (these: readonly LimitEntry[], those: readonly LimitEntry[]) =>
    these.filter((limit) => !those.some((other) => implies(other, limit)));
  const [lost, gained] = [beyond(before, after), beyond(after, before)];
  const now = after.map(limitText).join("; ") || "none";
  const findings = [
    ...lost.map((limit) => {
      const text = limitText(limit);
      const isRewritten = after.some((other) => limitText(other) === text);
      return finding(
        "widening",
        "limits",
        isRewritten ? `${text}: its code changed` : `${text} no longer holds (now ${now})`,
      );
    }),
    ...(lost.length > 0 ? [] : gained.map((limit) => finding("narrowing", "limits", `${limitText(limit)} now holds`))),
  ];
  return findings.length > 0 ? findings : [finding("neutral", "limits", `rearranged (now ${now})`)];
}

/** For a function whose presence holds something back. */
export function compareGuard(field: string, before: string | undefined, after: string | undefined): Finding[] {
  if (before === after) return [];
  if (before === undefined) return [finding("narrowing", field, "added")];
  return [finding("widening", field, after === undefined ? "dropped" : "its code changed")];
}
