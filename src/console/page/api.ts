// The console's router as the page calls it. Every type here is inferred from the procedures.
import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import type { InferRouterInputs, InferRouterOutputs, RouterClient } from "@orpc/server";
import type { ConsoleRouter } from "../api/router.js";
import { CLOCK_HEADER } from "../shared/http.js";
import { setClock } from "./clock.js";
import { href } from "./router.js";

export type { TrailEvent } from "../api/events.js";

type Answers = InferRouterOutputs<ConsoleRouter>;
export type ViewerSession = Answers["session"];
export type Person = ViewerSession["viewer"];
export type ApprovalSummary = Answers["approvals"]["list"]["items"][number];
export type ApprovalDetail = Answers["approvals"]["get"];
export type ApprovalInput = Answers["approvals"]["input"];
export type CatalogueEntry = Answers["catalogue"][number];
export type TrailQuery = InferRouterInputs<ConsoleRouter>["trail"]["list"];

/** How long an answer may take to begin. A stream then goes on for as long as it likes. */
const TIMEOUT_MS = 60_000;

/** `status` is 0 if the server could not be reached. `code` and `data` are those of the procedure's `ORPCError`. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

async function send(request: Request): Promise<Response> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), TIMEOUT_MS);
  const response = await fetch(request, {
    redirect: "manual",
    headers: { ...Object.fromEntries(request.headers), "content-type": "application/json" },
    signal: AbortSignal.any([request.signal, late.signal]),
  })
    .catch(() => Promise.reject(new ApiError(0, "The server cannot be reached.")))
    .finally(() => clearTimeout(timer));
  if (response.type === "opaqueredirect" || response.status === 401) throw new ApiError(401, "You are signed out.");
  if (!response.ok) {
    // Read here, since the server's oRPC may be another major version, whose errors this link does not know.
    const { message, code, data } = (await response.json().catch(() => undefined))?.json ?? {};
    throw new ApiError(response.status, message ?? `The server answered ${response.status}.`, code, data);
  }
  setClock(Number(response.headers.get(CLOCK_HEADER)));
  return response;
}

export const clientAt = (path: string) =>
  createORPCClient(new RPCLink({ url: location.origin + href(path), fetch: send }));

export const api = clientAt("/api") as RouterClient<ConsoleRouter>;
