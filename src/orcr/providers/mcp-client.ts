// Runs inside a program that has no MCP client of its own.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { McpServer } from "./provider.js";

/** A tool may wait for another agent, or for a person. */
const CALL_TIMEOUT_MS = 24 * 60 * 60 * 1000;

export async function connectMcp({ command, args, variables }: McpServer) {
  const env = Object.fromEntries(
    variables.flatMap((name) => (name in process.env ? [[name, `${process.env[name]}`]] : [])),
  );
  const client = new Client({ name: "orcr", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env, stderr: "ignore" }));
  return {
    tools: async () => (await client.listTools()).tools,
    async call(name: string, input: Record<string, unknown>, signal?: AbortSignal) {
      const { content, isError } = await client.callTool(
        { name, arguments: input },
        { signal, timeout: CALL_TIMEOUT_MS },
      );
      return {
        text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
        failed: isError === true,
      };
    },
    close: () => client.close(),
  };
}
