import { once } from "node:events";
import { createServer } from "node:net";
import { promisify } from "node:util";

// Below the ports that the system hands out, so that no other socket is given one while its server is down.
const [FIRST, COUNT] = [20_000, 12_000];
/** Test processes that run side by side start far apart. */
let next = process.pid * 16;

/** A port on loopback, for a server that must come back on the same one. */
export async function freePort() {
  for (;;) {
    const port = FIRST + (next++ % COUNT);
    const server = createServer().listen(port, "127.0.0.1");
    try {
      await once(server, "listening");
      await promisify(server.close).call(server);
      return port;
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
}
