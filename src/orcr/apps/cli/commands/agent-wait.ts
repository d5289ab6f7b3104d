import type { Client } from "../../../client/client.js";
import { failureOf, wait as waitFor } from "../../../client/wait.js";
import { EXIT_CODES } from "../../../contract/errors.js";
import { hasWildcard } from "../../../contract/paths.js";
import type { Agent } from "../../../contract/schemas/agent.js";
import { command } from "../command.js";
import { note, warn } from "../output.js";
import { withProgress } from "../progress.js";

const RECENT_MS = 10 * 60_000;

/** A pattern passes over ended agents, so one of a batch that crashed as it started would go unnoticed. */
async function warnOfMissed(client: Client, patterns: string[], targets: Agent[], began: number): Promise<void> {
  const known = new Set(targets.map(({ path }) => path));
  for (const pattern of patterns.filter(hasWildcard)) {
    const { agents } = await client.call("agent.ls", { pattern, status: "ended", limit: 100 });
    for (const { path, exit_reason, status_at } of agents.reverse()) {
      const wentWrong = exit_reason === "failed" || exit_reason === "lost" || exit_reason === "timeout";
      if (wentWrong && !known.has(path) && began - Date.parse(status_at) < RECENT_MS) {
        warn(`${path} had already ended (${exit_reason}), so it was not waited for. See: orcr agent logs /${path}`);
      }
      known.add(path);
    }
  }
}

export const wait = command({
  name: "agent wait",
  summary: "Wait until agents finish their turns, block or end",
  args: ["PATTERN..."],
  options: { timeout: { value: "DURATION", help: "Give up after this long, with exit code 3; the agents carry on" } },
  examples: ["orcr agent wait fix", 'orcr agent wait "review/*" --timeout 30m'],
  async run({ client, options: { timeout }, args, json }) {
    const began = Date.now();
    const result = await withProgress((onProgress) => waitFor(client, args, { timeout, onProgress }));
    await warnOfMissed(client, args, result.targets, began);
    const failed = result.targets.filter(({ ok }) => !ok);
    if (!json) for (const target of failed) if (target.blocked_detail ?? target.error) note(failureOf(target).message);
    const worst = failed.reduce((code, target) => Math.max(code, EXIT_CODES[failureOf(target).code]), 0);
    const text = result.targets.map(({ path, reason }) => `${path} ${reason}`).join("\n");
    return { result, text, exitCode: result.timed_out ? EXIT_CODES.wait_timeout : worst };
  },
});
