// Which web pages may reach the server.
import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server";
import { type HttpReply, type PlainReply, REFUSED, type ReadHeader, refusal } from "./incoming.js";
import type { MCPServerOptions } from "./options.js";

const lowerCase = (name: string) => name.toLowerCase();

/** Keeps web pages out: through DNS rebinding, any of them could reach a server on loopback. */
export function siteGuard({ auth, allowedHosts, allowedOrigins }: MCPServerOptions) {
  const named = allowedHosts ?? [...localhostAllowedHostnames(), ...(auth ? [new URL(auth.resource).hostname] : [])];
  const hosts = named.filter((host) => host !== "*").map(lowerCase);
  const isAnyHost = hosts.length < named.length;
  const origins = allowedOrigins?.map(lowerCase) ?? hosts;
  return {
    refuseHost: (header: ReadHeader) =>
      isAnyHost || validateHostHeader(header("host"), hosts).ok
        ? undefined
        : refusal(403, REFUSED, "This Host is not among the server's allowedHosts."),
    refuseOrigin: (header: ReadHeader) =>
      validateOriginHeader(header("origin"), origins).ok
        ? undefined
        : refusal(403, REFUSED, "This Origin is not among the server's allowedOrigins."),
  };
}

/** A browser sends it with no credential. GET and DELETE are allowed so that a client can read their 405. */
export const preflight = (header: ReadHeader): PlainReply => ({
  status: 204,
  headers: {
    "access-control-allow-methods": "POST, GET, DELETE",
    "access-control-allow-headers": header("access-control-request-headers") ?? "",
    "access-control-max-age": "7200",
  },
  text: undefined,
});

/** Lets a page of an allowed origin read the reply. */
export function sharedWith(origin: string, reply: HttpReply): HttpReply {
  const cors = {
    "access-control-allow-origin": origin,
    "access-control-expose-headers": "Mcp-Session-Id, WWW-Authenticate, Retry-After",
    vary: "Origin",
  };
  if (!("response" in reply)) return { ...reply, headers: { ...reply.headers, ...cors } };
  for (const [name, value] of Object.entries(cors)) reply.response.headers.set(name, value);
  return reply;
}
