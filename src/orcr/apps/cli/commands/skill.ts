import { installSkill } from "../../../client/local/skill.js";
import { command } from "../command.js";

export const install = command({
  name: "skill install",
  summary: "Teach your agents how to use orcr",
  options: {
    agent: {
      short: "a",
      value: "PROVIDER",
      multiple: true,
      help: "Only for this provider (default: all that are installed)",
    },
    dir: { value: "DIR", help: "Into this folder of skills, such as .claude/skills" },
  },
  examples: ["orcr skill install", "orcr skill install --dir .claude/skills"],
  async run({ client, options }) {
    const { installed } = installSkill(client, options);
    const lines = installed.map(({ path, backup }) => path + (backup ? ` (the earlier one is now ${backup})` : ""));
    return { result: { installed }, text: lines.join("\n") };
  },
});
