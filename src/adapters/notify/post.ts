import type { optionRules as is } from "../../core/internal.js";

/** The message leaves the value out, since a webhook's address is often its secret. */
export const httpUrl: is.Rule = (value, at) => {
  const url = typeof value === "string" ? URL.parse(value) : null;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") return [`${at} must be an http:// or https:// address`];
  return url.username || url.password ? [`${at} must not hold a user name or password`] : [];
};

/** `Retry-After` is a number of seconds, or a date. */
function retryAfterMsOf({ headers }: Response): number {
  const value = headers.get("retry-after") ?? "";
  return /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
}

/** Resolves only on a 2xx answer. A redirect is a failure: following one could turn the POST into a GET. */
export async function postJson(url: string, body: string, signal: AbortSignal, headers?: Record<string, string>) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
    redirect: "manual",
    signal,
  });
  await response.body?.cancel();
  if (response.ok) return;
  const error = new Error(`${new URL(url).host} answered with status ${response.status}`);
  throw Object.assign(error, { retryAfterMs: retryAfterMsOf(response) });
}
