import { randomUUID } from "node:crypto";
import {
  classifyInboundRequest,
  createMcpHandler,
  isJsonContentType,
  type JSONRPCRequest,
  type Server,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { Era } from "./channel.js";
import { acceptingBoth, answerBody, answerRequest } from "./exchange.js";
import { accepts, type HttpReply, type Incoming, serverClosed } from "./incoming.js";
import { OpenForms } from "./open-forms.js";
import type { MCPCaller } from "./options.js";
import type { ServerFactory } from "./protocol.js";
import { takesForms } from "./questions.js";

const SESSION = "mcp-session-id";
/** Ends the session id of a client that takes forms. An older client says so only once, and nothing here remembers. */
const TAKES_FORMS = ".forms";

const accepted = (): HttpReply => ({ status: 202, headers: {}, text: undefined });

/** What a call of the named tool may do, for which it needs an event stream. */
export interface ToolTraits {
  /** Stay silent for so long that proxies would hang up. */
  isSlow(name: unknown): boolean;
  mayAskRequester(name: unknown): boolean;
}

/** What the SDK makes of a body and its headers. */
const classify = ({ header }: Incoming, body: unknown) =>
  classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: header("mcp-protocol-version") ?? undefined,
    mcpMethodHeader: header("mcp-method") ?? undefined,
    mcpNameHeader: header("mcp-name") ?? undefined,
    body,
  });

/**
 * Hands an admitted message to a server of its own, with no state but the calls in flight. Older clients cancel a
 * call, or answer a form, with a second request, so they are given a session id, which tells one client's request ids from another's
 * and carries no identity.
 */
export class Dispatcher {
  isClosed = false;
  private readonly running = new Set<Server>();
  private readonly cancellable = new Map<string, Server>();
  private readonly forms = new OpenForms();
  private readonly openers = new WeakMap<Request, (era: Era) => Server>();
  private readonly sdk = createMcpHandler(
    ({ era, requestInfo }) => this.openers.get(requestInfo as Request)?.(era) as Server,
  );

  constructor(
    private readonly createServer: ServerFactory,
    private readonly tools: ToolTraits,
  ) {}

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.sdk.close(), ...Array.from(this.running, (server) => server.close())]);
  }

  async dispatch(incoming: Incoming, caller: MCPCaller, body: unknown): Promise<HttpReply> {
    if (this.isClosed) return serverClosed();
    const { method, id, params, result } = Object(body);
    const session = incoming.header(SESSION);
    const { actor } = caller;
    const keyOf = (requestId: unknown) => JSON.stringify([actor.tenant, actor.kind, actor.id, session, requestId]);
    if (session && method === "notifications/cancelled") await this.cancellable.get(keyOf(params?.requestId))?.close();
    if (method === undefined && this.forms.deliver(keyOf(id), result)) return accepted();
    const canStream = accepts(incoming.header, "text/event-stream");
    const callKey = session && method === "tools/call" ? keyOf(id) : undefined;
    const mayAsk = canStream && session?.endsWith(TAKES_FORMS) && this.tools.mayAskRequester(params?.name);
    const showForm = mayAsk ? this.forms.showTo(keyOf) : undefined;
    const wantsStream = mayAsk || params?._meta?.progressToken !== undefined || this.tools.isSlow(params?.name);
    const open = (era: Era) =>
      this.track(this.createServer({ era, identify: () => caller, canStream, showForm }), era, callKey);
    const reply = await this.answer(incoming, body, open, { canStream, wantsStream });
    // A cancelled request gets no answer.
    if (!reply) return this.isClosed ? serverClosed() : accepted();
    if (method === "initialize" && "response" in reply && reply.response.ok)
      reply.response.headers.set(SESSION, randomUUID() + (takesForms(params?.capabilities) ? TAKES_FORMS : ""));
    return reply;
  }

  private async answer(
    incoming: Incoming,
    body: unknown,
    open: (era: Era) => Server,
    { canStream, wantsStream }: Record<"canStream" | "wantsStream", boolean>,
  ) {
    const { header } = incoming;
    const { method, id } = Object(body);
    const takesJson = accepts(header, "application/json");
    if (takesJson && !(canStream && wantsStream) && isJsonContentType(header("content-type"))) {
      // An event stream would cost both sides more than the rest of a listing or call.
      const isUsual =
        (method === "tools/list" || method === "tools/call") &&
        id !== undefined &&
        SUPPORTED_PROTOCOL_VERSIONS.includes(header("mcp-protocol-version") ?? "");
      const expectsStream = canStream && header("accept")?.includes("text/event-stream");
      if ((isUsual || !expectsStream) && classify(incoming, body).kind === "legacy") {
        const server = open("legacy");
        return isUsual ? answerRequest(server, incoming, body as JSONRPCRequest) : answerBody(server, incoming, body);
      }
    }
    const request = takesJson ? acceptingBoth(incoming.request()) : incoming.request();
    this.openers.set(request, open);
    return { response: await this.sdk.fetch(request, { parsedBody: body }) };
  }

  /** The SDK keeps track of the servers of newer revisions itself. */
  private track(server: Server, era: Era, callKey: string | undefined): Server {
    if (era === "modern") return server;
    this.running.add(server);
    if (callKey) this.cancellable.set(callKey, server);
    server.onclose = () => {
      this.running.delete(server);
      if (callKey && this.cancellable.get(callKey) === server) this.cancellable.delete(callKey);
    };
    return server;
  }
}
