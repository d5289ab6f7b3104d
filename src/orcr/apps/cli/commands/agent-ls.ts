import { formatDuration } from "../../../../duration.js";
import type { Status } from "../../../contract/agent.js";
import type { Agent } from "../../../contract/schemas/agent.js";
import { oneLine } from "../../../contract/text.js";
import { command, parseCount } from "../command.js";
import { note, table } from "../output.js";

function row({ path, status, blocked_kind, exit_reason, agent, status_at, uuid, pool, worker }: Agent): string[] {
  const detail = blocked_kind ?? exit_reason;
  return [
    path,
    detail ? `${status}:${detail}` : status,
    formatDuration(Date.now() - Date.parse(status_at)),
    agent,
    uuid,
    pool === undefined ? "" : `${worker ?? "-"} (${pool})`,
  ];
}

export const ls = command({
  name: "agent ls",
  summary: "List agents",
  args: ["[PATTERN]"],
  options: {
    agent: { short: "a", value: "PROVIDER", help: "Only this provider's agents" },
    status: { value: "STATUS", help: "Only queued, starting, working, idle, blocked, parked, lost or ended ones" },
    all: { help: "Ended agents too" },
    unmanaged: { help: "Show, read-only, the agents that you started by hand in tmux or herdr instead" },
    limit: { value: "N", help: "The most ended agents to list (default 1000, at most 10000)" },
  },
  examples: ["orcr agent ls", 'orcr agent ls "review/**" --all', "orcr agent ls --status blocked --json"],
  async run({ client, options: { unmanaged, ...options }, args: [pattern], json }) {
    if (unmanaged) return (await import("./agent-unmanaged.js")).listUnmanaged(client, { ...options, pattern });
    const filter = { status: options.status as Status | undefined, limit: parseCount(options.limit, "--limit") };
    const result = await client.call("agent.ls", { ...options, ...filter, pattern });
    if (json) return { result };
    if (result.truncated) note("Older ended agents are left out. Narrow the pattern, or raise --limit.");
    for (const { path, blocked_detail, questions } of result.agents)
      if (blocked_detail)
        note(`${path}: ${oneLine(questions ? blocked_detail.replace(/\s*\n\s*/g, "  ") : blocked_detail)}`);
    for (const { path, held } of result.agents) if (held) note(`${path}: ${oneLine(held)}`);
    if (result.agents.length > 0) {
      const where = result.agents.some(({ pool }) => pool) ? "WORKER" : "";
      return { result, text: table([["PATH", "STATUS", "FOR", "AGENT", "UUID", where], ...result.agents.map(row)]) };
    }
    note("No agents.");
    return { result };
  },
});
