import { randomUUID } from "node:crypto";
import {
  type AuthInfo,
  createMcpHandler,
  type JSONRPCRequest,
  ProtocolErrorCode,
  type Server,
} from "@modelcontextprotocol/server";
import type { Caller } from "../tools/options.js";
import { challenge, JSON_TYPE, REFUSED, type Reply, refusal, siteGuard } from "./admission.js";
import { answerOnce, needsOneAnswer, type ReadHeader } from "./exchange.js";
import type { Identify } from "./identity.js";
import type { MCPServerOptions } from "./options.js";
import type { Era, ServerFactory } from "./protocol.js";

export interface FetchOptions {
  /** What your own authentication found. Its `expiresAt`, in seconds, is enforced. */
  authInfo?: AuthInfo | undefined;
  /** The body, if a framework has already read it. */
  parsedBody?: unknown;
}

/** One HTTP request, whether it came through `fetch` or `node:http`. */
export interface Incoming extends FetchOptions {
  method: string;
  header: ReadHeader;
  /** The same object each time. From `node:http` it is costly, and so is made only if needed. */
  request(): Request;
  /** The body, or `undefined` if it is longer than this. */
  text(maxBytes: number): Promise<string | undefined>;
  /** Listens for the client going away, until the function returned is called. */
  onGone(listener: () => void): () => void;
}

export interface HttpParts {
  createServer: ServerFactory;
  identify: Identify;
  options: MCPServerOptions;
  maxBytes: number;
  /** Whether a call of this tool may be silent for so long that proxies would hang up, but for an event stream. */
  isSlow(name: unknown): boolean;
}

const SESSION = "mcp-session-id";
const closed = () => refusal(503, REFUSED, "The server has closed.");

/**
 * Streamable HTTP, with no state but the calls in flight. Older clients cancel a call with a second request, so
 * they are given a session id, which tells one client's request ids from another's and carries no identity.
 */
export class HttpEndpoint {
  private readonly guard: ReturnType<typeof siteGuard>;
  private readonly running = new Set<Server>();
  private readonly cancellable = new Map<string, Server>();
  private readonly openers = new WeakMap<Request, (era: Era) => Server>();
  private readonly sdk = createMcpHandler(
    ({ era, requestInfo }) => this.openers.get(requestInfo as Request)?.(era) as Server,
  );
  private isClosed = false;

  constructor(private readonly parts: HttpParts) {
    this.guard = siteGuard(parts.options);
  }

  async answer(incoming: Incoming): Promise<Reply | { response: Response }> {
    const { header, authInfo } = incoming;
    const refused = this.isClosed ? closed() : this.guard(header);
    if (refused) return refused;
    const caller = await this.parts.identify(authInfo, incoming);
    if (!caller) return challenge(header, authInfo);
    if (incoming.method !== "POST") return refusal(405, REFUSED, "Method not allowed.", { allow: "POST" });
    const read = await this.readBody(incoming);
    if ("status" in read) return read;
    return this.isClosed ? closed() : await this.dispatch(incoming, caller, read.body);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.sdk.close(), ...Array.from(this.running, (server) => server.close())]);
  }

  private async readBody({ parsedBody, text }: Incoming): Promise<{ body: unknown } | Reply> {
    if (parsedBody !== undefined) return { body: parsedBody };
    const { maxBytes } = this.parts;
    try {
      const json = await text(maxBytes);
      return json === undefined
        ? refusal(413, REFUSED, `The message is larger than ${maxBytes} bytes.`)
        : { body: JSON.parse(json) };
    } catch {
      return refusal(400, ProtocolErrorCode.ParseError, "Parse error: the body is not JSON.");
    }
  }

  private async dispatch(incoming: Incoming, caller: Caller, body: unknown): Promise<Reply | { response: Response }> {
    const { method, id, params } = Object(body);
    const session = incoming.header(SESSION);
    const keyOf = (requestId: unknown) => JSON.stringify([caller.actor.kind, caller.actor.id, session, requestId]);
    if (session && method === "notifications/cancelled") await this.cancellable.get(keyOf(params?.requestId))?.close();
    const open = (era: Era) => this.open(era, caller, session && method === "tools/call" ? keyOf(id) : undefined);
    if (needsOneAnswer(body, incoming.header) && !this.parts.isSlow(params?.name)) {
      return this.answerPlainly(incoming, open("legacy"), body);
    }
    const request = incoming.request();
    this.openers.set(request, open);
    const response = await this.sdk.fetch(request, { authInfo: incoming.authInfo, parsedBody: body });
    if (method === "initialize" && response.ok) response.headers.set(SESSION, randomUUID());
    return { response };
  }

  /** The server for one request. The SDK keeps track of those of newer revisions itself. */
  private open(era: Era, caller: Caller, callKey: string | undefined): Server {
    const server = this.parts.createServer(era, () => caller);
    if (era === "modern") return server;
    this.running.add(server);
    if (callKey) this.cancellable.set(callKey, server);
    server.onclose = () => {
      this.running.delete(server);
      if (callKey && this.cancellable.get(callKey) === server) this.cancellable.delete(callKey);
    };
    return server;
  }

  private async answerPlainly(incoming: Incoming, server: Server, request: JSONRPCRequest): Promise<Reply> {
    const answering = answerOnce(server, request);
    const stopListening = incoming.onGone(() => void server.close());
    const text = await answering;
    stopListening();
    // It has nothing in flight and holds no resource, so forgetting it is enough.
    server.onclose?.();
    if (text !== undefined) return { status: 200, headers: JSON_TYPE, text };
    // A cancelled request gets no answer.
    return this.isClosed ? closed() : { status: 202, headers: {}, text };
  }
}
