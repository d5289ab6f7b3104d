import { failureOf, wait as waitFor } from "../../../client/wait.js";
import { parseDuration } from "../../../contract/duration.js";
import { EXIT_CODES } from "../../../contract/errors.js";
import { command } from "../command.js";
import { note } from "../output.js";
import { withProgress } from "../progress.js";

export const wait = command({
  name: "agent wait",
  summary: "Wait until agents finish their turns, block or end",
  args: ["PATTERN..."],
  options: { timeout: { value: "DURATION", help: "Give up after this long, with exit code 3; the agents carry on" } },
  examples: ["orcr agent wait fix", 'orcr agent wait "review/*" --timeout 30m'],
  async run({ client, options: { timeout }, args, json }) {
    if (timeout !== undefined) parseDuration(timeout, "--timeout");
    const result = await withProgress((onProgress) => waitFor(client, args, { timeout, onProgress }));
    const failed = result.targets.filter(({ ok }) => !ok);
    if (!json) for (const target of failed) if (target.blocked_detail ?? target.error) note(failureOf(target).message);
    const worst = failed.reduce((code, target) => Math.max(code, EXIT_CODES[failureOf(target).code]), 0);
    const text = result.targets.map(({ path, reason }) => `${path} ${reason}`).join("\n");
    return { result, text, exitCode: result.timed_out ? EXIT_CODES.wait_timeout : worst };
  },
});
