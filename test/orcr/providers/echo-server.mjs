// An MCP server with one tool, which repeats its input and the value of ECHO_SECRET.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

serveStdio(() => {
  const server = new McpServer({ name: "echo", version: "1" });
  server.registerTool(
    "repeat",
    { description: "Repeats a word.", inputSchema: z.object({ word: z.string() }) },
    ({ word }) => ({
      content: [{ type: "text", text: `${word} ${process.env.ECHO_SECRET}` }],
    }),
  );
  return server;
});
