import type { GcMode } from "../../../contract/agent.js";
import { command, parseCount } from "../command.js";
import { readPrompt } from "../input.js";

export const resume = command({
  name: "agent resume",
  summary: "Bring an ended agent back with its conversation",
  args: ["TARGET"],
  options: {
    prompt: { short: "p", value: "TEXT", help: "Its next prompt; - reads it from standard input" },
    gc: { value: "MODE", help: "auto, immediate or never (default: what it had, but auto in place of immediate)" },
    "max-tokens": { value: "N", help: "A new cap, which counts what it has used so far (default: what it had)" },
  },
  examples: ['orcr agent resume fix -p "Now add a test for it"'],
  async run({ client, options, args: [target = ""] }) {
    const prompt = options.prompt === undefined ? undefined : await readPrompt(options.prompt);
    const maxTokens = parseCount(options["max-tokens"], "--max-tokens");
    const result = await client.call("agent.resume", {
      target,
      prompt,
      maxTokens,
      gc: options.gc as GcMode | undefined,
    });
    return { result, text: `${result.agent.path} ${result.agent.uuid}` };
  },
});
