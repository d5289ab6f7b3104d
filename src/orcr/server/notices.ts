// Which events a person would want to hear of, under the names that `notify.on` uses.
import type { OrcrEvent } from "../contract/events.js";
import { shorten } from "../contract/text.js";
import type { Agents } from "../features/agents/agents.js";
import type { Occasion } from "../system/config/schema.js";

const ANSWER_LENGTH = 4000;

export type Notice = OrcrEvent & { on: Occasion; answer?: string };
type AgentEvent = Extract<OrcrEvent, { type: "agent.status" | "agent.updated" }>;

const ENDINGS: Record<string, Occasion> = { failed: "crash", lost: "crash", timeout: "timeout" };

/** Makes the function that is shown every event, in order. */
export function noticer({ roster }: Agents): (event: OrcrEvent) => Notice | undefined {
  /** For each blocked agent, the approval that it was last announced with, or its event while that is being filed. */
  const blocked = new Map<string, { approvalId: string | null; held?: AgentEvent }>();
  for (const { uuid, life, approvalId = null } of roster.slotHolders())
    if (life.block) blocked.set(uuid, { approvalId });

  function newBlock(event: AgentEvent): OrcrEvent | undefined {
    const { uuid, approval_id: approvalId, blocked_kind, retry_at } = event.agent;
    const before = blocked.get(uuid);
    const fresh = event.type === "agent.status" ? event : before?.held;
    if (approvalId === null && blocked_kind === "permission" && roster.find(uuid)?.asking) {
      return void blocked.set(uuid, { approvalId: before?.approvalId ?? null, held: fresh });
    }
    blocked.set(uuid, { approvalId });
    // An outage is news once, however often the agent tries again.
    if (retry_at && roster.find(uuid)?.tries) return undefined;
    if (fresh) return { ...fresh, agent: event.agent };
    // An agent can go from one approval to the next without ever being unblocked.
    return before && approvalId !== null && approvalId !== before.approvalId ? event : undefined;
  }

  function occasionOf(event: OrcrEvent): Occasion | false | undefined {
    switch (event.type) {
      case "agent.status":
        return ENDINGS[event.agent.exit_reason ?? ""];
      case "turn.ended":
        return event.state === "completed" && "answer";
      case "run.status":
        return ["failed", "timeout"].includes(event.run.status) && "run_failed";
      case "task.status":
        return ["ready", "landed", "failed"].includes(event.task.status) && "task";
      case "budget.reached":
        return "budget";
      case "approval.requested":
        // A request for a loop blocks nobody.
        return !roster.find(event.uuid)?.asking?.some(({ approvalId }) => approvalId === event.id) && "approval";
      default:
        return undefined;
    }
  }

  return (event) => {
    if (event.type === "agent.status" || event.type === "agent.updated") {
      if (event.agent.status === "blocked") {
        const news = newBlock(event);
        return news && { ...news, on: "blocked" };
      }
      blocked.delete(event.uuid);
    }
    const on = occasionOf(event);
    return on ? { ...event, on } : undefined;
  };
}

export function withAnswer({ turns }: Agents, notice: Notice): Notice {
  if (notice.type !== "turn.ended") return notice;
  return { ...notice, answer: shorten(turns.table.get(notice.turn)?.response ?? "", ANSWER_LENGTH) };
}
