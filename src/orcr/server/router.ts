// The contract and the features' procedures, joined as an oRPC router.

import { type AnyProcedure, ORPCError, os } from "@orpc/server";
import { type AgentPolicy, agentProcedure } from "../../core/index.js";
import { DECLARED_ERRORS, OrcrError } from "../contract/errors.js";
import { answerSchema, methodSpecs } from "../contract/index.js";
import type { CallContext, EventFeed, Procedures } from "../contract/procedures.js";
import { asOrcrError } from "../features/agents/faults.js";

type AnyEvents = EventFeed<{ seq?: number }>;

export interface ConnectedContext extends CallContext {
  /** Gives the subscription's id. A call that waited for the owner has no connection, and so none of this. */
  subscribe?(source: AnyEvents): string;
}

type AnyHandler = (call: { input: unknown; context: CallContext }) => Promise<{ events?: AnyEvents }>;

interface Router {
  [name: string]: Router | AnyProcedure;
}

/** A fault of the server's own is not declared, so it is logged and no model reads it. */
const { server_error: _, ...REFUSALS } = DECLARED_ERRORS;

function rethrow(thrown: unknown): never {
  const error = asOrcrError(thrown);
  if (!(error instanceof OrcrError)) throw error;
  const { code, message, details } = error;
  throw new ORPCError(code, { status: REFUSALS[code]?.status, message, data: details, cause: error });
}

/** `procedures` is asked at each call, since some of them need the runtime that this router is for. */
export function createRouter(procedures: () => Procedures, policies: AgentPolicy[]): Router {
  const router: Router = {};
  for (const [method, spec] of methodSpecs) {
    const { description, sideEffect, risk, timeoutMs, forModels } = spec;
    const expose = { direct: true, mcp: forModels === true };
    const procedure = agentProcedure(os.$context<ConnectedContext>())
      .meta({ agent: { description, sideEffect, risk, timeoutMs, expose, policies } })
      .errors(REFUSALS)
      .input(spec.input)
      .output(answerSchema(spec))
      .handler(async ({ input, context }) => {
        try {
          const result = await (procedures()[method] as AnyHandler)({ input, context });
          return spec.event && result.events ? { ...result, subscription: context.subscribe?.(result.events) } : result;
        } catch (error) {
          return rethrow(error);
        }
      });
    const path = method.split(".");
    let group = router;
    for (const name of path.slice(0, -1)) {
      group[name] ??= {};
      group = group[name] as Router;
    }
    group[path.at(-1) ?? method] = procedure;
  }
  return router;
}
