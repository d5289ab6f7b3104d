// Answers, refusals, and what a request must look like.
import { ORPCError } from "@orpc/server";
import { CapabilityError, ConfigurationError, type ErrorCode } from "../core/index.js";

const MAX_BODY_BYTES = 128 * 1024;

/** Only oRPC's standard codes are used, since every version of it gives those the same status. */
const STATUSES = {
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  METHOD_NOT_SUPPORTED: 405,
  CONFLICT: 409,
  PAYLOAD_TOO_LARGE: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  CLIENT_CLOSED_REQUEST: 499,
  INTERNAL_SERVER_ERROR: 500,
  SERVICE_UNAVAILABLE: 503,
};
type RefusalCode = keyof typeof STATUSES;

export const refusal = (code: RefusalCode, message: string, cause?: unknown) => new ORPCError(code, { message, cause });
export const statusOf = ({ code }: { code: string }) => STATUSES[code as RefusalCode] ?? 400;
export const notFound = (message = "There is nothing at this address.") => refusal("NOT_FOUND", message);
const unavailable = (cause: unknown) => refusal("SERVICE_UNAVAILABLE", "The store is not answering.", cause);

const RUNTIME_REFUSALS: Partial<Record<ErrorCode, RefusalCode>> = {
  INPUT_INVALID: "BAD_REQUEST",
  FORBIDDEN: "FORBIDDEN",
  APPROVAL_SELF_APPROVAL: "FORBIDDEN",
  APPROVAL_NOT_FOUND: "NOT_FOUND",
  APPROVAL_REJECTED: "CONFLICT",
  APPROVAL_EXPIRED: "CONFLICT",
  APPROVAL_CANCELLED: "CONFLICT",
  APPROVAL_CONSUMED: "CONFLICT",
};

/** What the page may be told of an error. */
export function refusalOf(error: unknown): ORPCError<string, unknown> {
  if (error instanceof ORPCError) return error;
  if (error instanceof CapabilityError) {
    const code = RUNTIME_REFUSALS[error.code];
    if (code) return new ORPCError(code, { message: error.publicMessage, data: { code: error.code } });
    if (error.code === "STORE_UNAVAILABLE") return unavailable(error);
  }
  return refusal("INTERNAL_SERVER_ERROR", "The server failed; its log has the cause.", error);
}

/** The store checks filters and cursors, so its complaints are about the request. */
export const storeRefusal = (error: unknown) =>
  error instanceof ConfigurationError ? refusal("BAD_REQUEST", error.problems.join("; ")) : unavailable(error);

export const SAFETY_HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

/** A link from elsewhere may open a page, which changes nothing. All else must come from the console's own origin. */
export function refuseCrossSite({ headers }: Request, url: URL, isPage: boolean): void {
  const refuse = (message: string) => refusal("FORBIDDEN", message);
  if (["iframe", "frame", "embed", "object"].includes(headers.get("sec-fetch-dest") ?? "")) {
    throw refuse("The console cannot be shown in a frame.");
  }
  if (isPage) return;
  const site = headers.get("sec-fetch-site");
  const origin = headers.get("origin");
  // Browsers send Sec-Fetch-Site only over HTTPS and to loopback. A proxy may change the scheme, so hosts are compared.
  const isOwn = site
    ? site === "same-origin" || site === "none"
    : origin === null || (URL.canParse(origin) && new URL(origin).host === url.host);
  if (!isOwn) throw refuse("A request from another site is refused.");
}

/**
 * The request with its body read, up to the limit. Another site cannot send JSON's content type without a preflight,
 * which the console never grants.
 */
export async function withJsonBody({ url, method, headers, signal, body }: Request): Promise<Request> {
  if (!/^application\/json\s*(;|$)/i.test(headers.get("content-type") ?? "")) {
    throw refusal("UNSUPPORTED_MEDIA_TYPE", "The content type must be application/json.");
  }
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw refusal("PAYLOAD_TOO_LARGE", `The body is over ${MAX_BODY_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return new Request(url, { method, headers, signal, body: Buffer.concat(chunks) });
}
