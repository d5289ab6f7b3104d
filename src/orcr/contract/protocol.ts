// What travels over the socket: one JSON object a line.
import type { Readable } from "node:stream";
import type { ErrorBody } from "./errors.js";

export type Env = Record<string, string | undefined>;

export const PROTOCOL = 1;
export const MAX_FRAME_BYTES = 16 * 2 ** 20;
/** The most that an answer may come to, for a client that takes it in parts. */
export const MAX_ANSWER_BYTES = 250 * 2 ** 20;
export const MAX_PROMPT_BYTES = 2 ** 20;

export interface RequestFrame {
  protocol: number;
  id: number | string;
  method: string;
  params?: unknown;
  token?: string;
  pid?: number;
  /** The client's own release. A server of another says so. */
  version?: string;
  /** Set when a model makes the call, through `orcr mcp`. It only takes rights away. */
  surface?: "mcp";
  /** Names the request, so that sending it again after a lost connection does nothing twice. */
  key?: string;
  /** The caller's environment. It holds secrets, so it travels beside the input and is never stored with it. */
  env?: Env;
  /** A path that this request's relative paths start from, itself relative to the caller's scope. */
  scope?: string;
  /** The client takes an answer that outgrows a frame as several. */
  parts?: boolean;
  /** Set by `orcr worker`, with the folder that it started in. It only takes rights away. */
  pool?: { name: string; folder: string };
}

export type ResponseFrame =
  | { id: number | string | null; ok: true; result: unknown }
  | { id: number | string | null; ok: false; error: ErrorBody };

export type StreamFrame =
  { subscription: string; seq: number; event: unknown } | { subscription: string; error: ErrorBody };

/** The last frame from a server that was told to stop. */
export interface StoppingFrame {
  stopping: true;
}

/** Comes before the answer to a request whose `version` is not the server's, as after an upgrade. */
export interface VersionFrame {
  server_version: string;
}

/** A piece of the text of a `ResponseFrame`. */
export interface PartFrame {
  id: number | string | null;
  part: string;
  last: boolean;
}

export type ServerFrame = ResponseFrame | PartFrame | StreamFrame | StoppingFrame | VersionFrame;

export const encodeFrame = (frame: RequestFrame | ServerFrame) => `${JSON.stringify(frame)}\n`;

/**
 * Hands over each line of `stream`, and gives up on one that outgrows `maxBytes`. Returns a function that hands over
 * a last line which has no newline. Node's readline will not do: it has no bound, and in later versions it also ends
 * a line at U+2028, which JSON leaves as it is.
 */
export function readFrames(
  stream: Readable,
  onLine: (line: string) => void,
  onOversize: () => void,
  maxBytes = MAX_FRAME_BYTES,
): () => void {
  let parts: Buffer[] = [];
  let size = 0;
  function endLine() {
    const line = String(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    parts = [];
    size = 0;
    onLine(line);
  }
  stream.on("data", function read(chunk: Buffer) {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(10, start);
      const part = chunk.subarray(start, newline < 0 ? undefined : newline);
      size += part.length;
      if (size > maxBytes) {
        stream.off("data", read);
        parts = [];
        return onOversize();
      }
      parts.push(part);
      if (newline < 0) return;
      start = newline + 1;
      endLine();
    }
  });
  return () => {
    if (parts.length > 0) endLine();
  };
}
