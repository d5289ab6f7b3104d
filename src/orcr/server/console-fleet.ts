// The console's Fleet tab: a procedure for each method of the contract, called as the owner.
import { os } from "@orpc/server";
import type { ConsoleScreen, ScreenContext } from "../../console/index.js";
import type { AgentRuntime } from "../../core/index.js";
import { OWNER } from "../contract/caller.js";
import { NO_POOLS, type PageDefaults } from "../contract/console.js";
import { errorBody } from "../contract/errors.js";
import { type Method, methodSpecs } from "../contract/index.js";
import type { MethodSpec } from "../contract/method.js";
import type { EventFeed } from "../contract/procedures.js";
import type { Env } from "../contract/protocol.js";
import { providerNames } from "../providers/index.js";
import { providersIn } from "../system/config/schema.js";
import type { Settings } from "../system/config/settings.js";
import type { Home } from "../system/home.js";
import { expandHome, poolsOf } from "../system/home.js";
import { script, styles } from "./console-assets.js";
import type { PoolRelay } from "./console-relay.js";
import type { Invoke } from "./dispatch.js";

export interface FleetScreenDependencies {
  home: Home;
  settings: Settings;
  runtime: AgentRuntime;
  invoke: Invoke;
}

/** Whoever ran `orcr console`, whose environment the page's agents and checks get. */
export interface Opener {
  env: Env;
  relay: PoolRelay;
}

/** The parts of an input that say whose call it is, and where. The method has yet to check them. */
type Routing = { pool?: unknown; id?: unknown; cwd?: unknown };

/** No shell has read a folder that was typed into the page. */
const withHome = (params: Routing, env: Env) =>
  typeof params.cwd === "string" ? { ...params, cwd: expandHome(params.cwd, env) } : params;

/** The audit trail says where a decision was made. */
export const IN_CONSOLE = { ...OWNER, id: "console" };
const DECISIONS: Method[] = ["approval.approve", "approval.deny"];

/** A browser must not be able to sign itself in again, and so outlast its session. */
const isForPage = ([method, spec]: [Method, MethodSpec]) =>
  !method.startsWith("console.") && (!spec.internal || spec.event);

export function fleetScreen(
  { home, settings, runtime, invoke }: FleetScreenDependencies,
  openerOf: (request: Request) => Opener,
): ConsoleScreen {
  const procedure = os.$context<ScreenContext>();

  async function isPooled(method: Method, spec: MethodSpec, { pool, id }: Routing) {
    if (method === "agent.run") return pool !== undefined;
    // This machine's requests must not wait for a slow pool, whose own come with `pooled`.
    if (!spec.pooled || method === "approval.ls" || poolsOf(home).length === 0) return false;
    return !(typeof id === "string" && (await runtime.approvals.get(id)));
  }

  async function* answer(
    method: Method,
    spec: MethodSpec,
    input: unknown,
    { env, relay }: Opener,
    signal: AbortSignal,
  ) {
    const params = (input ?? {}) as Routing;
    let feed: EventFeed<unknown> | undefined;
    function subscribe(source: EventFeed<unknown>) {
      feed = source;
      return "page";
    }
    try {
      const context = {
        caller: DECISIONS.includes(method) ? IN_CONSOLE : OWNER,
        env: spec.needsEnv ? env : {},
        subscribe,
      };
      yield {
        result: await ((await isPooled(method, spec, params))
          ? relay.call(method, params)
          : invoke(method, withHome(params, env), context)),
      };
      for await (const event of feed?.(signal) ?? []) yield { event };
    } catch (error) {
      if (!signal.aborted) yield { error: errorBody(error) };
    }
  }

  const methods = methodSpecs
    .filter(isForPage)
    .map(([method, spec]) => [
      method,
      procedure.handler(({ input, context: { request }, signal }) =>
        answer(method, spec, input, openerOf(request), signal ?? request.signal),
      ),
    ]);

  const defaults = procedure.handler(({ context }): PageDefaults => {
    const { agent: provider, permissions } = settings.config.defaults;
    const providers = providersIn(settings.config, providerNames);
    return { folder: openerOf(context.request).env.PWD ?? "", provider, providers, permissions };
  });

  const pooled = procedure.handler(({ context }) =>
    poolsOf(home).length > 0 ? openerOf(context.request).relay.call("pooled", {}) : NO_POOLS,
  );

  return {
    label: "Fleet",
    authorize: () => true,
    script,
    styles,
    router: { methods: Object.fromEntries(methods), defaults, pooled },
  };
}
