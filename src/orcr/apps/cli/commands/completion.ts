import { invalidRequest } from "../../../contract/errors.js";
import { command } from "../command.js";
import { SCRIPTS, SHELLS } from "../shells.js";

export const completion = command({
  name: "completion",
  summary: "Print the script that completes orcr's commands, options and names in bash, zsh or fish",
  args: ["SHELL"],
  rest: "WORDS...",
  examples: ["orcr completion bash >> ~/.bashrc", "orcr completion fish > ~/.config/fish/completions/orcr.fish"],
  async run({ client, args: [given], rest }) {
    const shell = SHELLS.find((name) => name === given);
    if (!shell) throw invalidRequest(`SHELL is one of ${SHELLS.join(", ")}, not ${JSON.stringify(given)}.`);
    if (rest.length === 0) return { result: { script: SCRIPTS[shell] }, text: SCRIPTS[shell] };
    const words = await (await import("../complete.js")).complete(client, rest);
    return { result: { words }, text: words.join("\n") || undefined, exitCode: words.length > 0 ? 0 : 1 };
  },
});
