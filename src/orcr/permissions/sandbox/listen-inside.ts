// Runs for a moment in a sandbox's network: listens on the given ports there, and hands each socket to its parent.
import { once } from "node:events";
import { createServer } from "node:net";

// Only the channel keeps this process alive, so it ends if its parent is killed.
process.channel?.ref();
for (const port of process.argv.slice(2).map(Number)) {
  for (const host of ["127.0.0.1", "::1"]) {
    // A connection that came before the hand-over would keep this process, and so its parent, waiting.
    const server = createServer((socket) => socket.resetAndDestroy()).unref();
    // A command may have taken the port, and a machine may have no IPv6.
    const listens = await once(server.listen(port, host), "listening").then(Boolean, () => false);
    if (listens) await new Promise((resolve) => process.send?.(port, server, resolve));
    server.close();
  }
}
process.disconnect();
