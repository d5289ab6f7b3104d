import type { ApprovalRecord } from "./record.js";

/**
 * Tells approvers of a request. It has been delivered once this resolves; if it throws, it is called again later,
 * and no sooner than the error's `retryAfterMs`, if it has one. It may be called more than once for one request.
 * `signal` aborts when it has taken too long.
 */
export type ApprovalNotifier = (record: ApprovalRecord, options: { signal: AbortSignal }) => unknown;
