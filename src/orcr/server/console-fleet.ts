// The console's Fleet tab: a procedure for each method of the contract, called as the owner.
import { os } from "@orpc/server";
import type { ConsoleScreen, ScreenContext } from "../../console/index.js";
import { OWNER } from "../contract/caller.js";
import type { PageDefaults } from "../contract/console.js";
import { errorBody } from "../contract/errors.js";
import { type Method, methodSpecs } from "../contract/index.js";
import type { MethodSpec } from "../contract/method.js";
import type { EventFeed } from "../contract/procedures.js";
import type { Env } from "../contract/protocol.js";
import { providerNames } from "../providers/index.js";
import { providersIn } from "../system/config/schema.js";
import type { Settings } from "../system/config/settings.js";
import type { Home } from "../system/home.js";
import { poolsOf } from "../system/pools.js";
import { script, styles } from "./console-assets.js";
import type { PoolRelay } from "./console-relay.js";
import type { Invoke } from "./dispatch.js";

export interface FleetScreenDependencies {
  home: Home;
  settings: Settings;
  invoke: Invoke;
}

/** Whoever ran `orcr console`, whose environment the page's agents and checks get. */
export interface Opener {
  env: Env;
  relay: PoolRelay;
}

/** A browser must not be able to sign itself in again, and so outlast its session. */
const isForPage = ([method, spec]: [Method, MethodSpec]) =>
  !method.startsWith("console.") && (!spec.internal || spec.event);

export function fleetScreen(
  { home, settings, invoke }: FleetScreenDependencies,
  openerOf: (request: Request) => Opener,
): ConsoleScreen {
  const procedure = os.$context<ScreenContext>();

  async function* answer(
    method: Method,
    spec: MethodSpec,
    input: unknown,
    { env, relay }: Opener,
    signal: AbortSignal,
  ) {
    const params = (input ?? {}) as { pool?: unknown };
    let feed: EventFeed<unknown> | undefined;
    function subscribe(source: EventFeed<unknown>) {
      feed = source;
      return "page";
    }
    try {
      const isPooled = method === "agent.run" ? params.pool !== undefined : spec.pooled && poolsOf(home).length > 0;
      const context = { caller: OWNER, env: spec.needsEnv ? env : {}, subscribe };
      yield { result: await (isPooled ? relay.call(method, params) : invoke(method, params, context)) };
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

  return {
    label: "Fleet",
    authorize: () => true,
    script,
    styles,
    router: { methods: Object.fromEntries(methods), defaults },
  };
}
