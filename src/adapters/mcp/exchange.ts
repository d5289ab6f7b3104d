import {
  isJSONRPCRequest,
  isJsonContentType,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  type Server,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
} from "@modelcontextprotocol/server";
import { toLine } from "./listing.js";

export type ReadHeader = (name: string) => string | null | undefined;

/** The first revision that the SDK itself answers with plain JSON. */
const MODERN = "2026-07-28";

/**
 * Whether this is a well-formed listing or call in an older revision, with no progress to send. The SDK would answer
 * it with an event stream, which costs both sides more than the rest of the request.
 */
export function needsOneAnswer(body: unknown, header: ReadHeader): body is JSONRPCRequest {
  const { method, params } = Object(body);
  const version = header("mcp-protocol-version") ?? "";
  return (
    (method === "tools/list" || method === "tools/call") &&
    version < MODERN &&
    SUPPORTED_PROTOCOL_VERSIONS.includes(version) &&
    params?._meta?.progressToken === undefined &&
    params?._meta?.[PROTOCOL_VERSION_META_KEY] === undefined &&
    isJsonContentType(header("content-type")) &&
    header("accept")?.includes("application/json") === true &&
    isJSONRPCRequest(body)
  );
}

/** The server's answer to one request, as JSON; `undefined` if the server is closed first. */
export function answerOnce(server: Server, request: JSONRPCRequest): Promise<ReturnType<typeof toLine> | undefined> {
  return new Promise((resolve, reject) => {
    const transport: Transport = {
      async start() {},
      async send(message) {
        if (!("method" in message)) resolve(toLine(message));
      },
      async close() {
        resolve(undefined);
        transport.onclose?.();
      },
    };
    server.connect(transport).then(() => transport.onmessage?.(request), reject);
  });
}
