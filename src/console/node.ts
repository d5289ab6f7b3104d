import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";

export type NodeListener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** What Express and its like leave on a request. */
type Handled = IncomingMessage & { originalUrl?: string; body?: unknown; rawBody?: Buffer };

export function toListener(handle: (request: Request, incoming: IncomingMessage) => Promise<Response>): NodeListener {
  const listener = getRequestListener((request, { incoming }) => handle(request, incoming as IncomingMessage), {
    overrideGlobalObjects: false,
  });
  return (request: Handled, response) => {
    // A router may have cut the mount path off the address, and a parser may have read the body.
    request.url = request.originalUrl ?? request.url;
    if (request.readableEnded) request.rawBody ??= Buffer.from(JSON.stringify(request.body) ?? "");
    return listener(request, response);
  };
}
