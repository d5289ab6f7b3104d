import { ORPCError, os } from "@orpc/server";
import { z } from "zod";
import { type AgentMeta, agentProcedure } from "../../core/index.js";
import { type ErrorCode, OrcrError } from "../errors.js";
import { asOrcrError } from "../fleet/faults.js";
import type { AgentRecord } from "../fleet/record.js";
import { resolveTarget } from "../fleet/targets.js";
import type { Env } from "../home.js";
import { matcher, resolvePattern } from "../paths.js";
import { MAX_PROMPT_BYTES } from "../protocol.js";
import type { Caller } from "../server/callers.js";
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

export const target = z.string().max(512).describe("An agent's path, its UUID, or 8 or more characters of its UUID");
export const targets = z
  .array(z.string().max(512))
  .min(1)
  .describe("Paths, UUIDs, or patterns in which * is one segment and ** one or more");

export const pattern = z
  .string()
  .max(512)
  .optional()
  .describe("Only what is at matching paths: * is one segment, and ** one or more");
export const prompt = z
  .string()
  .regex(/\S/, "must not be empty")
  .refine((text) => Buffer.byteLength(text) <= MAX_PROMPT_BYTES, "must be at most 1 MiB; put more in a file");

/** The one agent that the caller means by `text`. */
export const findTarget = ({ server, caller }: Context, text: string): AgentRecord =>
  resolveTarget(server.fleet.roster, text, caller.scope);

/** A test for the paths that the caller means by `text`. With no pattern, every path passes. */
export const pathTest = ({ caller }: Context, text?: string): ((path: string) => boolean) =>
  text === undefined ? () => true : matcher(resolvePattern(text, caller.scope));
