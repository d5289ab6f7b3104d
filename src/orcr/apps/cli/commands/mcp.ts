import { command } from "../command.js";

export const mcp = command({
  name: "mcp",
  summary: "Serve orcr to an MCP client on standard input and output",
  examples: ["orcr mcp"],
  async run({ client }) {
    const [{ methods }, { serveMcp }] = await Promise.all([
      client.call("api.schema", {}),
      import("../../mcp/serve.js"),
    ]);
    await serveMcp(methods);
    return undefined;
  },
});
