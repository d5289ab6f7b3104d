import { randomUUID } from "node:crypto";
import {
  type AuthInfo,
  createMcpHandler,
  localhostAllowedHostnames,
  ProtocolErrorCode,
  readRequestBody,
  type Server,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";
import type { Caller } from "../tools/options.js";
import { type Identify, UNAUTHENTICATED } from "./identity.js";
import type { MCPServerOptions } from "./options.js";
import type { ServerFactory } from "./protocol.js";

export interface FetchOptions {
  /** What your own authentication found. Its `expiresAt`, in seconds, is enforced. */
  authInfo?: AuthInfo;
  /** The body, if a framework has already read it. */
  parsedBody?: unknown;
}

const SESSION = "mcp-session-id";
/** The code that the SDK gives refusals of the transport's own. */
const REFUSED = -32000;

const refusal = (status: number, code: number, message: string, headers?: Record<string, string>) =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status, headers });

/** Keeps web pages out: through DNS rebinding, any of them could reach a server on loopback. */
function siteGuard({ allowedHosts = localhostAllowedHostnames(), allowedOrigins }: MCPServerOptions) {
  const hosts = allowedHosts.filter((host) => host !== "*");
  const origins = [...(allowedOrigins ?? hosts)];
  return ({ headers, url }: Request): Response | undefined => {
    if (!allowedHosts.includes("*") && !validateHostHeader(headers.get("host") ?? new URL(url).host, hosts).ok) {
      return refusal(403, REFUSED, "This Host is not among the server's allowedHosts.");
    }
    if (validateOriginHeader(headers.get("origin"), origins).ok) return undefined;
    return refusal(403, REFUSED, "This Origin is not among the server's allowedOrigins.");
  };
}

function challenge({ headers }: Request, authInfo: AuthInfo | undefined): Response {
  const error = authInfo || headers.has("authorization") ? ' error="invalid_token"' : "";
  return refusal(401, ProtocolErrorCode.InvalidRequest, UNAUTHENTICATED, { "www-authenticate": `Bearer${error}` });
}

async function readJson(request: Request, maxBytes: number): Promise<{ body: unknown } | Response> {
  try {
    const read = await readRequestBody(request, maxBytes);
    if (read.tooLarge) return refusal(413, REFUSED, `The message is larger than ${maxBytes} bytes.`);
    return { body: JSON.parse(read.text) };
  } catch {
    return refusal(400, ProtocolErrorCode.ParseError, "Parse error: the body is not JSON.");
  }
}

/**
 * Streamable HTTP, with no state but the calls in flight. Older clients cancel a call with a second request, so
 * they are given a session id, which tells one client's request ids from another's and carries no identity.
 */
export function serveHttp(
  createServer: ServerFactory,
  identify: Identify,
  options: MCPServerOptions,
  maxBytes: number,
) {
  const guard = siteGuard(options);
  const admitted = new WeakMap<Request, { caller: Caller; callKey: string | undefined }>();
  const cancellable = new Map<string, Server>();
  const running = new Set<Server>();
  let isClosed = false;

  const handler = createMcpHandler(({ era, requestInfo }) => {
    const { caller, callKey } = admitted.get(requestInfo as Request) ?? {};
    const server = createServer(era, () => caller);
    if (era === "modern") return server;
    running.add(server);
    if (callKey) cancellable.set(callKey, server);
    server.onclose = () => {
      running.delete(server);
      if (callKey && cancellable.get(callKey) === server) cancellable.delete(callKey);
    };
    return server;
  });

  async function fetch(request: Request, { authInfo, parsedBody }: FetchOptions = {}): Promise<Response> {
    if (isClosed) return refusal(503, REFUSED, "The server has closed.");
    const refused = guard(request);
    if (refused) return refused;
    const caller = await identify(authInfo, request);
    if (!caller) return challenge(request, authInfo);
    if (request.method !== "POST") return refusal(405, REFUSED, "Method not allowed.", { allow: "POST" });
    const read = parsedBody === undefined ? await readJson(request, maxBytes) : { body: parsedBody };
    if (read instanceof Response) return read;
    if (isClosed) return refusal(503, REFUSED, "The server has closed.");

    const { method, id, params } = Object(read.body);
    const session = request.headers.get(SESSION);
    const keyOf = (requestId: unknown) => JSON.stringify([caller.actor.kind, caller.actor.id, session, requestId]);
    if (session && method === "notifications/cancelled") await cancellable.get(keyOf(params?.requestId))?.close();
    admitted.set(request, { caller, callKey: session && method === "tools/call" ? keyOf(id) : undefined });
    const response = await handler.fetch(request, { authInfo, parsedBody: read.body });
    if (method === "initialize" && response.ok) response.headers.set(SESSION, randomUUID());
    return response;
  }

  async function close(): Promise<void> {
    isClosed = true;
    await Promise.all([handler.close(), ...Array.from(running, (server) => server.close())]);
  }

  return { fetch, close };
}
