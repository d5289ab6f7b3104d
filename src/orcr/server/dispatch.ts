import type { AgentRuntime, Surface } from "../../core/index.js";
import { stateConflict } from "../contract/errors.js";
import { resolvePath } from "../contract/paths.js";
import { MAX_ANSWER_BYTES } from "../contract/protocol.js";
import { actorOf } from "../features/agents/caller.js";
import type { Roster } from "../features/agents/roster.js";
import type { Inbox } from "../features/approvals/inbox.js";
import { subjectOf } from "../features/approvals/subject.js";
import type { LoopRepository } from "../features/loops/repository.js";
import { poolCaller } from "../features/pools/caller.js";
import { fromCapabilityError } from "../system/capability-errors.js";
import type { Settings } from "../system/config/settings.js";
import type { Home } from "../system/home.js";
import type { Log } from "../system/log.js";
import type { Disk } from "../system/store/disk.js";
import type { EventLog } from "../system/store/events.js";
import { identifier } from "./callers.js";
import { conceal } from "./conceal.js";
import type { ConnectedContext } from "./router.js";
import type { RequestHandler } from "./socket.js";

interface DispatchDependencies {
  home: Home;
  settings: Settings;
  events: EventLog;
  log: Log;
  disk: Disk;
  runtime: AgentRuntime;
  roster: Roster;
  repository: LoopRepository;
  inbox: Pick<Inbox, "hold">;
}

export type Invoke = (
  method: string,
  params: unknown,
  context: ConnectedContext,
  surface?: Surface,
) => Promise<unknown>;

/** Makes the function that runs a known caller's call through the governance runtime. */
export function invoker(dependencies: DispatchDependencies): Invoke {
  const { runtime, roster, inbox } = dependencies;
  return async (method, params, context, surface = "direct") => {
    const { caller } = context;
    const result = await runtime.invoke(method, params ?? {}, {
      actor: actorOf(caller),
      context,
      surface,
      correlationId: caller.path || undefined,
      label: subjectOf(params),
    });
    if (result.status === "completed") return conceal(result.output, caller, roster);
    if (result.status !== "approval-required") throw fromCapabilityError(dependencies, method, result.error);
    inbox.hold(result.approval, context);
    const { id } = result.approval;
    throw stateConflict("approval_required", `The owner must approve this: orcr approval approve ${id}`, {
      approval_id: id,
    });
  };
}

/** Makes the function that answers each request from the socket. */
export function dispatcher(dependencies: DispatchDependencies): RequestHandler {
  const { settings, events, roster } = dependencies;
  const invoke = invoker(dependencies);
  const identify = identifier(dependencies);

  return async (request, subscribe, connection) => {
    const { method, params, key, pool } = request;
    const sender = identify(request, connection);
    const known = pool ? poolCaller(settings, sender, pool) : sender;
    const caller = request.scope ? { ...known, scope: resolvePath(request.scope, known.scope) } : known;
    const context: ConnectedContext = {
      caller,
      env: pool ? { ...request.env, PWD: known.cwd } : (request.env ?? {}),
      requestKey: key && `${caller.id}:${key}`,
      answerBytes: request.parts ? MAX_ANSWER_BYTES : undefined,
      subscribe: (source) =>
        subscribe(async function* (signal) {
          for await (const event of source(signal)) {
            yield { seq: event.seq ?? events.seq, event: conceal(event, caller, roster) };
          }
        }),
    };
    return invoke(method, params, context, request.surface);
  };
}
