import { ProtocolError, ProtocolErrorCode, Server, type ServerContext } from "@modelcontextprotocol/server";
import { CapabilityError, toModelError } from "../../core/index.js";
import { VERSION } from "../../version.js";
import type { Toolbox } from "../tools/toolbox.js";
import { callTool } from "./calls.js";
import type { McpChannel } from "./channel.js";
import { REFUSALS } from "./identity.js";
import { toMcpTool } from "./listing.js";
import type { MCPCaller, MCPServerOptions } from "./options.js";

const MAX_TOOL_CALL_ID = 128;

export type ServerFactory = (channel: McpChannel) => Server;

/** MCP has no field for the model's own id of a call. Claude Code and Codex each send it; else the request's stands in. */
function toolCallIdOf({ id, _meta }: ServerContext["mcpReq"]): string {
  const stated = Object(_meta)["claudecode/toolUseId"] ?? Object(_meta).callId;
  return (typeof stated === "string" ? stated : String(id)).slice(0, MAX_TOOL_CALL_ID);
}

export function serverFactory(toolbox: Toolbox, options: MCPServerOptions): ServerFactory {
  const { serverInfo = { name: "orpc-agent", version: VERSION }, instructions } = options;

  /** The SDK sends the message of whatever is thrown, word for word. */
  function conceal(error: unknown, signal: AbortSignal): ProtocolError {
    if (error instanceof ProtocolError) return error;
    if (!(error instanceof CapabilityError || signal.aborted)) toolbox.runtime.report("An MCP request failed", error);
    const { message, code, retryable } = toModelError(error);
    return new ProtocolError(ProtocolErrorCode.InternalError, message, { code, retryable });
  }

  return (channel) => {
    async function asCaller<T>(context: ServerContext, work: (caller: MCPCaller) => Promise<T>): Promise<T> {
      try {
        const caller = await channel.identify(context);
        if (typeof caller !== "string") return await work(caller);
        const code = caller === "UNAVAILABLE" ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidRequest;
        throw new ProtocolError(code, REFUSALS[caller], { code: caller });
      } catch (error) {
        throw conceal(error, context.mcpReq.signal);
      }
    }

    const server = new Server(serverInfo, { capabilities: { tools: {} }, instructions });
    server.setRequestHandler("tools/list", (_request, context) =>
      asCaller(context, async (caller) => ({
        tools: (await toolbox.list(caller, context.mcpReq.signal)).map(toMcpTool),
      })),
    );
    server.setRequestHandler("tools/call", ({ params: { name, arguments: args } }, context) =>
      asCaller(context, (caller) => {
        const request = context.mcpReq;
        const origin = { toolCallId: toolCallIdOf(request), signal: request.signal, ...caller };
        return callTool({ toolbox, server, channel, origin, request, name, args });
      }),
    );
    return server;
  };
}
