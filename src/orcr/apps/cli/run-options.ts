// What starting an agent and adding a task have in common.

import { resolve } from "node:path";
import { parseLabels } from "../../client/pool/membership.js";
import type { Input } from "../../contract/index.js";
import type { CommandCall } from "./command.js";
import { parseCount } from "./command.js";
import { readPrompt } from "./input.js";

const MAX_TOKENS = { value: "N", help: "Stop it once it has used more tokens than this (default: never)" } as const;

export const RUN_OPTIONS = {
  name: { value: "NAME", help: "One segment of a-z, 0-9, _ and -; {rand} gives five random characters" },
  path: { value: "PATH", help: "Several segments, such as review/api/worker_1, in place of --name" },
  agent: { short: "a", value: "PROVIDER", help: "Which program to run (default: defaults.agent)" },
  prompt: { short: "p", value: "TEXT", help: "The first prompt; - reads it from standard input" },
  gc: { value: "MODE", help: "auto (park, then reap), immediate (end after the first answer) or never" },
  model: { value: "MODEL", help: "Passed on to the provider" },
  effort: { value: "EFFORT", help: "Passed on to the provider" },
  cwd: { value: "DIR", help: "The folder to work in (default: this one)" },
  timeout: { value: "DURATION", help: "End the agent this long after it starts, such as 10m (default: never)" },
  "max-tokens": MAX_TOKENS,
  permissions: { value: "MODE", help: "read-only, ask or bypass (default: defaults.permissions)" },
  worktree: { help: "Work in a new git worktree, on a branch of its own" },
  base: { value: "REF", help: "Where the worktree starts, as that is at the launch (default: the current branch)" },
  unattended: { help: "Refuse at once whatever would wait for a person" },
  reuse: { help: "If an active agent has the path, give that one, and send it no prompt" },
  trust: { help: "Tell the provider that the folder is trusted" },
  pool: { value: "NAME", help: "Run it on a worker of this pool; --cwd then starts from the worker's first root" },
  label: { value: "KEY=VALUE", multiple: true, help: "Only on a worker with this label" },
  retry: { value: "N", help: "Start it again elsewhere, up to N times, if its machine is lost (default: 0)" },
} as const;

export async function readRunInput({
  options: given,
  rest,
}: Pick<CommandCall<typeof RUN_OPTIONS>, "options" | "rest">): Promise<Input<"agent.run">> {
  const { label, retry, "max-tokens": tokens, ...values } = given;
  const placement = { labels: parseLabels(label), retry: parseCount(retry, "--retry") };
  const cwd = values.pool === undefined ? resolve(values.cwd ?? ".") : values.cwd;
  const prompt = values.prompt === undefined ? undefined : await readPrompt(values.prompt);
  const args = rest.length > 0 ? rest : undefined;
  const maxTokens = parseCount(tokens, "--max-tokens");
  // The server checks each value.
  return { ...values, ...placement, prompt, args, cwd, maxTokens } as Input<"agent.run">;
}
