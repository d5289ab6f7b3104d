import { oneLine, wholeQuestion } from "../../../contract/text.js";
import { command } from "../command.js";
import { table } from "../output.js";

export const show = command({
  name: "agent show",
  summary: "Show all that is known of an agent, with the whole of any question or plan",
  args: ["TARGET"],
  examples: ["orcr agent show fix"],
  async run({ client, args: [target = ""] }) {
    const result = await client.call("agent.get", { target });
    const { questions = [], last_screen, ...fields } = result.agent;
    const rows = Object.entries(fields).flatMap(([name, value]) =>
      value === null ? [] : [[name, oneLine(`${value}`)]],
    );
    const screen = last_screen ? [`Its last screen:\n${last_screen.trimEnd()}`] : [];
    return { result, text: [table(rows), ...questions.map(wholeQuestion), ...screen].join("\n\n") };
  },
});

export const screen = command({
  name: "agent screen",
  summary: "Print what is on an agent's screen",
  args: ["TARGET"],
  examples: ["orcr agent screen fix"],
  async run({ client, args: [target = ""] }) {
    const result = await client.call("agent.screen", { target });
    return { result, text: result.text.trimEnd() };
  },
});
