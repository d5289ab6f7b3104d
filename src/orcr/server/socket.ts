import { once, setMaxListeners } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { z } from "zod";
import { VERSION } from "../../version.js";
import { environmentError, errorBody, invalidRequest } from "../contract/errors.js";
import type { EventFeed } from "../contract/procedures.js";
import {
  encodeFrame,
  MAX_ANSWER_BYTES,
  MAX_FRAME_BYTES,
  PROTOCOL,
  type RequestFrame,
  readFrames,
  type ServerFrame,
} from "../contract/protocol.js";

type StreamSource = EventFeed<{ seq: number; event: unknown }>;
/** Returns the subscription's id. */
type Subscribe = (source: StreamSource) => string;
export type RequestHandler = (request: RequestFrame, subscribe: Subscribe, connection: object) => Promise<unknown>;

const requestId = z.union([z.number(), z.string().max(256)]);
const requestFrame = z.object({
  protocol: z.number(),
  id: requestId,
  method: z.string().max(256),
  params: z.unknown().optional(),
  token: z
    .string()
    .max(1024)
    .nullish()
    .transform((token) => token || undefined),
  pid: z.int().optional(),
  version: z.string().max(256).optional(),
  surface: z.literal("mcp").optional(),
  parts: z.boolean().optional(),
  key: z.string().max(256).optional(),
  scope: z.string().max(512).optional(),
  pool: z.object({ name: z.string().max(64), folder: z.string() }).optional(),
  env: z.record(z.string(), z.string()).optional(),
});

/** JSON spends at most six bytes on a character. */
const PART_LENGTH = MAX_FRAME_BYTES / 8;

const tooLarge = (what: string, limit = MAX_FRAME_BYTES) =>
  invalidRequest(`The ${what} is over the limit of ${limit / 2 ** 20} MiB.`);

function* framesOf(result: unknown, { id, parts }: RequestFrame): Generator<string> {
  const whole = encodeFrame({ id, ok: true, result });
  const [size, limit] = [Buffer.byteLength(whole), parts ? MAX_ANSWER_BYTES : MAX_FRAME_BYTES];
  if (size > limit) throw tooLarge("answer", limit);
  if (size <= MAX_FRAME_BYTES) return yield whole;
  for (let from = 0; from < whole.length; from += PART_LENGTH) {
    yield encodeFrame({ id, part: whole.slice(from, from + PART_LENGTH), last: from + PART_LENGTH >= whole.length });
  }
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    // The parser's own message would quote the line, and with it the caller's environment.
    throw invalidRequest("A request is one JSON object on one line.");
  }
}

function parseRequest(value: unknown): RequestFrame {
  const { data, error } = requestFrame.safeParse(value);
  if (error) throw invalidRequest(`Malformed request: check ${error.issues[0]?.path.join(".") || "its shape"}.`);
  if (data.protocol === PROTOCOL) return data;
  const message = `This server speaks protocol ${PROTOCOL}, not ${data.protocol}. Use the orcr that started it.`;
  throw environmentError("unsupported_version", message);
}

function serve(socket: Socket, handle: RequestHandler): void {
  const closed = new AbortController();
  setMaxListeners(0, closed.signal);
  let opened = 0;
  let unanswered = 0;
  const send = (frame: ServerFrame) => socket.writable && socket.write(encodeFrame(frame));
  // A client may close its own half and still expect its answers.
  const endIfDone = () => socket.readableEnded && unanswered === 0 && socket.end();

  async function stream(subscription: string, source: StreamSource): Promise<void> {
    const { signal } = closed;
    try {
      for await (const frame of source(signal)) {
        if (!send({ subscription, ...frame })) await once(socket, "drain", { signal });
      }
    } catch (error) {
      send({ subscription, error: errorBody(error) });
    }
  }

  async function answer(line: string): Promise<void> {
    let id: number | string | null = null;
    const sources: [string, StreamSource][] = [];
    const subscribe: Subscribe = (source) => {
      const subscription = `s${++opened}`;
      sources.push([subscription, source]);
      return subscription;
    };
    unanswered++;
    try {
      const value = parseJson(line);
      id = requestId.safeParse((value as { id?: unknown } | null)?.id).data ?? null;
      const request = parseRequest(value);
      if ((request.version ?? VERSION) !== VERSION) send({ server_version: VERSION });
      const result = await handle(request, subscribe, socket);
      if (!socket.writable) return;
      for (const frame of framesOf(result, request)) socket.write(frame);
      for (const [subscription, source] of sources) void stream(subscription, source);
    } catch (error) {
      send({ id, ok: false, error: errorBody(error) });
    } finally {
      unanswered--;
      // A client that does not read its answers gets no more of them.
      if (socket.writableNeedDrain) socket.pause();
      endIfDone();
    }
  }

  readFrames(
    socket,
    (line) => line.trim() && void answer(line),
    () => socket.end(encodeFrame({ id: null, ok: false, error: errorBody(tooLarge("request")) })),
  );
  socket.setMaxListeners(0);
  socket.on("drain", () => socket.resume());
  socket.on("end", endIfDone);
  socket.on("error", () => socket.destroy());
  socket.on("close", () => closed.abort());
}

/** Serves `handle` at `path`. Only the holder of the home's lock may call it, since it replaces a stale socket. */
export async function listen(path: string, handle: RequestHandler) {
  const sockets = new Set<Socket>();
  const listener = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
    serve(socket, handle);
  });
  rmSync(path, { force: true });
  await once(listener.listen({ path, backlog: 1024 }), "listening");
  chmodSync(path, 0o600);

  return {
    /** Takes no more calls. The connections close when the process ends, which tells clients that it has. */
    close() {
      listener.close();
      for (const socket of sockets) {
        socket.pause().removeAllListeners("drain");
        if (socket.writable) socket.write(encodeFrame({ stopping: true }));
      }
    },
  };
}
