import { ProtocolError, ProtocolErrorCode, Server, type ServerContext } from "@modelcontextprotocol/server";
import { CapabilityError, optionRules, toModelError } from "../../core/index.js";
import { VERSION } from "../../version.js";
import type { Caller } from "../tools/options.js";
import type { Toolbox } from "../tools/toolbox.js";
import { callTool } from "./calls.js";
import { UNAUTHENTICATED } from "./identity.js";
import { toMcpTool } from "./listing.js";
import type { MCPServerOptions } from "./options.js";

export type Era = "legacy" | "modern";
export type CallerOf = (context: ServerContext) => Promise<Caller | undefined> | Caller | undefined;
/** Makes the SDK's server for one connection, or for one HTTP request. */
export type ServerFactory = (era: Era, callerOf: CallerOf) => Server;

interface CallParams {
  name: string;
  arguments?: unknown;
}

const isCallParams = (params: unknown): params is CallParams =>
  optionRules.isRecord(params) && typeof params.name === "string" && optionRules.isRecord(params.arguments ?? {});

export function serverFactory(toolbox: Toolbox, options: MCPServerOptions): ServerFactory {
  const { serverInfo = { name: "orpc-agent", version: VERSION }, instructions } = options;

  /** The SDK sends the message of whatever is thrown, word for word. */
  function conceal(error: unknown, signal: AbortSignal): ProtocolError {
    if (error instanceof ProtocolError) return error;
    if (!(error instanceof CapabilityError || signal.aborted)) toolbox.runtime.report("An MCP request failed", error);
    const { message, code, retryable } = toModelError(error);
    return new ProtocolError(ProtocolErrorCode.InternalError, message, { code, retryable });
  }

  return (era, callerOf) => {
    async function asCaller<T>(context: ServerContext, work: (caller: Caller) => Promise<T>): Promise<T> {
      try {
        const caller = await callerOf(context);
        if (!caller)
          throw new ProtocolError(ProtocolErrorCode.InvalidRequest, UNAUTHENTICATED, { code: "UNAUTHENTICATED" });
        return await work(caller);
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
    const call = ({ name, arguments: args }: CallParams, context: ServerContext) =>
      asCaller(context, (caller) =>
        callTool({ toolbox, server, isModern, caller, request: context.mcpReq, name, args }),
      );
    if (isModern) server.setRequestHandler("tools/call", ({ params }, context) => call(params, context));
    else {
      // A named handler has its request parsed twice and its result once, which costs more than governing the call.
      server.fallbackRequestHandler = async ({ method, params }, context) => {
        if (method !== "tools/call") throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found");
        if (isCallParams(params)) return await call(params, context);
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, "A call needs a name, and an object of arguments.");
      };
    }
    return server;
  };
}
