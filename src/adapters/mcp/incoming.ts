// One HTTP request and its answer, whether they travel through `fetch` or `node:http`.
import type { AuthInfo } from "@modelcontextprotocol/server";

export type ReadHeader = (name: string) => string | null | undefined;

export interface FetchOptions {
  /** What your own authentication found. Its `expiresAt`, in seconds, is enforced. */
  authInfo?: AuthInfo | undefined;
  /** The body, if a framework has already read it. */
  parsedBody?: unknown;
}

export interface Incoming extends FetchOptions {
  method: string;
  header: ReadHeader;
  /** The same object each time. From `node:http` it is costly, and so is made only if needed. */
  request(): Request;
  /** The body, or `undefined` if it is longer than this. */
  text(maxBytes: number): Promise<string | undefined>;
  /** Listens for the client going away, until the function returned is called. */
  onGone(listener: () => void): () => void;
}

/** An HTTP response with a JSON body, or none. It costs far less than a `Response`. */
export interface PlainReply {
  status: number;
  headers: Record<string, string>;
  text: string | Buffer<ArrayBuffer> | undefined;
}

export type HttpReply = PlainReply | { response: Response };

/** The code that the SDK gives refusals of the transport's own. */
export const REFUSED = -32000;
export const JSON_TYPE = { "content-type": "application/json" };

export const refusal = (status: number, code: number, message: string, headers?: object): PlainReply => ({
  status,
  headers: { ...JSON_TYPE, ...headers },
  text: JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }),
});

export const serverClosed = () => refusal(503, REFUSED, "The server has closed.");

/** Whether `Accept` allows a media type, by name or by a wildcard. With no header it allows any. */
export function accepts(header: ReadHeader, type: string): boolean {
  const ranges = (header("accept") || "*/*").toLowerCase().split(",");
  for (const name of [type, type.replace(/\/.*/, "/*"), "*/*"]) {
    const range = ranges.find((each) => each.split(";", 1)[0]?.trim() === name);
    if (range) return !/;\s*q=0(\.0*)?\s*(;|$)/.test(range);
  }
  return false;
}
