import type { Input } from "../contract/index.js";
import type { LogLine } from "../contract/schemas/loop.js";
import type { Client } from "./client.js";
import { Disconnected } from "./connection.js";
import { reconnect, subscribe } from "./subscribe.js";

/** A loop's log so far, and then each new line once, through restarts of the server, until the run or loop ends. */
export async function* followLoop(client: Client, params: Input<"loop.logs">): AsyncGenerator<LogLine, void> {
  const { name, run } = params;
  let { lines, cursor } = await client.call("loop.logs", params);
  yield* lines;
  for (let lost: Disconnected | undefined; ; ) {
    try {
      const connection = (lost && (await reconnect(client, lost, () => false))) || (await client.connect());
      const { events } = await subscribe(client, connection, "loop.follow", { name, run, cursor });
      for await (const batch of events) {
        cursor = batch.cursor;
        yield* batch.lines;
        if (batch.done) return;
      }
    } catch (error) {
      if (!(error instanceof Disconnected)) throw error;
      lost = error;
    }
  }
}
