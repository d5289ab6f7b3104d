import { z } from "zod";
import type { PolicyDecisionRecord } from "../../../core/index.js";
import type { StoredAuditEvent } from "../../../stores/types.js";
import { pathTest, procedure, READS } from "../../api/base.js";
import { ago } from "../../contract/duration.js";
import { duration, pattern } from "../../contract/schemas/fields.js";
import type { Server } from "../../server/server.js";
import { SUBJECT } from "./subject.js";
import { viewOfApproval } from "./view.js";

const OUTCOMES = {
  "capability.started": "allowed",
  "capability.denied": "refused",
  "capability.approval_requested": "asked",
  "capability.approved": "approved",
  "capability.rejected": "denied",
  "capability.approval_cancelled": "withdrawn",
  "capability.failed": "failed",
} as const;

const TYPES = Object.keys(OUTCOMES) as (keyof typeof OUTCOMES)[];
const PAGE = 1000;

const entry = z.object({
  at: z.string(),
  /** `owner`, or the path of an agent or loop run. */
  caller: z.string(),
  caller_id: z.string(),
  /** A method of the server, or an agent's tool call such as `tool.shell`. */
  action: z.string(),
  via: z.string(),
  outcome: z.enum(OUTCOMES),
  /** A person (`owner`, `console`, `pane`), a rule such as `permissions.deny[0]`, a mode, or a policy with its reason. */
  by: z.string().nullable(),
  approval_id: z.string().nullable(),
  /** An approval's call, or the names that a method was given. The trail holds no other input. */
  summary: z.string().nullable(),
});

function named(decisions: readonly PolicyDecisionRecord[], stance: PolicyDecisionRecord["decision"]) {
  const found = decisions.find(
    ({ policy, decision, code }) => policy !== SUBJECT && decision === stance && (code || stance !== "allow"),
  );
  return found && (found.policy === "callers" && found.code ? `callers:${found.code}` : (found.code ?? found.policy));
}

function deciderOf({ type, data }: StoredAuditEvent): string | undefined {
  if ("approver" in data) return data.approver.id;
  if (type === "capability.approval_cancelled") return data.cancelledBy?.id;
  if (type === "capability.approval_requested") return named(data.policyDecisions, "require-approval");
  if (type === "capability.started") return data.approvalId ? "approval" : named(data.policyDecisions, "allow");
  if (type === "capability.denied") return named(data.policyDecisions, "deny") ?? data.reason;
  return type === "capability.failed" ? data.code : undefined;
}

async function entryOf({ runtime }: Server, event: StoredAuditEvent): Promise<z.output<typeof entry>> {
  const approvalId = "approvalId" in event.data ? event.data.approvalId : undefined;
  const approval = approvalId && (await runtime.approvals.get(approvalId));
  const subject =
    "policyDecisions" in event.data ? event.data.policyDecisions.find(({ policy }) => policy === SUBJECT) : undefined;
  return {
    at: event.timestamp.toISOString(),
    caller: event.correlationId || event.actor.id,
    caller_id: event.actor.id,
    action: event.capabilityId ?? "",
    via: event.surface === "workflow" ? "tool" : event.surface === "direct" ? "socket" : event.surface,
    outcome: OUTCOMES[event.type as keyof typeof OUTCOMES],
    by: deciderOf(event) ?? null,
    approval_id: approvalId ?? null,
    summary: approval ? viewOfApproval(approval).summary : (subject?.code ?? null),
  };
}

export const ls = procedure(
  "List the latest decisions, oldest first: who asked for what, and who or what decided.",
  READS,
)
  .input(
    z.strictObject({
      pattern: pattern.describe("Only what agents and runs at matching paths asked for"),
      outcome: z.enum(OUTCOMES).optional(),
      since: duration.optional().describe('Only this far back, such as "1h"'),
      limit: z.int().min(1).max(10_000).default(100),
    }),
  )
  .output(z.object({ entries: z.array(entry), truncated: z.boolean().describe("Whether older ones were left out") }))
  .handler(async ({ input: { pattern, outcome, since, limit }, context }) => {
    const { server } = context;
    const matches = pathTest(context, pattern);
    const type = TYPES.filter((name) => (outcome ?? OUTCOMES[name]) === OUTCOMES[name]);
    const from = new Date(ago(since));
    const found: StoredAuditEvent[] = [];
    await server.runtime.flush();
    let after: string | undefined;
    do {
      const page = await server.records.queryAudit({
        type,
        from,
        after,
        limit: pattern ? PAGE : Math.min(limit + 1, PAGE),
      });
      found.push(...page.events.filter(({ correlationId = "" }) => matches(correlationId)));
      after = page.next;
    } while (after !== undefined && found.length <= limit);
    const entries = await Promise.all(found.slice(0, limit).map((event) => entryOf(server, event)));
    return { entries: entries.reverse(), truncated: found.length > limit };
  });

export const verify = procedure("Check that no row of the audit trail has been altered, removed or reordered.", {
  ...READS,
  timeoutMs: 600_000,
})
  .input(z.strictObject({}))
  .output(z.object({ ok: z.boolean(), rows: z.number(), problems: z.array(z.string()) }))
  .handler(async ({ context: { server } }) => {
    await server.runtime.flush();
    const { ok, rows, problems } = await server.records.verifyAudit();
    return { ok, rows, problems: problems.map(({ message }) => message) };
  });
