// Answers to older revisions as plain JSON. The SDK's handler always gives them an event stream.
import {
  type JSONRPCRequest,
  type Server,
  type Transport,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { type HttpReply, type Incoming, JSON_TYPE } from "./incoming.js";
import { toLine } from "./listing.js";

const BOTH_TYPES = "application/json, text/event-stream";

/** The SDK wants both types by name, and takes no wildcard. */
export function acceptingBoth(request: Request): Request {
  if (request.headers.get("accept") === BOTH_TYPES) return request;
  const headers = new Headers(request.headers);
  headers.set("accept", BOTH_TYPES);
  return new Request(request.url, { method: request.method, headers, signal: request.signal });
}

/** Runs one exchange on a server of its own. Gives `undefined` if that is closed first. */
async function exchange(server: Server, incoming: Incoming, transport: Transport, send: () => Promise<HttpReply>) {
  const closed = new Promise<undefined>((resolve) => {
    transport.onclose = () => resolve(undefined);
  });
  await server.connect(transport);
  const answering = send();
  const stopListening = incoming.onGone(() => void server.close());
  try {
    return await Promise.race([answering, closed]);
  } finally {
    stopListening();
    void server.close();
  }
}

/** For one request that the SDK has found well-formed. It needs no `Request` or `Response`, which are costly. */
export function answerRequest(server: Server, incoming: Incoming, request: JSONRPCRequest) {
  let answer = (_reply: HttpReply) => {};
  const transport: Transport = {
    async start() {},
    async send(message) {
      if (!("method" in message)) answer({ status: 200, headers: JSON_TYPE, text: toLine(message) });
    },
    close: async () => transport.onclose?.(),
  };
  return exchange(
    server,
    incoming,
    transport,
    () =>
      new Promise((resolve) => {
        answer = resolve;
        transport.onmessage?.(request);
      }),
  );
}

/** For any other body. */
export function answerBody(server: Server, incoming: Incoming, parsedBody: unknown) {
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  return exchange(server, incoming, transport, async () => ({
    response: await transport.handleRequest(acceptingBoth(incoming.request()), { parsedBody }),
  }));
}
