import { EXIT_CODES, errorBody } from "../../contract/errors.js";
import type { Agent } from "../../contract/schemas/agent.js";
import type { CommandOutcome } from "./command.js";

/** Does the same to several agents. One that fails does not stop the rest, and gives the exit code. */
export async function forEachAgent(
  agents: Agent[],
  work: (agent: Agent) => Promise<CommandOutcome>,
  { headed = true } = {},
): Promise<CommandOutcome> {
  const outcomes = await Promise.all(
    agents.map(async (agent) => {
      const { uuid, path } = agent;
      try {
        const { result, text = "" } = await work(agent);
        return { entry: { uuid, path, ok: true, result }, text: headed ? `==> ${path} <==\n${text}\n` : text, code: 0 };
      } catch (thrown) {
        const error = errorBody(thrown);
        const text = `${headed ? `==> ${path} <==\n` : ""}[${error.code}] ${error.message}${headed ? "\n" : ""}`;
        return { entry: { uuid, path, ok: false, error }, text, code: EXIT_CODES[error.code] };
      }
    }),
  );
  return {
    result: { targets: outcomes.map(({ entry }) => entry) },
    text: outcomes
      .map(({ text }) => text)
      .join("\n")
      .trimEnd(),
    exitCode: outcomes.reduce((worst, { code }) => Math.max(worst, code), 0),
  };
}
