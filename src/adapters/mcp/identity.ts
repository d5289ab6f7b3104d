import type { AuthInfo } from "@modelcontextprotocol/server";
import { type AgentRuntime, readActor } from "../../core/index.js";
import type { Caller } from "../tools/options.js";
import type { Incoming } from "./http.js";
import type { MCPServerOptions, MCPSession } from "./options.js";

export const UNAUTHENTICATED = "The credential is missing, not valid or expired.";

/** Finds who sent one request. Nothing is remembered, so a session never lends its identity to another credential. */
export type Identify = (
  authInfo: AuthInfo | undefined,
  http?: Pick<Incoming, "header" | "request">,
) => Promise<Caller | undefined>;

function sessionOf(...[authInfo, http]: Parameters<Identify>): MCPSession {
  if (!http) return { authInfo, token: authInfo?.token };
  return {
    authInfo,
    token: authInfo?.token ?? /^Bearer +(\S+)$/i.exec(http.header("authorization") ?? "")?.[1],
    get request() {
      return http.request();
    },
  };
}

export function identifier(runtime: AgentRuntime, options: MCPServerOptions): Identify {
  return async (authInfo, http) => {
    const expiresAt = authInfo?.expiresAt;
    if (expiresAt !== undefined && !(expiresAt * 1000 > runtime.now().getTime())) return undefined;
    try {
      const found = await options.createContext(sessionOf(authInfo, http));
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
