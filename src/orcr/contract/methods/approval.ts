import { z } from "zod";
import type { MethodSpecs } from "../method.js";
import { READS, WRITES } from "../method.js";
import { AUDIT_ENTRIES } from "../records.js";
import { AUDIT_OUTCOMES, approval, auditEntry, RULE_SCOPES, savedRule } from "../schemas/approval.js";
import { duration, nothing, pattern } from "../schemas/fields.js";
import { poolWarnings } from "../schemas/pool.js";

const DECIDES = { sideEffect: "write", risk: "high" } as const;
const id = z.string().min(4).max(64).describe("An approval's id, or four or more of its first characters");
const one = z.object({ approval });
const rules = z.object({ rules: z.array(savedRule) });

export const approvalMethods = {
  "approval.ls": {
    description: "List the approvals that wait for the owner, oldest first.",
    ...READS,
    poolAccess: [],
    pooled: true,
    input: nothing,
    output: z.object({ approvals: z.array(approval) }),
  },
  "approval.show": {
    description: "Show one approval, with the exact call.",
    ...READS,
    poolAccess: [],
    pooled: true,
    input: z.strictObject({ id }),
    output: one,
  },
  "approval.approve": {
    description: "Let the call go ahead, once or always.",
    ...DECIDES,
    poolAccess: [],
    pooled: true,
    input: z.strictObject({
      id,
      always: z
        .enum(RULE_SCOPES)
        .optional()
        .describe("Save the narrowest rule that covers the call, for this agent or its project"),
    }),
    output: one.extend({ rules: z.array(savedRule).describe("The rules that were saved") }),
  },
  "approval.deny": {
    description: "Refuse the call. The agent is told the reason.",
    ...DECIDES,
    poolAccess: [],
    pooled: true,
    input: z.strictObject({ id, reason: z.string().max(10_000).optional() }),
    output: one,
  },
  "rule.ls": {
    description: "List the allow rules that were saved from approvals, oldest first.",
    ...READS,
    input: nothing,
    output: rules,
  },
  "rule.rm": {
    description: "Remove saved allow rules.",
    ...WRITES,
    input: z.strictObject({ ids: z.array(z.string().max(64)).min(1) }),
    output: rules,
  },
  "audit.ls": {
    description: "List the latest decisions, oldest first: who asked for what, and who or what decided.",
    ...READS,
    poolAccess: [],
    pooled: true,
    input: z.strictObject({
      pattern: pattern.describe("Only what agents and runs at matching paths asked for"),
      outcome: z.enum(AUDIT_OUTCOMES).optional(),
      since: duration.optional().describe('Only this far back, such as "1h"'),
      limit: z.int().min(1).max(10_000).default(AUDIT_ENTRIES),
    }),
    output: z.object({
      entries: z.array(auditEntry),
      truncated: z.boolean().describe("Whether older ones were left out"),
      warnings: poolWarnings,
    }),
  },
  "audit.verify": {
    description: "Check that no row of the audit trail has been altered, removed or reordered.",
    ...READS,
    timeoutMs: 600_000,
    input: nothing,
    output: z.object({ ok: z.boolean(), rows: z.number(), problems: z.array(z.string()) }),
  },
} satisfies MethodSpecs;
