// Serves 300 tools: node mcp-server.mjs governed|by-hand|by-hand-json stdio|http. Over HTTP it prints its port.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMCPServer } from "orpc-agent/mcp";
import { z } from "zod";
import { governed, handWritten } from "./hand-written.mjs";
import { caller, manyProcedures } from "./workload.mjs";

const [kind, transport] = process.argv.slice(2);
const router = manyProcedures(300);
const tools = new Map(handWritten(router).map((tool) => [tool.name, tool]));
const listing = Array.from(tools.values(), ({ name, description, inputSchema, outputSchema }) => ({
  name,
  description,
  inputSchema: z.toJSONSchema(inputSchema, { io: "input" }),
  outputSchema: z.toJSONSchema(outputSchema),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
}));

/** The SDK's low-level server, with the listing made once and nothing registered for each request. */
function byHand() {
  const server = new Server({ name: "by-hand", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools: listing }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const { inputSchema, execute } = tools.get(params.name);
    const output = await execute(inputSchema.parse(params.arguments));
    return { content: [{ type: "text", text: JSON.stringify(output) }], structuredContent: output };
  });
  return server;
}

/** Answers older revisions with JSON, where `createMcpHandler` gives them an event stream. */
async function answerWithJson(request, response) {
  if (request.method !== "POST") return void response.writeHead(405).end();
  const exchange = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  response.on("close", () => void exchange.close());
  await byHand().connect(exchange);
  await exchange.handleRequest(request, response, await json(request));
}

const mcp = {
  governed: () => createMCPServer(governed(router), { createContext: () => caller }),
  "by-hand": () => ({ connect: () => serveStdio(byHand), listener: toNodeHandler(createMcpHandler(byHand)) }),
  "by-hand-json": () => ({ listener: answerWithJson }),
}[kind]();

if (transport === "stdio") await mcp.connect();
else {
  const server = createServer(mcp.listener).listen(0, "127.0.0.1", () => console.log(server.address().port));
  process.stdin.resume().on("end", () => process.exit());
}
