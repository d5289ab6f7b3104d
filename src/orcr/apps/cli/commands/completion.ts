import { invalidRequest } from "../../../contract/errors.js";
import { command } from "../command.js";
import { SCRIPTS, SHELLS } from "../shells.js";

/** The line with each option's value as a word of its own, and the start of the last word that is not to be replaced. */
function plainWords(given: string[]): { line: string[]; kept: string } {
  const before = given.slice(["--json", "help"].includes(given[0] ?? "") && given.length > 1 ? 1 : 0);
  // bash makes a word of the "=" in `--status=ready`, and the other shells do not.
  if (before.at(-1) === "=") before.push("");
  const [, option, list = "", typed = ""] = /^(?:(--[\w-]+)=)?(.*,)?(.*)$/s.exec(before.pop() ?? "") ?? [];
  const line = [...before.filter((word) => word !== "="), ...(option ? [option] : []), typed];
  return { line, kept: (option ? `${option}=` : "") + list };
}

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
    const { line, kept } = plainWords(rest);
    const words = (await (await import("../complete.js")).complete(client, line)).map((word) => kept + word);
    return { result: { words }, text: words.join("\n") || undefined, exitCode: words.length > 0 ? 0 : 1 };
  },
});
