import type { Socket } from "node:net";
import { invalidRequest, OrcrError } from "../contract/errors.js";
import {
  encodeFrame,
  MAX_FRAME_BYTES,
  type RequestFrame,
  readFrames,
  type ServerFrame,
  type StreamFrame,
} from "../contract/protocol.js";

/** The connection ended before the answer came, so the request may or may not have been carried out. */
export class Disconnected extends OrcrError {
  constructor(readonly stoppedOnPurpose: boolean) {
    super("server_error", "The server went away before it answered.", { cause: "disconnected" });
  }
}

export type StreamListener = (frame: StreamFrame | Disconnected) => void;

interface Pending {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  listener: StreamListener | undefined;
}

/** One socket to the server. It keeps the process alive only while something is expected from it. */
export class Connection {
  readonly #pending = new Map<number | string | null, Pending>();
  readonly #streams = new Map<string, StreamListener>();
  /** The start of an answer that comes in parts. They follow one another with nothing between. */
  #parts = "";
  #lastId = 0;
  #stopping = false;
  /** Hears the server's version, if that is not the one in a request. */
  onOtherVersion?: (version: string) => void;

  constructor(readonly socket: Socket) {
    socket.unref();
    readFrames(
      socket,
      (line) => this.#receive(JSON.parse(line)),
      () => socket.destroy(),
    );
    socket.on("close", () => {
      const error = new Disconnected(this.#stopping);
      for (const { reject } of this.#pending.values()) reject(error);
      for (const listener of this.#streams.values()) listener(error);
    });
  }

  get open(): boolean {
    return this.socket.writable && !this.#stopping;
  }

  /** `listener` hears the subscription that the answer names. */
  request(request: Omit<RequestFrame, "id">, listener?: StreamListener): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (!this.open) throw new Disconnected(this.#stopping);
      const id = ++this.#lastId;
      const frame = encodeFrame({ id, ...request });
      if (Buffer.byteLength(frame) > MAX_FRAME_BYTES) throw invalidRequest("The request is over the limit of 16 MiB.");
      this.#pending.set(id, { resolve, reject, listener });
      this.socket.ref().write(frame);
    });
  }

  #receive(frame: ServerFrame): void {
    if ("stopping" in frame) this.#stopping = true;
    else if ("server_version" in frame) this.onOtherVersion?.(frame.server_version);
    else if ("subscription" in frame) this.#streams.get(frame.subscription)?.(frame);
    else if ("part" in frame) {
      const text = this.#parts + frame.part;
      this.#parts = frame.last ? "" : text;
      if (frame.last) this.#receive(JSON.parse(text));
    } else {
      const pending = this.#pending.get(frame.id);
      this.#pending.delete(frame.id);
      if (!frame.ok) pending?.reject(OrcrError.from(frame.error));
      else {
        if (pending?.listener) this.#streams.set((frame.result as StreamFrame).subscription, pending.listener);
        pending?.resolve(frame.result);
      }
      if (this.#pending.size + this.#streams.size === 0) this.socket.unref();
    }
  }
}
