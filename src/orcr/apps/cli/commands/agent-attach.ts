import { attachToAgent } from "../../../client/attach.js";
import { invalidRequest } from "../../../contract/errors.js";
import { command } from "../command.js";

export const attach = command({
  name: "agent attach",
  summary: "Show an agent's pane in this terminal",
  args: ["TARGET"],
  options: { takeover: { help: "Detach whoever else is attached" } },
  examples: ["orcr agent attach fix"],
  async run({ client, options: { takeover }, args: [target = ""] }) {
    if (!process.stdin.isTTY) {
      const { path } = (await client.call("agent.get", { target })).agent;
      throw invalidRequest(`Attaching needs a terminal. To read the agent instead: orcr agent logs /${path}`);
    }
    const result = await attachToAgent(client, target, takeover);
    return { result, exitCode: result.exit_code === 0 ? 0 : 1 };
  },
});
