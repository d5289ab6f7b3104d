// Streamable HTTP: the checks that a request passes before it is dispatched.
import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Toolbox } from "../tools/toolbox.js";
import { preflight, sharedWith, siteGuard } from "./admission.js";
import type { Dispatcher } from "./dispatch.js";
import { type Identify, identifier, REFUSALS } from "./identity.js";
import { type HttpReply, type Incoming, type PlainReply, REFUSED, refusal, serverClosed } from "./incoming.js";
import { insufficientScope, ProtectedResource } from "./oauth.js";
import type { MCPCaller, MCPServerOptions } from "./options.js";
import { beyondScopes, hasScopes, isKnownTo, scopesOf } from "./scopes.js";

const unavailable = () => refusal(503, REFUSED, REFUSALS.UNAVAILABLE, { "retry-after": "5" });

export class HttpEndpoint {
  private readonly guard: ReturnType<typeof siteGuard>;
  private readonly resource: ProtectedResource | undefined;
  private readonly identify: Identify;
  /** What every request needs, and all that any may. */
  private readonly scopes: { basic: readonly string[]; all: string[] };

  constructor(
    private readonly toolbox: Toolbox,
    private readonly dispatcher: Dispatcher,
    options: MCPServerOptions,
    private readonly maxBytes: number,
  ) {
    const basic = options.auth?.scopes ?? [];
    const ofTools = Array.from(toolbox.catalog.byId.values(), ({ capability }) => scopesOf(capability));
    this.scopes = { basic, all: [...new Set([basic, ...ofTools].flat())] };
    this.guard = siteGuard(options);
    this.resource = options.auth && new ProtectedResource(options.auth, this.scopes.all);
    this.identify = identifier(toolbox.runtime, options, this.resource?.verify);
  }

  async answer(incoming: Incoming): Promise<HttpReply> {
    const { header, method } = incoming;
    const foreign = this.guard.refuseHost(header);
    if (foreign) return foreign;
    // Any page may read where to sign in.
    const metadata = method === "POST" ? undefined : this.resource?.metadata(incoming.request());
    if (metadata) return { response: metadata };
    const origin = header("origin");
    if (!origin) return await this.admit(incoming);
    return (
      this.guard.refuseOrigin(header) ??
      sharedWith(origin, method === "OPTIONS" ? preflight(header) : await this.admit(incoming))
    );
  }

  private async admit(incoming: Incoming): Promise<HttpReply> {
    if (this.dispatcher.isClosed) return serverClosed();
    const caller = await this.identify(incoming.authInfo, incoming);
    if (caller === "UNAVAILABLE") return unavailable();
    if (caller === "UNAUTHENTICATED") return this.challenge(incoming);
    if (!hasScopes(caller, this.scopes.basic)) return this.askForScopes(incoming, caller, []);
    if (incoming.method !== "POST") return refusal(405, REFUSED, "Method not allowed.", { allow: "POST" });
    const read = await this.readBody(incoming);
    if ("status" in read) return read;
    const lacking = this.scopes.all.length > 0 && (await this.lackingScopes(caller, read.body));
    return lacking
      ? this.askForScopes(incoming, caller, lacking)
      : this.dispatcher.dispatch(incoming, caller, read.body);
  }

  private challenge({ header, authInfo }: Incoming): HttpReply {
    if (this.resource) return { response: this.resource.challenge() };
    const error = authInfo || header("authorization") ? ' error="invalid_token"' : "";
    const headers = { "www-authenticate": `Bearer${error}` };
    return refusal(401, ProtocolErrorCode.InvalidRequest, REFUSALS.UNAUTHENTICATED, headers);
  }

  /** Only so that a client can sign in for more. The call itself checks again, and so refuses whatever fails here. */
  private async lackingScopes(caller: MCPCaller, body: unknown): Promise<readonly string[] | undefined> {
    const { method, params } = Object(body);
    const entry = method === "tools/call" ? this.toolbox.find(params?.name) : undefined;
    try {
      const capability = entry && (await beyondScopes(this.toolbox, caller, entry, params.arguments));
      if (!capability || !(await isKnownTo(this.toolbox, caller, capability))) return undefined;
      await this.toolbox.runtime.recordMissingScope(capability.id, this.toolbox.callOptions(caller));
      return scopesOf(capability);
    } catch {
      return undefined;
    }
  }

  /** Names the scopes already granted too, since some clients ask for just those named, and would lose the rest. */
  private askForScopes({ authInfo }: Incoming, caller: MCPCaller, needed: readonly string[]): HttpReply {
    const { basic, all } = this.scopes;
    const wanted = all.filter((scope) => [basic, needed, caller.scopes].some((list) => list?.includes(scope)));
    return { response: insufficientScope(wanted, this.resource?.metadataUrl ?? authInfo?.resourceMetadataUrl) };
  }

  private async readBody({ parsedBody, text }: Incoming): Promise<{ body: unknown } | PlainReply> {
    if (parsedBody !== undefined) return { body: parsedBody };
    try {
      const json = await text(this.maxBytes);
      return json === undefined
        ? refusal(413, REFUSED, `The message is larger than ${this.maxBytes} bytes.`)
        : { body: JSON.parse(json) };
    } catch {
      return refusal(400, ProtocolErrorCode.ParseError, "Parse error: the body is not JSON.");
    }
  }
}
