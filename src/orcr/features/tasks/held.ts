import type { Agents } from "../agents/agents.js";
import { viewOf } from "../agents/record.js";
import { type TaskRecord, taskStatus } from "./record.js";

/** Why the task's work waits, at a budget, a usage limit or an outage. */
export function whyHeld({ holds, roster }: Agents, task: TaskRecord): string | undefined {
  if (!holds.any) return undefined;
  if (task.phase === "waiting") return holds.reasonFor({ ...task, queued: true });
  const uuid = task.phase === "reviewing" ? task.reviewer : task.agent;
  const agent = uuid && taskStatus(task) === "running" ? roster.find(uuid) : undefined;
  if (!agent || agent.life.exit) return undefined;
  const { retry_at, blocked_kind } = viewOf(agent);
  if (retry_at)
    return `It met ${blocked_kind === "limit" ? "a usage limit" : "an outage"}, and carries on at ${retry_at}.`;
  return holds.reasonFor({ ...agent, queued: agent.life.phase === "queued" });
}
