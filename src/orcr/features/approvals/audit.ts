import type { AgentRuntime, PolicyDecisionRecord } from "../../../core/index.js";
import type { AgentStore, StoredAuditEvent } from "../../../stores/types.js";
import { ago } from "../../contract/duration.js";
import { pathTest } from "../../contract/paths.js";
import { implement } from "../../contract/procedures.js";
import type { AuditEntry } from "../../contract/schemas/approval.js";
import { shorten } from "../../contract/text.js";
import { reachOf } from "../agents/reach.js";
import type { Roster } from "../agents/roster.js";
import type { CommandLog } from "./command-log.js";
import { isToolCall } from "./tools.js";
import { summaryOf, viewOfApproval } from "./view.js";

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
const COMMAND_LENGTH = 10_000;
/** In rows of version 1, a policy of this name holds what is now the label. */
const SUBJECT = "subject";

interface AuditDependencies {
  runtime: AgentRuntime;
  records: AgentStore;
  roster: Roster;
  commands: CommandLog;
}

function named(decisions: readonly PolicyDecisionRecord[], stance: PolicyDecisionRecord["decision"]) {
  const found = decisions.find(
    ({ policy, decision, code }) => policy !== SUBJECT && decision === stance && (code || stance !== "allow"),
  );
  return found && (found.policy === "callers" && found.code ? `callers:${found.code}` : (found.code ?? found.policy));
}

function deciderOf({ type, data }: StoredAuditEvent): string | undefined {
  if ("approver" in data) return data.approver.id;
  if (type === "capability.approval_cancelled") return data.cancelledBy?.id;
  if (type === "capability.approval_requested") {
    return data.types[0] ?? named(data.policyDecisions, "require-approval");
  }
  if (type === "capability.started") return data.approvalId ? "approval" : named(data.policyDecisions, "allow");
  if (type === "capability.denied") return named(data.policyDecisions, "deny") ?? data.reason;
  return type === "capability.failed" ? data.code : undefined;
}

async function entryOf({ runtime, commands }: AuditDependencies, event: StoredAuditEvent): Promise<AuditEntry> {
  const approvalId = "approvalId" in event.data ? event.data.approvalId : undefined;
  const approval = approvalId && (await runtime.approvals.get(approvalId));
  const subject =
    "policyDecisions" in event.data ? event.data.policyDecisions.find(({ policy }) => policy === SUBJECT) : undefined;
  const label = "label" in event.data ? event.data.label : subject?.code;
  const isDecision = event.type === "capability.started" || event.type === "capability.denied";
  const logged = isDecision ? commands.find(event.executionId) : undefined;
  return {
    at: event.timestamp.toISOString(),
    caller: event.correlationId || event.actor.id,
    caller_id: event.actor.id,
    action: event.capabilityId ?? "",
    via: isToolCall(event.capabilityId) ? "tool" : event.surface === "direct" ? "socket" : event.surface,
    outcome: OUTCOMES[event.type as keyof typeof OUTCOMES],
    by: deciderOf(event) ?? null,
    approval_id: approvalId ?? null,
    summary: logged ? summaryOf(logged.command) : approval ? viewOfApproval(approval).summary : (label ?? null),
    command: logged?.where ? shorten(logged.command, COMMAND_LENGTH) : null,
    where: logged?.where ?? null,
  };
}

export function auditProcedures(dependencies: AuditDependencies) {
  const { runtime, records, roster } = dependencies;
  return implement({
    "audit.ls": async ({ input: { pattern, outcome, since, limit }, context }) => {
      const matches = pathTest(pattern, context.caller.scope);
      const reaches = reachOf(context.caller, roster);
      const type = TYPES.filter((name) => (outcome ?? OUTCOMES[name]) === OUTCOMES[name]);
      const from = new Date(ago(since));
      const found: StoredAuditEvent[] = [];
      await runtime.flush();
      let after: string | undefined;
      do {
        const page = await records.queryAudit({
          type,
          from,
          after,
          limit: pattern || context.caller.kind === "pool" ? PAGE : Math.min(limit + 1, PAGE),
        });
        found.push(
          ...page.events.filter(({ correlationId = "", actor }) => matches(correlationId) && reaches(actor.id)),
        );
        after = page.next;
      } while (after !== undefined && found.length <= limit);
      await dependencies.commands.caughtUp();
      const entries = await Promise.all(found.slice(0, limit).map((event) => entryOf(dependencies, event)));
      return { entries: entries.reverse(), truncated: found.length > limit };
    },

    "audit.verify": async () => {
      await runtime.flush();
      const { ok, rows, problems } = await records.verifyAudit();
      return { ok, rows, problems: problems.map(({ message }) => message) };
    },
  });
}
