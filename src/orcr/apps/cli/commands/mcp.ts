import { command } from "../command.js";

export const mcp = command({
  name: "mcp",
  summary: "Serve orcr to an MCP client on standard input and output",
  examples: ["orcr mcp"],
  async run() {
    await (await import("../../mcp/serve.js")).serveMcp();
    return undefined;
  },
});
