// What a feature supplies for its part of the contract.

import type { PolicyDecision } from "../../core/index.js";
import type { Caller } from "./caller.js";
import type { EventOf, Method, MethodWith, Params, Result } from "./index.js";
import type { AccessRule } from "./method.js";
import type { RunInput } from "./methods/agent-control.js";
import type { Env } from "./protocol.js";

export interface CallContext {
  caller: Caller;
  /** The caller's environment. It holds secrets, and inputs can be stored, so it is never part of one. */
  env: Env;
  /** The same for a request that is sent again. */
  requestKey?: string;
  /** The most that the caller can take as one answer. Default: one frame. */
  answerBytes?: number;
}

/** Starts once the answer is on its way. The signal aborts when the reader has gone. */
export type EventFeed<Event> = (signal: AbortSignal) => AsyncIterable<Event>;

type ProcedureResult<M extends Method> = (Result<M> extends Record<string, never> ? object : Result<M>) &
  (M extends MethodWith<{ event: unknown }> ? { events: EventFeed<EventOf<M>> } : unknown);

/** A procedure reports a failure by throwing an `OrcrError`. */
export type Procedures = {
  [M in Method]: (call: { input: Params<M>; context: CallContext }) => ProcedureResult<M> | Promise<ProcedureResult<M>>;
};

/** Infers the inputs of a feature's procedures, and checks their results. */
export const implement = <M extends Method>(procedures: { [Name in M]: Procedures[Name] }) => procedures;

/** The fields that decide a right, whichever method has them. */
export type AccessInput = Partial<RunInput> & { target?: string; targets?: string[]; names?: string[] };
/** Says nothing if it has no objection. */
export type AccessCheck = (input: AccessInput, context: CallContext, isApproved: boolean) => PolicyDecision | undefined;
export type AccessChecks = Record<AccessRule, AccessCheck>;
