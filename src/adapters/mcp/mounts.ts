import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type AuthInfo, readRequestBody } from "@modelcontextprotocol/server";
import type { HttpEndpoint } from "./http.js";
import type { FetchOptions } from "./incoming.js";

export async function answerFetch(
  endpoint: HttpEndpoint,
  request: Request,
  options: FetchOptions = {},
): Promise<Response> {
  const { method, headers, signal } = request;
  const reply = await endpoint.answer({
    authInfo: options.authInfo,
    parsedBody: options.parsedBody,
    method,
    header: (name) => headers.get(name) ?? (name === "host" ? new URL(request.url).host : undefined),
    request: () => request,
    text: (maxBytes) => readRequestBody(request, maxBytes).then((read) => (read.tooLarge ? undefined : read.text)),
    onGone(listener) {
      if (signal.aborted) listener();
      signal.addEventListener("abort", listener);
      return () => signal.removeEventListener("abort", listener);
    },
  });
  return "response" in reply ? reply.response : new Response(reply.text, reply);
}

/** What Express and its middleware may have left on a request. */
type NodeRequest = IncomingMessage & { auth?: AuthInfo; body?: unknown; originalUrl?: string };

/** The rest of a body that is too long is read and dropped, so that the client lives to read the refusal. */
function readText(request: IncomingMessage, maxBytes: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) reject(new Error("The body is gone."));
    const chunks: Buffer[] = [];
    let length = 0;
    request.on("error", reject).on("end", () => resolve(new TextDecoder().decode(Buffer.concat(chunks))));
    request.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length <= maxBytes) chunks.push(chunk);
      else resolve(void chunks.splice(0));
    });
  });
}

export async function answerNode(
  endpoint: HttpEndpoint,
  incoming: NodeRequest,
  response: ServerResponse,
): Promise<void> {
  const { method = "GET", headers, url = "/" } = incoming;
  function onGone(listener: () => void) {
    if (response.destroyed) listener();
    response.once("close", listener);
    return () => void response.off("close", listener);
  }
  function toRequest(): Request {
    const gone = new AbortController();
    onGone(() => response.writableFinished || gone.abort());
    const fields = Object.entries(headers).flatMap(([name, value]) =>
      name.startsWith(":") ? [] : [[name, String(value)]],
    );
    return new Request(`http://${headers.host}${incoming.originalUrl ?? url}`, {
      method,
      headers: fields,
      signal: gone.signal,
    });
  }
  let request: Request | undefined;
  const reply = await endpoint.answer({
    authInfo: incoming.auth,
    parsedBody: incoming.readableEnded ? incoming.body : undefined,
    method,
    header: (name) => headers[name]?.toString(),
    request: () => (request ??= toRequest()),
    text: (maxBytes) => readText(incoming, maxBytes),
    onGone,
  });
  if (!("response" in reply)) {
    const length = reply.status !== 204 && { "content-length": Buffer.byteLength(reply.text ?? "") };
    response.writeHead(reply.status, { ...reply.headers, ...length }).end(reply.text);
    return;
  }
  const { status, headers: sent, body } = reply.response;
  response.writeHead(status, Object.fromEntries(sent)).flushHeaders();
  // A client that goes away in mid-stream is no fault.
  await pipeline(body ? Readable.fromWeb(body) : [], response).catch(() => {});
}
