import { type Answer, ask as askAgent } from "../../../client/wait.js";
import { invalidRequest } from "../../../contract/errors.js";
import type { Agent } from "../../../contract/schemas/agent.js";
import { command } from "../command.js";
import { note } from "../output.js";
import { withProgress } from "../progress.js";
import { RUN_OPTIONS, readRunInput } from "../run-options.js";

/** Nothing else that the command prints would lead to the agent's work. */
function noteWorktree({ path, worktree, branch }: Agent): void {
  if (worktree) note(`${path} has the worktree ${worktree}, on the branch ${branch}.`);
}

export const run = command({
  name: "agent run",
  summary: "Start an agent, and return at once",
  rest: "PROVIDER_ARGS...",
  options: RUN_OPTIONS,
  examples: [
    'orcr agent run --name fix -p "Make the tests pass"',
    'orcr agent run --path "review/{rand}" -a codex --permissions read-only -p - < request.md',
  ],
  async run(invocation) {
    const result = await invocation.client.call("agent.run", await readRunInput(invocation));
    if (result.reused && !invocation.json) note(`${result.agent.path} was there already, and got no prompt.`);
    if (!invocation.json) noteWorktree(result.agent);
    return { result, text: `${result.agent.path} ${result.agent.uuid}` };
  },
});

export const ask = command({
  name: "agent ask",
  summary: "Start an agent, print its answer, and end it",
  rest: "PROVIDER_ARGS...",
  options: { ...RUN_OPTIONS, schema: { value: "FILE", help: "A JSON Schema that the answer must match; prints JSON" } },
  examples: [
    'orcr agent ask --name why -p "Why does the build fail?"',
    'git diff | orcr agent ask --name "review_{rand}" -a codex --timeout 10m -p -',
    'orcr agent ask --name triage --schema verdict.json -p "Is this bug a regression?"',
  ],
  async run(invocation) {
    const { schema, ...values } = invocation.options;
    const shape =
      schema === undefined ? undefined : (await import("../../../client/answers/json-schema.js")).shapeOfFile(schema);
    const input = await readRunInput({ ...invocation, options: values });
    if (input.prompt === undefined) throw invalidRequest("Give the question with -p. See: orcr agent ask --help");
    const interrupted = new AbortController();
    process.once("SIGINT", () => interrupted.abort());
    const { signal } = interrupted;
    const { client, json } = invocation;
    try {
      const result = await withProgress<Answer & { value?: unknown }>(async (onProgress) =>
        shape
          ? (await import("../../../client/answers/ask.js")).askForValue(client, input, shape, { onProgress, signal })
          : askAgent(client, input, { onProgress, signal }),
      );
      if (input.worktree && !json) noteWorktree((await client.call("agent.get", { target: result.uuid })).agent);
      return { result, text: shape ? JSON.stringify(result.value) : result.response.text };
    } catch (error) {
      if (signal.aborted) process.kill(process.pid, "SIGINT");
      throw error;
    }
  },
});
