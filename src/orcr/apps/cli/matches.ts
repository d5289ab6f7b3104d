import type { Client } from "../../client/client.js";
import { OrcrError } from "../../contract/errors.js";
import type { Agent } from "../../contract/schemas/agent.js";

/** The agents that a pattern matches. With `ended`, a path that no active agent has gives the last that ended there. */
export async function agentsMatching(client: Client, pattern: string, { ended = false } = {}): Promise<Agent[]> {
  const { agents } = await client.call("agent.ls", { pattern, all: ended });
  if (agents.length === 0) throw new OrcrError("not_found", `No ${ended ? "" : "active "}agent matches ${pattern}.`);
  const activeLast = agents.toSorted((a, b) => Number(b.status === "ended") - Number(a.status === "ended"));
  const latest = new Map(activeLast.map((agent) => [agent.path, agent]));
  return agents.filter((agent) => latest.get(agent.path) === agent);
}
