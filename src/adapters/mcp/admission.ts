import {
  type AuthInfo,
  localhostAllowedHostnames,
  ProtocolErrorCode,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";
import type { ReadHeader } from "./exchange.js";
import { UNAUTHENTICATED } from "./identity.js";
import type { MCPServerOptions } from "./options.js";

/** An HTTP response with a JSON body, or none. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string | Buffer<ArrayBuffer> | undefined;
}

/** The code that the SDK gives refusals of the transport's own. */
export const REFUSED = -32000;
export const JSON_TYPE = { "content-type": "application/json" };

export const refusal = (status: number, code: number, message: string, headers?: Record<string, string>): Reply => ({
  status,
  headers: { ...JSON_TYPE, ...headers },
  text: JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }),
});

const lowerCase = (name: string) => name.toLowerCase();

/** Keeps web pages out: through DNS rebinding, any of them could reach a server on loopback. */
export function siteGuard({ allowedHosts = localhostAllowedHostnames(), allowedOrigins }: MCPServerOptions) {
  const hosts = allowedHosts.filter((host) => host !== "*").map(lowerCase);
  const isAnyHost = hosts.length < allowedHosts.length;
  const origins = allowedOrigins?.map(lowerCase) ?? hosts;
  return (header: ReadHeader): Reply | undefined => {
    if (!isAnyHost && !validateHostHeader(header("host"), hosts).ok) {
      return refusal(403, REFUSED, "This Host is not among the server's allowedHosts.");
    }
    if (validateOriginHeader(header("origin"), origins).ok) return undefined;
    return refusal(403, REFUSED, "This Origin is not among the server's allowedOrigins.");
  };
}

export function challenge(header: ReadHeader, authInfo: AuthInfo | undefined): Reply {
  const error = authInfo || header("authorization") ? ' error="invalid_token"' : "";
  return refusal(401, ProtocolErrorCode.InvalidRequest, UNAUTHENTICATED, { "www-authenticate": `Bearer${error}` });
}
