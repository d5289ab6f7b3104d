import { type McpAnnotations, RISKS } from "../../core/index.js";
import { RUNTIME_DEFAULTS } from "../../core/internal.js";
import type { CapabilityEntry, RuntimeEntry } from "../snapshot.js";
import { changed, type Finding, finding, lessIsWider, members, moreIsWider, wideningIf } from "./findings.js";
import { compareGuard, compareLimits, comparePolicies } from "./gates.js";
import { compareSchemas } from "./schemas.js";

/** A capability, with the runtime that it sits in. */
export interface Situated extends CapabilityEntry {
  runtime: RuntimeEntry | undefined;
}

function compareApproval(before: Situated, after: Situated): Finding[] {
  const [was, now] = [before.approval, after.approval];
  if (was.required && !now.required) return [finding("widening", "approval", "no longer required")];
  const [oldExpiry = 0, expiry = 0] = [before, after].map(
    ({ approval, runtime }) => approval.expiresInMs ?? (runtime?.defaults ?? RUNTIME_DEFAULTS).approvalExpiresInMs,
  );
  const expiryEffect = expiry === oldExpiry ? "neutral" : wideningIf(expiry > oldExpiry);
  const terms = [
    // The type says who may decide, and only the application knows whether one outranks another.
    ...changed("approval.type", was.type, now.type, "widening"),
    ...changed("approval.by", was.by, now.by, wideningIf(now.by === undefined)),
    ...lessIsWider("approval.minApprovers", was.minApprovers, now.minApprovers),
    ...changed("approval.expiresInMs", was.expiresInMs, now.expiresInMs, expiryEffect),
  ];
  if (was.required === now.required) return terms;
  // Terms that were set before may have bound the approvals that a policy demanded.
  const loosened = terms.filter(({ field }) => field !== "approval.type" || was.type !== undefined);
  const hadTerms =
    was.by !== undefined || was.type !== undefined || was.expiresInMs !== undefined || was.minApprovers > 1;
  return [finding("narrowing", "approval", "now required"), ...(hadTerms ? loosened : [])];
}

function compareRetry({ retry: was }: Situated, { retry: now }: Situated): Finding[] {
  const attempts = moreIsWider("retry.maxAttempts", was?.maxAttempts ?? 0, now?.maxAttempts ?? 0);
  if (!was || !now) return attempts;
  const retryOn = was.retryOn === now.retryOn ? [] : [finding("widening", "retry.retryOn", "its code changed")];
  return [...attempts, ...retryOn, ...changed("retry.backoffMs", was.backoffMs, now.backoffMs, "neutral")];
}

/** The value of each hint that makes a client more careful. Clients may skip their own prompt on the other. */
const CAUTIOUS = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true } as const;

const compareAnnotations = (was: McpAnnotations = {}, now: McpAnnotations = {}) => [
  ...changed("mcpAnnotations.title", was.title, now.title, "neutral"),
  ...(Object.keys(CAUTIOUS) as (keyof typeof CAUTIOUS)[]).flatMap((hint) =>
    changed(`mcpAnnotations.${hint}`, was[hint], now[hint], wideningIf(now[hint] !== CAUTIOUS[hint])),
  ),
];

function compareTags(before: Situated, after: Situated): Finding[] {
  // Tags gate nothing by themselves, but any policy may read them.
  const policies = [...(after.runtime?.policies ?? []), ...after.policies];
  const effect = !after.runtime || policies.some(({ shadow }) => !shadow) ? "widening" : "neutral";
  return members("tags", before.tags, after.tags, effect, effect);
}

type Comparer = (before: Situated, after: Situated) => Finding[];

/** One for every field, so that a new field cannot go unchecked. */
const COMPARERS: Record<Exclude<keyof CapabilityEntry, "id">, Comparer> = {
  surfaces: (was, now) => members("surfaces", was.surfaces, now.surfaces, "widening", "narrowing"),
  approval: compareApproval,
  policies: (was, now) => comparePolicies(was.policies, now.policies, now.runtime?.policies),
  limits: (was, now) => compareLimits(was.limits, now.limits),
  redact: (was, now) =>
    (["output", "approvalInput"] as const).flatMap((key) =>
      compareGuard(`redact.${key}`, was.redact[key], now.redact[key]),
    ),
  middleware: (was, now) => lessIsWider("middleware", was.middleware, now.middleware),
  risk: (was, now) =>
    changed("risk", was.risk, now.risk, wideningIf(RISKS.indexOf(now.risk) < RISKS.indexOf(was.risk))),
  // A graver effect means that it does more, and a milder label gets it past more gates.
  sideEffect: (was, now) => changed("sideEffect", was.sideEffect, now.sideEffect, "widening"),
  idempotent: (was, now) => moreIsWider("idempotent", was.idempotent, now.idempotent),
  retry: compareRetry,
  maxChunks: (was, now) => moreIsWider("maxChunks", was.maxChunks ?? 0, now.maxChunks ?? 0),
  input: (was, now) => compareSchemas("input", was.input, now.input),
  output: (was, now) => compareSchemas("output", was.output, now.output),
  tags: compareTags,
  mcpAnnotations: (was, now) => compareAnnotations(was.mcpAnnotations, now.mcpAnnotations),
  mcpScopes: (was, now) => members("mcpScopes", was.mcpScopes ?? [], now.mcpScopes ?? [], "narrowing", "widening"),
  toolNames: ({ toolNames: was }, { toolNames: now }) =>
    (["aiSdk", "mcp"] as const).flatMap((surface) =>
      was[surface] && now[surface] ? changed(`toolNames.${surface}`, was[surface], now[surface], "neutral") : [],
    ),
  timeoutMs: (was, now) => changed("timeoutMs", was.timeoutMs, now.timeoutMs, "neutral"),
  description: (was, now) => changed("description", was.description, now.description, "neutral"),
};

export const compareCapability: Comparer = (before, after) =>
  Object.values(COMPARERS).flatMap((compare) => compare(before, after));
