import { type AuthInfo, OAuthErrorCode } from "@modelcontextprotocol/server";
import type { AgentRuntime } from "../../core/index.js";
import { readActor } from "../../core/internal.js";
import type { Incoming } from "./incoming.js";
import type { MCPCaller, MCPServerOptions, MCPSession } from "./options.js";

/** A client that hears the first signs in again, and may throw a good token away. On the second it only waits. */
export const REFUSALS = {
  UNAUTHENTICATED: "The credential is missing, not valid or expired.",
  UNAVAILABLE: "The credential could not be checked. Try again later.",
};

export type Identity = MCPCaller | keyof typeof REFUSALS;

type HttpParts = Pick<Incoming, "header" | "request">;

/** Finds who sent one request. Nothing is remembered, so a session never lends its identity to another credential. */
export type Identify = (authInfo: AuthInfo | undefined, http?: HttpParts) => Promise<Identity>;

/** How the MCP SDK, oRPC and this library say that a credential is bad. */
const BAD_CREDENTIAL: unknown[] = [OAuthErrorCode.InvalidToken, "UNAUTHORIZED", "UNAUTHENTICATED"];

function sessionOf(authInfo: AuthInfo | undefined, http: HttpParts | undefined): MCPSession {
  if (!http) return { authInfo, token: authInfo?.token };
  return {
    authInfo,
    token: authInfo?.token ?? /^Bearer +(\S+)$/i.exec(http.header("authorization") ?? "")?.[1],
    get request() {
      return http.request();
    },
  };
}

/** `verify` reads a request's `Authorization` header, in the place of the application's own middleware. */
export function identifier(
  runtime: AgentRuntime,
  options: MCPServerOptions,
  verify?: (authorization: string | undefined) => Promise<AuthInfo>,
): Identify {
  return async (given, http) => {
    try {
      const authInfo = verify && http ? await verify(http.header("authorization") ?? undefined) : given;
      const expiresAt = authInfo?.expiresAt;
      if (expiresAt !== undefined && !(expiresAt * 1000 > runtime.now().getTime())) return "UNAUTHENTICATED";
      const found = await options.createContext(sessionOf(authInfo, http));
      if (!found) return "UNAUTHENTICATED";
      const actor = readActor(found.actor);
      if (!actor) throw new TypeError("createContext must return { actor: { id, kind }, context }, or nothing.");
      // Over HTTP, a caller whose scopes are unknown has none.
      const scopes = found.scopes ?? authInfo?.scopes ?? (http && []);
      if (scopes !== undefined && !Array.isArray(scopes)) throw new TypeError("scopes must be an array of strings.");
      return { actor, context: found.context, correlationId: found.correlationId, scopes };
    } catch (cause) {
      if (BAD_CREDENTIAL.includes(Object(cause).code)) return "UNAUTHENTICATED";
      runtime.report("Verifying a token or createContext failed, so an MCP request was refused", cause);
      return "UNAVAILABLE";
    }
  };
}
