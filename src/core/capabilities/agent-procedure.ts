// biome-ignore-all lint/suspicious/noTsIgnore: which lines fail depends on the oRPC that is installed
// biome-ignore-all format: a comment excuses only the one line after it
import type { Builder, BuilderWithMiddlewares } from "@orpc/server";
import type { Actor } from "../actor.js";
import type { AgentMeta } from "./meta.js";
import type { Surface } from "./traits.js";

/** `context.agent`, present on governed calls and absent on plain oRPC ones. */
export interface AgentContext {
  readonly executionId: string;
  readonly capabilityId: string;
  readonly surface: Surface;
  readonly actor: Actor;
  readonly correlationId: string | undefined;
  /** The caller's key, else the id of the execution that first asked. The same on every attempt. */
  readonly idempotencyKey: string;
  /** The approval that the call runs under, with the person whose vote completed it. */
  readonly approval: { readonly id: string; readonly approver: Actor } | undefined;
}

export type WithAgentContext<TContext> = TContext & { agent?: AgentContext };
export type WithAgentMeta<TMeta> = TMeta & { agent?: AgentMeta };

// oRPC's builders take six type arguments in 1.x, and fewer in 2.x. Whichever is installed, half of these lines do not
// compile, and are never used. The comments that excuse them are of the kind that is kept in the declarations.

/** @ts-ignore */
type Builder1<T> = T extends Builder<infer I, infer C, infer In, infer Out, infer E, infer M> ? Builder<I, WithAgentContext<C>, In, Out, E, WithAgentMeta<M>> : Chain1<T>;
/** @ts-ignore */
type Chain1<T> = T extends BuilderWithMiddlewares<infer I, infer C, infer In, infer Out, infer E, infer M> ? BuilderWithMiddlewares<I, WithAgentContext<C>, In, Out, E, WithAgentMeta<M>> : never;
/** @ts-ignore */
type Builder2<T> = T extends Builder<infer I, infer E> ? BuilderWithMiddlewares<I, WithAgentContext<object>, E> : Chain2<T>;
/** @ts-ignore */
type Chain2<T> = T extends BuilderWithMiddlewares<infer I, infer C, infer E> ? BuilderWithMiddlewares<I, WithAgentContext<C>, E> : never;

export type AgentBuilder<T> = T extends { "~orpc": { orderedMiddlewares: unknown } }
  ? Builder2<T> & { meta(meta: { agent: AgentMeta }): AgentBuilder<T> }
  : Builder1<T>;

/** Settings for `.meta(…)` that suit both versions: a field for oRPC 1.x, and a meta plugin for 2.x. */
export interface AgentMetaPlugin {
  agent: AgentMeta;
  name: "agent";
}

/** Makes a procedure a capability, as in `os.meta(agentMeta({ … }))`. */
export function agentMeta(agent: AgentMeta): AgentMetaPlugin {
  // Not enumerable, or 1.x would copy them into the procedure's meta.
  const plugin = { name: { value: "agent" }, init: { value: (meta: object) => ({ ...meta, agent }) } };
  return Object.defineProperties({ agent }, plugin) as AgentMetaPlugin;
}

/** Types `meta.agent` and `context.agent` on an oRPC builder. It returns the builder itself. */
export function agentProcedure<TBuilder extends { "~orpc": object; use: unknown }>(builder: TBuilder) {
  return builder as unknown as AgentBuilder<TBuilder>;
}
