import type { IncomingMessage, ServerResponse } from "node:http";
import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/server";
import type { AgentRuntime, RouterContext } from "../../core/index.js";
import { untyped } from "../../core/internal.js";
import { assertAdapterArguments } from "../tools/options.js";
import { Toolbox } from "../tools/toolbox.js";
import { type MCPConnection, serveConnection } from "./connection.js";
import { Dispatcher } from "./dispatch.js";
import { HttpEndpoint } from "./http.js";
import { identifier } from "./identity.js";
import type { FetchOptions } from "./incoming.js";
import { answerFetch, answerNode } from "./mounts.js";
import { type MCPServerOptions, mcpOptionsRule } from "./options.js";
import { serverFactory } from "./protocol.js";
import { LineTransport } from "./stdio.js";

export type { AuthInfo } from "@modelcontextprotocol/server";
export type { JsonValue, SchemaProfile, ToolApprovalOptions, ToolResult } from "../tools/index.js";
export type { MCPAuthOptions, MCPCaller, MCPSession } from "./options.js";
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

/** Proxies commonly give a silent response a minute. */
const MAX_SILENCE_MS = 45_000;

/** Serves the capabilities that are exposed on `mcp`. Throws if a name or schema among them would not do. */
export function createMCPServer<TRouter>(
  typedRuntime: AgentRuntime<TRouter>,
  options: MCPServerOptions<RouterContext<TRouter>>,
): MCPServer {
  assertAdapterArguments("MCP server options", typedRuntime, options, mcpOptionsRule);
  const runtime = untyped(typedRuntime);
  const { defaults, approvals } = runtime.inspect();
  const { maxMessageBytes = 2 * defaults.maxInputBytes } = options;
  const toolbox = new Toolbox(runtime, "mcp", options);
  const createServer = serverFactory(toolbox, options);
  function isSlow(name: unknown): boolean {
    const entry = toolbox.find(name);
    if (!entry) return false;
    return (
      !entry.capability ||
      (entry.capability.meta.timeoutMs ?? defaults.timeoutMs) > MAX_SILENCE_MS ||
      approvals.hasHandler
    );
  }
  function mayAskRequester(name: unknown): boolean {
    const entry = toolbox.find(name);
    return entry !== undefined && (!entry.capability || toolbox.mayAskRequester(entry));
  }
  const dispatcher = new Dispatcher(createServer, { isSlow, mayAskRequester });
  const http = new HttpEndpoint(toolbox, dispatcher, options, maxMessageBytes);
  const connections = new Set<MCPConnection>();

  return {
    async connect(given = { input: process.stdin, output: process.stdout }) {
      const transport = "send" in given ? given : new LineTransport(given.input, given.output, maxMessageBytes);
      const connection = serveConnection(transport, createServer, identifier(runtime, options));
      connections.add(connection);
      void connection.closed.then(() => connections.delete(connection));
      return connection;
    },
    fetch: (request, given) => answerFetch(http, request, given),
    async listener(request, response) {
      try {
        await answerNode(http, request, response);
      } catch (cause) {
        runtime.report("An MCP request failed", cause);
        response.destroy();
      }
    },
    async close() {
      await Promise.all([dispatcher.close(), ...Array.from(connections, (connection) => connection.close())]);
    },
  };
}
