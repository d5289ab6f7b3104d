// Answers, refusals, and what a request must look like.
import { CapabilityError, ConfigurationError, type ErrorCode } from "../core/index.js";

const MAX_BODY_BYTES = 128 * 1024;

export class Refused extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const badRequest = (message: string) => new Refused(400, "INPUT_INVALID", message);
export const notFound = (message = "There is nothing at this address.") => new Refused(404, "NOT_FOUND", message);
const unavailable = (cause: unknown) => new Refused(503, "STORE_UNAVAILABLE", "The store is not answering.", { cause });

const STATUSES: Partial<Record<ErrorCode, number>> = {
  INPUT_INVALID: 400,
  FORBIDDEN: 403,
  APPROVAL_SELF_APPROVAL: 403,
  APPROVAL_NOT_FOUND: 404,
  APPROVAL_REJECTED: 409,
  APPROVAL_EXPIRED: 409,
  APPROVAL_CANCELLED: 409,
  APPROVAL_CONSUMED: 409,
};

/** What the page may be told of an error. */
export function refusalOf(error: unknown): Refused {
  if (error instanceof Refused) return error;
  if (error instanceof CapabilityError) {
    const status = STATUSES[error.code];
    if (status) return new Refused(status, error.code, error.publicMessage);
    if (error.code === "STORE_UNAVAILABLE") return unavailable(error);
  }
  return new Refused(500, "INTERNAL_ERROR", "The server failed; its log has the cause.", { cause: error });
}

/** The store checks filters and cursors, so its complaints are about the request. */
export const storeRefusal = (error: unknown) =>
  error instanceof ConfigurationError ? badRequest(error.problems.join("; ")) : unavailable(error);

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
  const refuse = (message: string) => new Refused(403, "CROSS_SITE", message);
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

/** Another site cannot send this content type without a preflight, which the console never grants. */
export async function readJson(request: Request): Promise<unknown> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    throw new Refused(415, "INPUT_INVALID", "The content type must be application/json.");
  }
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of request.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw new Refused(413, "INPUT_INVALID", `The body is over ${MAX_BODY_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return new Response(Buffer.concat(chunks)).json().catch(() => {
    throw badRequest("The body is not JSON.");
  });
}
