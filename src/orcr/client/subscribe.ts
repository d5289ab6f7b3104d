import { OrcrError } from "../contract/errors.js";
import type { OrcrEvent } from "../contract/events.js";
import type { EventOf, Input, Method, Output } from "../contract/index.js";
import type { StreamFrame } from "../contract/protocol.js";
import { sleep } from "../system/timers.js";
import { type Connection, Disconnected } from "./connection.js";
import type { LocalLink } from "./local-link.js";

const BUFFERED_FRAMES = 256;
const RETURN_CHECK_MS = 250;

export interface Subscription<M extends Method> {
  result: Output<M>;
  /** Throws `Disconnected` when the server goes away. */
  events: AsyncGenerator<EventOf<M>, void>;
  close(): void;
}

/** Opens a subscription on a connection of its own, so that a slow reader holds up no other call. */
export async function subscribe<M extends Method>(
  client: LocalLink,
  connection: Connection,
  method: M,
  params: Input<M>,
): Promise<Subscription<M>> {
  const { socket } = connection;
  const frames: (StreamFrame | Disconnected)[] = [];
  let wake = () => {};
  let closed = false;
  const close = () => {
    closed = true;
    socket.destroy();
    wake();
  };

  async function* events(): AsyncGenerator<EventOf<M>, void> {
    try {
      while (!closed) {
        const frame = frames.shift();
        if (frame instanceof Disconnected) throw frame;
        if (frame && "error" in frame) throw OrcrError.from(frame.error);
        if (frame) yield frame.event as EventOf<M>;
        else {
          socket.resume().ref();
          await new Promise<void>((resolve) => (wake = resolve));
          socket.unref();
        }
      }
    } finally {
      close();
    }
  }

  try {
    const result = await connection.request(client.frame(method, params), (frame) => {
      if (frames.push(frame) > BUFFERED_FRAMES) socket.pause();
      wake();
    });
    // Only a reader that is waiting for an event keeps the process alive.
    socket.unref();
    return { result: result as Output<M>, events: events(), close };
  } catch (error) {
    close();
    throw error;
  }
}

/** Watching alone is no reason to undo `orcr server stop`: wait until something else starts the server. */
export async function reconnect(client: LocalLink, after: Disconnected, givenUp: () => boolean) {
  if (!after.stoppedOnPurpose) return client.connect();
  while (!givenUp()) {
    await sleep(RETURN_CHECK_MS);
    const connection = await client.connectIfRunning();
    if (connection) return connection;
  }
  return undefined;
}

export interface EventWatch extends AsyncIterable<OrcrEvent> {
  /** How things stood before the first event. Absent when the watch was opened with `since`. */
  snapshot: Output<"events.watch">["snapshot"];
  close(): void;
}

/** A snapshot, and then every later event exactly once, through restarts of the server. */
export async function watch(client: LocalLink, params: Input<"events.watch"> = {}): Promise<EventWatch> {
  const open = (connection: Connection, since = params.since) =>
    subscribe(client, connection, "events.watch", { ...params, since });
  let current = await open(await client.connect());
  let { seq } = current.result;
  let closed = false;

  async function* events(): AsyncGenerator<OrcrEvent, void> {
    let lost: Disconnected | undefined;
    try {
      while (!closed) {
        try {
          const connection = lost && (await reconnect(client, lost, () => closed));
          if (connection) current = await open(connection, seq);
          if (closed) return;
          for await (const event of current.events) {
            seq = event.seq;
            yield event;
          }
        } catch (error) {
          if (!(error instanceof Disconnected)) throw error;
          lost = error;
        }
      }
    } finally {
      current.close();
    }
  }

  const close = () => {
    closed = true;
    current.close();
  };
  return { snapshot: current.result.snapshot, close, [Symbol.asyncIterator]: events };
}
