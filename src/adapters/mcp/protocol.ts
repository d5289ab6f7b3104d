import { ProtocolError, ProtocolErrorCode, Server, type ServerContext } from "@modelcontextprotocol/server";
import { CapabilityError, toModelError } from "../../core/index.js";
import { VERSION } from "../../version.js";
import type { Toolbox } from "../tools/toolbox.js";
import { callTool } from "./calls.js";
import { type Identity, REFUSALS } from "./identity.js";
import { toMcpTool } from "./listing.js";
import type { MCPCaller, MCPServerOptions } from "./options.js";

export type Era = "legacy" | "modern";

/** One connection, or one HTTP request. */
export interface Channel {
  era: Era;
  identify(context: ServerContext): Promise<Identity> | Identity;
  /** Whether the client can be sent anything before a call's result. */
  canStream: boolean;
}

export type ServerFactory = (channel: Channel) => Server;

export function serverFactory(toolbox: Toolbox, options: MCPServerOptions): ServerFactory {
  const { serverInfo = { name: "orpc-agent", version: VERSION }, instructions } = options;

  /** The SDK sends the message of whatever is thrown, word for word. */
  function conceal(error: unknown, signal: AbortSignal): ProtocolError {
    if (error instanceof ProtocolError) return error;
    if (!(error instanceof CapabilityError || signal.aborted)) toolbox.runtime.report("An MCP request failed", error);
    const { message, code, retryable } = toModelError(error);
    return new ProtocolError(ProtocolErrorCode.InternalError, message, { code, retryable });
  }

  return ({ era, identify, canStream }) => {
    async function asCaller<T>(context: ServerContext, work: (caller: MCPCaller) => Promise<T>): Promise<T> {
      try {
        const caller = await identify(context);
        if (typeof caller !== "string") return await work(caller);
        const code = caller === "UNAVAILABLE" ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidRequest;
        throw new ProtocolError(code, REFUSALS[caller], { code: caller });
      } catch (error) {
        throw conceal(error, context.mcpReq.signal);
      }
    }

    const server = new Server(serverInfo, { capabilities: { tools: {} }, instructions });
    const isModern = era === "modern";
    server.setRequestHandler("tools/list", (_request, context) =>
      asCaller(context, async (caller) => ({
        tools: (await toolbox.list(caller, context.mcpReq.signal)).map(toMcpTool),
      })),
    );
    server.setRequestHandler("tools/call", ({ params: { name, arguments: args } }, context) =>
      asCaller(context, (caller) =>
        callTool({ toolbox, server, isModern, canStream, caller, request: context.mcpReq, name, args }),
      ),
    );
    return server;
  };
}
