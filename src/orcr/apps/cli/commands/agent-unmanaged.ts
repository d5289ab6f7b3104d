import type { Client } from "../../../client/client.js";
import type { Input } from "../../../contract/index.js";
import type { CommandOutcome } from "../command.js";
import { table } from "../output.js";

type Filter = Input<"agent.unmanaged">;

/** `orcr agent ls --unmanaged` */
export async function listUnmanaged(
  client: Client,
  { pattern, agent, status }: Partial<Record<keyof Filter, string>>,
): Promise<CommandOutcome> {
  const result = await client.call("agent.unmanaged", { pattern, agent, status: status as Filter["status"] });
  const rows = result.agents.map(({ path, status, agent, location, cwd }) => [
    path,
    status,
    agent,
    location,
    cwd ?? "",
  ]);
  return { result, text: table([["PATH", "STATUS", "AGENT", "WHERE", "FOLDER"], ...rows]) };
}
