import { resolve } from "node:path";
import { parseLabels } from "../../../client/pool/membership.js";
import { type Answer, ask as askAgent } from "../../../client/wait.js";
import { invalidRequest } from "../../../contract/errors.js";
import type { Input } from "../../../contract/index.js";
import type { Agent } from "../../../contract/schemas/agent.js";
import { command, type Invocation } from "../command.js";
import { readPrompt } from "../input.js";
import { note } from "../output.js";
import { parseCount } from "../parse.js";
import { withProgress } from "../progress.js";

const options = {
  name: { value: "NAME", help: "One segment of a-z, 0-9 and _; {rand} gives five random characters" },
  path: { value: "PATH", help: "Several segments, such as review/api/worker_1, in place of --name" },
  agent: { short: "a", value: "PROVIDER", help: "Which program to run (default: defaults.agent)" },
  prompt: { short: "p", value: "TEXT", help: "The first prompt; - reads it from standard input" },
  gc: { value: "MODE", help: "auto (park, then reap), immediate (end after the first answer) or never" },
  model: { value: "MODEL", help: "Passed on to the provider" },
  effort: { value: "EFFORT", help: "Passed on to the provider" },
  cwd: { value: "DIR", help: "The folder to work in (default: this one)" },
  timeout: { value: "DURATION", help: "End the agent this long after it starts, such as 10m (default: never)" },
  permissions: { value: "MODE", help: "read-only, ask or bypass (default: defaults.permissions)" },
  worktree: { help: "Work in a new git worktree, on a branch of its own" },
  unattended: { help: "Refuse at once whatever would wait for a person" },
  trust: { help: "Tell the provider that the folder is trusted" },
  pool: { value: "NAME", help: "Run it on a worker of this pool; --cwd then starts from the worker's first root" },
  label: { value: "KEY=VALUE", multiple: true, help: "Only on a worker with this label" },
  retry: { value: "N", help: "Start it again elsewhere, up to N times, if its machine is lost (default: 0)" },
} as const;

async function runInput({ options: given, rest }: Invocation<typeof options>): Promise<Input<"agent.run">> {
  const { label, retry, ...values } = given;
  const placement = { labels: parseLabels(label), retry: parseCount(retry, "--retry") };
  const cwd = values.pool === undefined ? resolve(values.cwd ?? ".") : values.cwd;
  const prompt = values.prompt === undefined ? undefined : await readPrompt(values.prompt);
  const args = rest.length > 0 ? rest : undefined;
  // The server checks each value.
  return { ...values, ...placement, prompt, args, cwd } as Input<"agent.run">;
}

/** Nothing else that the command prints would lead to the agent's work. */
function noteWorktree({ path, worktree, branch }: Agent): void {
  if (worktree) note(`${path} has the worktree ${worktree}, on the branch ${branch}.`);
}

export const run = command({
  name: "agent run",
  summary: "Start an agent, and return at once",
  rest: "PROVIDER_ARGS...",
  options,
  examples: [
    'orcr agent run --name fix -p "Make the tests pass"',
    'orcr agent run --path "review/{rand}" -a codex --permissions read-only -p - < request.md',
  ],
  async run(invocation) {
    const result = await invocation.client.call("agent.run", await runInput(invocation));
    if (!invocation.json) noteWorktree(result.agent);
    return { result, text: `${result.agent.path} ${result.agent.uuid}` };
  },
});

export const ask = command({
  name: "agent ask",
  summary: "Start an agent, print its answer, and end it",
  rest: "PROVIDER_ARGS...",
  options: { ...options, schema: { value: "FILE", help: "A JSON Schema that the answer must match; prints JSON" } },
  examples: [
    'orcr agent ask --name why -p "Why does the build fail?"',
    'git diff | orcr agent ask --name "review_{rand}" -a codex --timeout 10m -p -',
    'orcr agent ask --name triage --schema verdict.json -p "Is this bug a regression?"',
  ],
  async run(invocation) {
    const { schema, ...values } = invocation.options;
    const shape =
      schema === undefined ? undefined : (await import("../../../client/answers/json-schema.js")).shapeOfFile(schema);
    const input = await runInput({ ...invocation, options: values });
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
