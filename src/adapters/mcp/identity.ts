import type { AuthInfo } from "@modelcontextprotocol/server";
import { type AgentRuntime, readActor } from "../../core/index.js";
import type { Caller } from "../tools/options.js";
import type { MCPServerOptions } from "./options.js";

export const UNAUTHENTICATED = "The credential is missing, not valid or expired.";

/** Finds who sent one request. Nothing is remembered, so a session never lends its identity to another credential. */
export type Identify = (authInfo: AuthInfo | undefined, request: Request | undefined) => Promise<Caller | undefined>;

const bearerToken = (request: Request | undefined) =>
  /^Bearer +(\S+)$/i.exec(request?.headers.get("authorization") ?? "")?.[1];

export function identifier(runtime: AgentRuntime, options: MCPServerOptions): Identify {
  return async (authInfo, request) => {
    const expiresAt = authInfo?.expiresAt;
    if (expiresAt !== undefined && !(expiresAt * 1000 > runtime.now().getTime())) return undefined;
    try {
      const found = await options.createContext({ authInfo, request, token: authInfo?.token ?? bearerToken(request) });
      if (!found) return undefined;
      const actor = readActor(found.actor);
      if (!actor) throw new TypeError("It must return { actor: { id, kind }, context }, or nothing.");
      return { actor, context: found.context, correlationId: found.correlationId };
    } catch (cause) {
      runtime.report("createContext failed, so an MCP request was refused", cause);
      return undefined;
    }
  };
}
