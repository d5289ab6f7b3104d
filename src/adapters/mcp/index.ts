import type { IncomingMessage, ServerResponse } from "node:http";
import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/server";
import { type AgentRuntime, type RouterContext, untyped } from "../../core/index.js";
import { assertAdapterArguments } from "../tools/options.js";
import { Toolbox } from "../tools/toolbox.js";
import { type MCPConnection, serveConnection } from "./connection.js";
import { type FetchOptions, serveHttp } from "./http.js";
import { identifier } from "./identity.js";
import { type MCPServerOptions, mcpOptionsRule } from "./options.js";
import { serverFactory } from "./protocol.js";
import { LineTransport } from "./stdio.js";

export type { AuthInfo } from "@modelcontextprotocol/server";
export type { JsonValue, SchemaProfile, ToolApprovalOptions, ToolResult } from "../tools/index.js";
export type { MCPSession } from "./options.js";
export type { FetchOptions, MCPConnection, MCPServerOptions };

export interface MCPServer {
  /** Serves one client over a transport of the SDK, or a pair of streams. @default this process's stdin and stdout */
  connect(transport?: Transport | { input: Readable; output: Writable }): Promise<MCPConnection>;
  /** Answers one Streamable HTTP request. */
  fetch(request: Request, options?: FetchOptions): Promise<Response>;
  /** `fetch` as a listener for `node:http` or Express. It takes `authInfo` from `request.auth`, and never rejects. */
  listener(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Hangs up, and cancels the calls in flight. */
  close(): Promise<void>;
}

/** Serves the capabilities that are exposed on `mcp`. Throws if a name or schema among them would not do. */
export function createMCPServer<TRouter>(
  typedRuntime: AgentRuntime<TRouter>,
  options: MCPServerOptions<RouterContext<TRouter>>,
): MCPServer {
  assertAdapterArguments("MCP server options", typedRuntime, options, mcpOptionsRule);
  const runtime = untyped(typedRuntime);
  const { maxMessageBytes = 2 * runtime.inspect().defaults.maxInputBytes } = options;
  const createServer = serverFactory(new Toolbox(runtime, "mcp", options), options);
  const identify = identifier(runtime, options);
  const http = serveHttp(createServer, identify, options, maxMessageBytes);
  const connections = new Set<MCPConnection>();
  let nodeHandler: ReturnType<typeof loadNodeHandler> | undefined;

  /** Loaded on first use, since a server on stdio has no need of it. */
  async function loadNodeHandler() {
    const { toNodeHandler } = await import("@modelcontextprotocol/node");
    return toNodeHandler(http, { maxRequestBodySize: maxMessageBytes });
  }

  return {
    async connect(given = { input: process.stdin, output: process.stdout }) {
      const transport = "send" in given ? given : new LineTransport(given.input, given.output, maxMessageBytes);
      const connection = serveConnection(transport, createServer, identify);
      connections.add(connection);
      void connection.closed.then(() => connections.delete(connection));
      return connection;
    },
    fetch: http.fetch,
    async listener(request, response) {
      try {
        nodeHandler ??= loadNodeHandler();
        await (await nodeHandler)(request, response, request.readableEnded ? Object(request).body : undefined);
      } catch (cause) {
        runtime.report("An MCP request failed", cause);
        response.destroy();
      }
    },
    async close() {
      await Promise.all([http.close(), ...Array.from(connections, (connection) => connection.close())]);
    },
  };
}
