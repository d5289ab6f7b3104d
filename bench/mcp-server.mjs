// Serves 300 tools: node mcp-server.mjs governed|by-hand stdio|http. Over HTTP it prints its port.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createAgentRuntime, createCapabilityRegistry } from "orpc-agent";
import { createMCPServer } from "orpc-agent/mcp";
import { handWritten } from "./hand-written.mjs";
import { caller, manyProcedures } from "./workload.mjs";

const [kind, transport] = process.argv.slice(2);
const router = manyProcedures(300);
const tools = handWritten(router);

function byHand() {
  const server = new McpServer({ name: "by-hand", version: "1.0.0" });
  for (const { name, description, inputSchema, execute } of tools) {
    server.registerTool(name, { description, inputSchema }, async (input) => {
      const output = await execute(input);
      return { content: [{ type: "text", text: JSON.stringify(output) }], structuredContent: output };
    });
  }
  return server;
}

const mcp =
  kind === "governed"
    ? createMCPServer(createAgentRuntime({ registry: createCapabilityRegistry(router) }), {
        createContext: () => caller,
      })
    : { connect: () => serveStdio(byHand), listener: toNodeHandler(createMcpHandler(byHand)) };

if (transport === "stdio") await mcp.connect();
else {
  const server = createServer(mcp.listener).listen(0, "127.0.0.1", () => console.log(server.address().port));
  process.stdin.resume().on("end", () => process.exit());
}
