import type { Builder, BuilderWithMiddlewares, Context, ErrorMap, Meta, Schema } from "@orpc/server";
import type { Actor } from "../actor.js";
import type { AgentMeta, Surface } from "./meta.js";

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

/** Types `meta.agent` and `context.agent` on an oRPC builder. It returns the builder itself. */
export function agentProcedure<
  TInitial extends Context,
  TCurrent extends Context,
  TInput extends Schema<unknown, unknown>,
  TOutput extends Schema<unknown, unknown>,
  TErrors extends ErrorMap,
  TMeta extends Meta,
>(
  builder: Builder<TInitial, TCurrent, TInput, TOutput, TErrors, TMeta>,
): Builder<TInitial, WithAgentContext<TCurrent>, TInput, TOutput, TErrors, WithAgentMeta<TMeta>>;
export function agentProcedure<
  TInitial extends Context,
  TCurrent extends Context,
  TInput extends Schema<unknown, unknown>,
  TOutput extends Schema<unknown, unknown>,
  TErrors extends ErrorMap,
  TMeta extends Meta,
>(
  builder: BuilderWithMiddlewares<TInitial, TCurrent, TInput, TOutput, TErrors, TMeta>,
): BuilderWithMiddlewares<TInitial, WithAgentContext<TCurrent>, TInput, TOutput, TErrors, WithAgentMeta<TMeta>>;
export function agentProcedure(builder: object): object {
  return builder;
}
