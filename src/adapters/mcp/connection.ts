import type { JSONRPCMessage, MessageExtraInfo, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Identify } from "./identity.js";
import type { ServerFactory } from "./protocol.js";

export interface MCPConnection {
  /** Resolves when either side has hung up. */
  closed: Promise<void>;
  close(): Promise<void>;
}

/** Serves one long-lived transport, in whichever revision its client opens with. */
export function serveConnection(transport: Transport, createServer: ServerFactory, identify: Identify): MCPConnection {
  // `serveStdio` passes messages on without their credentials, so each is looked up again on the other side.
  const credentials = new WeakMap<JSONRPCMessage, MessageExtraInfo>();
  let settle = () => {};
  const closed = new Promise<void>((resolve) => {
    settle = resolve;
  });
  const wire: Transport = {
    send: (message, options) => transport.send(message, options),
    close: () => transport.close(),
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
    start() {
      const { onclose } = transport;
      transport.onerror ??= wire.onerror;
      transport.onmessage = (message, extra) => {
        if (extra) credentials.set(message, extra);
        wire.onmessage?.(message);
      };
      transport.onclose = () => {
        wire.onclose?.();
        onclose?.();
        settle();
      };
      return transport.start();
    },
  };
  const { close } = serveStdio(
    ({ era }) => {
      const server = createServer({
        era,
        canStream: true,
        identify: ({ http: { authInfo, req } = {} }) =>
          identify(authInfo, req && { header: (name) => req.headers.get(name), request: () => req }),
      });
      const connect = server.connect.bind(server);
      server.connect = async (channel) => {
        await connect(channel);
        const { onmessage } = channel;
        channel.onmessage = (message, extra) => onmessage?.(message, { ...credentials.get(message), ...extra });
      };
      return server;
    },
    { transport: wire },
  );
  return { closed, close: () => close().then(settle) };
}
