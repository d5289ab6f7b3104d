import type { Actor, CapabilityError } from "../../core/index.js";
import type { Context } from "../api/base.js";
import { invalidRequest, OrcrError, stateConflict } from "../errors.js";
import { resolvePath } from "../paths.js";
import type { RequestFrame } from "../protocol.js";
import { type Caller, identify } from "./callers.js";
import type { Server } from "./server.js";
import type { Subscribe } from "./socket.js";

export const actorOf = ({ kind, id, path }: Caller): Actor =>
  kind === "owner" ? { id, kind: "user" } : { id, kind: "automation", displayName: path };

function describeIssues({ details, publicMessage }: CapabilityError): string {
  const { issues = [] } = (details ?? {}) as { issues?: { path?: string | unknown[]; message: string }[] };
  const lines = issues.map(({ path = [], message }) => [[path].flat().join("."), message].filter(Boolean).join(": "));
  return lines.length > 0 ? `${lines.join("; ")}.` : publicMessage;
}

/** The runtime's failure under orcr's own code. */
export function fromCapabilityError(server: Server, method: string, error: CapabilityError): OrcrError {
  for (let cause = error.cause; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof OrcrError) return cause;
  }
  if (error.code === "INPUT_INVALID") return invalidRequest(describeIssues(error));
  if (error.code === "CAPABILITY_NOT_FOUND")
    return invalidRequest(`There is no method "${method}". See: orcr api schema`);
  if (["UNAUTHENTICATED", "FORBIDDEN", "POLICY_DENIED", "RATE_LIMITED"].includes(error.code)) {
    return new OrcrError("forbidden", error.publicMessage);
  }
  server.log.error(`${method} failed as ${error.code}`, error.cause ?? error);
  return new OrcrError("server_error", `${method} failed (${error.code}). See: orcr server logs`);
}

/** Runs one request from the socket through the governance runtime. */
export async function dispatch(server: Server, request: RequestFrame, subscribe: Subscribe): Promise<unknown> {
  const { method, params, env = {}, key } = request;
  const known = identify(server, request);
  const caller = request.scope ? { ...known, scope: resolvePath(request.scope, known.scope) } : known;
  const context: Context = { server, caller, env, subscribe, requestKey: key && `${caller.id}:${key}` };
  const result = await server.runtime.invoke(method, params ?? {}, {
    actor: actorOf(caller),
    context,
    surface: "direct",
  });
  if (result.status === "completed") return result.output;
  if (result.status !== "approval-required") throw fromCapabilityError(server, method, result.error);
  const { id } = result.approval;
  throw stateConflict("approval_required", `The owner must approve this: orcr approval approve ${id}`, {
    approval_id: id,
  });
}
