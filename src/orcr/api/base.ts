import { ORPCError, os } from "@orpc/server";
import { type AgentMeta, agentProcedure } from "../../core/index.js";
import type { Caller } from "../contract/caller.js";
import { type ErrorCode, OrcrError } from "../contract/errors.js";
import { matcher, resolvePattern } from "../contract/paths.js";
import type { Env } from "../contract/protocol.js";
import { asOrcrError } from "../features/agents/faults.js";
import type { AgentRecord } from "../features/agents/record.js";
import { resolveTarget } from "../features/agents/targets.js";
import type { Server } from "../server/server.js";
import type { Subscribe } from "../server/socket.js";

export interface Context {
  server: Server;
  caller: Caller;
  /** The caller's environment. It holds secrets, and inputs can be stored, so it is never part of one. */
  env: Env;
  subscribe: Subscribe;
  /** The same for a request that is sent again. */
  requestKey?: string;
}

const HTTP_STATUS: Partial<Record<ErrorCode, number>> = { forbidden: 403, not_found: 404, state_conflict: 409 };

// Code behind a procedure throws `OrcrError`. As a 4xx oRPC error, its code and message reach a model too.
const base = agentProcedure(
  os.$context<Context>().use(async ({ next }) => {
    try {
      return await next();
    } catch (thrown) {
      const error = asOrcrError(thrown);
      if (!(error instanceof OrcrError)) throw error;
      const { code, message, details } = error;
      const status = code === "server_error" ? 500 : (HTTP_STATUS[code] ?? 400);
      throw new ORPCError(code, { status, message, data: details, cause: error });
    }
  }),
);

type Traits = Omit<AgentMeta, "description" | "expose"> & Partial<Pick<AgentMeta, "expose">>;

export const READS = { sideEffect: "read", risk: "low" } as const;
export const WRITES = { sideEffect: "write", risk: "medium" } as const;
/** The time limit is long enough for any sensible grace period. */
export const DESTROYS = { sideEffect: "destructive", risk: "high", timeoutMs: 3_600_000 } as const;
/** Makes it a tool of `orcr mcp` too. */
export const FOR_MODELS = { expose: { mcp: true } } as const;

/** Starts a procedure of the server's API. Every one is exposed on the socket. */
export const procedure = (description: string, { expose, ...traits }: Traits) =>
  base.meta({ agent: { description, expose: { direct: true, ...expose }, ...traits } });

/** The one agent that the caller means by `text`. */
export const findTarget = ({ server, caller }: Context, text: string): AgentRecord =>
  resolveTarget(server.fleet.roster, text, caller.scope);

/** A test for the paths that the caller means by `text`. With no pattern, every path passes. */
export const pathTest = ({ caller }: Context, text?: string): ((path: string) => boolean) =>
  text === undefined ? () => true : matcher(resolvePattern(text, caller.scope));
