// The only way from the sandbox to another host: an HTTP proxy that knows each host by name.
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { connect, type NetConnectOpts, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { type Destination, parseDestination } from "./hosts.js";

/** Says why not, to the command and so to the model. */
export class HostRefused extends Error {}

/** Connects to a destination, or fails with `HostRefused`. */
export type Dial = (destination: Required<Destination>) => Promise<Socket>;

/** Passes bytes both ways, and lets either side finish sending before the other. */
export function splice(one: Duplex, other: Duplex): void {
  const closeOnError = (error: unknown) => {
    if (error) for (const side of [one, other]) side.destroy();
  };
  pipeline(one, other, closeOnError);
  pipeline(other, one, closeOnError);
}

export const connected = (options: NetConnectOpts): Promise<Socket> =>
  new Promise((resolve, reject) => {
    const socket = connect({ ...options, allowHalfOpen: true, noDelay: true }, () => resolve(socket)).on(
      "error",
      reject,
    );
  });

function dialed(dial: Dial, authority: string, defaultPort: number): Promise<Socket> {
  const { host, port = defaultPort } = parseDestination(authority) ?? {};
  return host ? dial({ host, port }) : Promise.reject(new HostRefused("The request names no host."));
}

const statusOf = (error: unknown) => (error instanceof HostRefused ? 403 : 502);
const textOf = (error: unknown) => `orcr's sandbox: ${(error as Error).message || "The host cannot be reached."}\n`;

async function forward(dial: Dial, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(incoming.url ?? "");
  const socket = await dialed(dial, url.host, 80);
  if (incoming.socket.destroyed) return void socket.destroy();
  const { "proxy-connection": _connection, "proxy-authorization": _login, ...given } = incoming.headers;
  // The header must name the host that was allowed, since one address may serve many.
  const headers = { ...given, host: url.host, connection: "close" };
  const options = { method: incoming.method, path: url.pathname + url.search, headers, createConnection: () => socket };
  const outgoing = request(options, (answer) => {
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
    pipeline(answer, response, () => socket.destroy());
  });
  response.on("close", () => socket.destroy());
  await new Promise((resolve, reject) => incoming.pipe(outgoing.on("error", reject)).on("close", resolve));
}

/** Give it connections with `emit("connection", socket)`. */
export function createProxy(dial: Dial): Server {
  // A request may wait for a person, and then for a long download.
  const proxy = createServer({ requestTimeout: 0 }, (incoming, response) =>
    forward(dial, incoming, response).catch((error) =>
      response.headersSent ? response.destroy() : response.writeHead(statusOf(error)).end(textOf(error)),
    ),
  );
  return proxy.on("connect", async (incoming: IncomingMessage, client: Socket, head: Buffer) => {
    client.on("error", () => client.destroy());
    try {
      const socket = await dialed(dial, incoming.url ?? "", 443);
      client.write("HTTP/1.1 200 Connected\r\n\r\n");
      socket.write(head);
      splice(client, socket);
    } catch (error) {
      client.end(`HTTP/1.1 ${statusOf(error)} Stopped by orcr's sandbox\r\nconnection: close\r\n\r\n${textOf(error)}`);
    }
  });
}
