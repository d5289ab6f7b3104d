// orcr's methods, as the page calls them.
import type { PageApi } from "../../contract/console.js";
import type { Input, Method, Output } from "../../contract/index.js";
import { ApiError, clientAt, useLoad } from "./kit.js";

export const api = clientAt("/api/screens/fleet") as unknown as PageApi;

export async function call<M extends Method>(method: M, input: Input<M>, signal?: AbortSignal): Promise<Output<M>> {
  let result: Output<M> | undefined;
  for await (const frame of await api.methods[method](input, { signal })) {
    if ("error" in frame) throw new ApiError(frame.error.code === "not_found" ? 404 : 400, frame.error.message);
    if ("result" in frame) result = frame.result;
  }
  if (!result) throw new ApiError(0, "The connection was lost. The server may have carried out the request.");
  return result;
}

/** For what events keep fresh. */
export const RARELY_MS = 60_000;

/** With `everyMs`, it is also read again after each action, and each event about what is open. */
export const useRead = <M extends Method>(method: M, input: Input<M> | undefined, everyMs?: number) =>
  useLoad(input && [method, input], (signal) => call(method, input as Input<M>, signal), everyMs);
