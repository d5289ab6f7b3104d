// Has the console speak of agents by their paths, and of tool calls by what they would do.
import { validate as isUuid } from "uuid";
import type { ConsoleWording } from "../../console/index.js";
import type { AgentRuntime, AuditEvent } from "../../core/index.js";
import type { AgentStore } from "../../stores/types.js";
import type { CommandLog } from "../features/approvals/command-log.js";
import { isToolCall } from "../features/approvals/tools.js";
import { viewOfApproval } from "../features/approvals/view.js";

export interface WordingDependencies {
  runtime: AgentRuntime;
  records: AgentStore;
  commands: CommandLog;
}

export function consoleWording({ runtime, records, commands }: WordingDependencies): ConsoleWording {
  /** Only some of an execution's events name its request. Without one, the console shows the call's label. */
  async function subjectOf({ executionId }: AuditEvent): Promise<string | undefined> {
    if (executionId === undefined) return undefined;
    const ran = commands.find(executionId);
    if (ran) return ran.command;
    for (const { data } of (await records.queryAudit({ executionId })).events) {
      const approval = "approvalId" in data && data.approvalId && (await runtime.approvals.get(data.approvalId));
      if (approval) return viewOfApproval(approval).summary;
    }
  }

  return {
    request(record) {
      const { summary, cwd, targets } = viewOfApproval(record);
      const link = isToolCall(record.capabilityId)
        ? { label: "Always allow…", path: `/fleet/request/${record.id}` }
        : undefined;
      return { preview: summary, facts: { Folder: cwd ?? undefined, "Real target": targets.join(", ") }, link };
    },
    // A caller's path is the correlation id of all that it does.
    event: async (event) => ({ actorName: event.correlationId, subject: await subjectOf(event) }),
    findActor: (text) => (text === "owner" || isUuid(text) ? { actorId: text } : { correlationId: text }),
    onlyPermits: isToolCall,
  };
}
