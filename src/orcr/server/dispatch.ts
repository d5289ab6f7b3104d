import type { Context } from "../api/base.js";
import { stateConflict } from "../contract/errors.js";
import { resolvePath } from "../contract/paths.js";
import type { RequestFrame } from "../contract/protocol.js";
import { actorOf } from "../features/agents/caller.js";
import { poolCaller } from "../features/pools/caller.js";
import { identify } from "./callers.js";
import { conceal, concealEvents } from "./conceal.js";
import { fromCapabilityError } from "./faults.js";
import type { Server } from "./server.js";
import type { Subscribe } from "./socket.js";

/** Runs one request from the socket through the governance runtime. */
export async function dispatch(
  server: Server,
  request: RequestFrame,
  subscribe: Subscribe,
  connection: object,
): Promise<unknown> {
  const { method, params, key, pool } = request;
  const sender = identify(server, request, connection);
  const known = pool ? poolCaller(server, sender, pool) : sender;
  const env = pool ? { ...request.env, PWD: known.cwd } : (request.env ?? {});
  const caller = request.scope ? { ...known, scope: resolvePath(request.scope, known.scope) } : known;
  const context: Context = {
    server,
    caller,
    env,
    subscribe: concealEvents(subscribe, () => context),
    requestKey: key && `${caller.id}:${key}`,
  };
  const result = await server.runtime.invoke(method, params ?? {}, {
    actor: actorOf(caller),
    context,
    surface: request.surface ?? "direct",
    correlationId: caller.path || undefined,
  });
  if (result.status === "completed") return conceal(result.output, context);
  if (result.status !== "approval-required") throw fromCapabilityError(server, method, result.error);
  server.inbox.hold(result.approval, context);
  const { id } = result.approval;
  throw stateConflict("approval_required", `The owner must approve this: orcr approval approve ${id}`, {
    approval_id: id,
  });
}
