// Has the console speak of agents by their paths, and of tool calls by what they would do.
import { validate as isUuid } from "uuid";
import type { ConsoleWording } from "../../console/index.js";
import type { AgentRuntime, AuditEvent } from "../../core/index.js";
import type { AgentStore } from "../../stores/types.js";
import { isToolCall } from "../features/approvals/judge.js";
import { SUBJECT } from "../features/approvals/subject.js";
import { viewOfApproval } from "../features/approvals/view.js";

export interface WordingDependencies {
  runtime: AgentRuntime;
  records: AgentStore;
}

export function consoleWording({ runtime, records }: WordingDependencies): ConsoleWording {
  /** Only some of an execution's events name its request or its targets. */
  async function subjectOf({ executionId }: AuditEvent): Promise<string | undefined> {
    if (executionId === undefined) return undefined;
    for (const { data } of (await records.queryAudit({ executionId })).events) {
      const approval = "approvalId" in data && data.approvalId && (await runtime.approvals.get(data.approvalId));
      if (approval) return viewOfApproval(approval).summary;
      const named = "policyDecisions" in data && data.policyDecisions.find(({ policy }) => policy === SUBJECT)?.code;
      if (named) return named;
    }
  }

  return {
    request(record) {
      if (!isToolCall(record.capabilityId)) return undefined;
      const { cwd, targets } = record.input as { cwd?: string; targets?: string[] };
      return { preview: viewOfApproval(record).summary, facts: { Folder: cwd, "Real target": targets?.join(", ") } };
    },
    // A caller's path is the correlation id of all that it does.
    event: async (event) => ({ actorName: event.correlationId, subject: await subjectOf(event) }),
    findActor: (text) => (text === "owner" || isUuid(text) ? { actorId: text } : { correlationId: text }),
    onlyPermits: isToolCall,
  };
}
