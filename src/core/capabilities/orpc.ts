// All that the library knows of oRPC's internals is in this file.
import { type AnyProcedure, call, isLazy, isProcedure, ORPCError, Procedure, ValidationError } from "@orpc/server";
import { isRecord } from "../config/rules.js";
import type { StandardSchema } from "./standard-schema.js";

export type { AnyProcedure };

export interface ProcedureFacts {
  kind: "procedure";
  procedure: AnyProcedure;
  agentMeta: unknown;
  inputSchema: StandardSchema | undefined;
  /** For an event iterator, the schema of one chunk. */
  outputSchema: StandardSchema | undefined;
  streams: boolean;
}

export type RouterNode = ProcedureFacts | { kind: "unusable"; problem: string } | { kind: "other" };

/** `eventIterator()` keeps its chunk schema under a symbol that only `@orpc/contract` can name. */
function chunkSchemaOf(schema: StandardSchema | undefined): StandardSchema | undefined {
  const standard = schema?.["~standard"];
  if (standard?.vendor !== "orpc") return undefined;
  const details = Object.getOwnPropertySymbols(standard).map((symbol): unknown => Reflect.get(standard, symbol));
  return details.find(isRecord)?.yields as StandardSchema | undefined;
}

export function readRouterNode(node: object): RouterNode {
  if (isLazy(node)) {
    const problem = "is lazy; resolve it first with `await unlazyRouter(router)` from @orpc/server";
    return { kind: "unusable", problem };
  }
  if (!("~orpc" in node)) return { kind: "other" };
  if (!isProcedure(node) || typeof node["~orpc"].handler !== "function" || !isRecord(node["~orpc"].meta)) {
    const problem = "is not an oRPC 1.x procedure: it is a contract or builder with no handler, or from another oRPC";
    return { kind: "unusable", problem };
  }
  const { meta, inputSchema, outputSchema, handler } = node["~orpc"];
  const chunkSchema = chunkSchemaOf(outputSchema);
  return {
    kind: "procedure",
    procedure: node,
    agentMeta: meta.agent,
    inputSchema,
    outputSchema: chunkSchema ?? outputSchema,
    streams: chunkSchema !== undefined || handler.constructor.name === "AsyncGeneratorFunction",
  };
}

export type ProcedureHandler = AnyProcedure["~orpc"]["handler"];

export const withHandler = (procedure: AnyProcedure, handler: ProcedureHandler): AnyProcedure =>
  new Procedure({ ...procedure["~orpc"], handler });

export interface ProcedureRun {
  /** What middleware ahead of validation sees. */
  rawInput: unknown;
  /** Stands in for validation, which has been done: gives what later middleware and the handler see. */
  parsedInput(rawInput: unknown): unknown;
  /** May throw to keep the handler from starting. */
  beforeHandler(): void;
  context: object;
  path: readonly string[];
  signal: AbortSignal;
}

/** Calls a procedure, with its middleware and output validation, without parsing the input a second time. */
export function runProcedure(procedure: AnyProcedure, run: ProcedureRun): Promise<unknown> {
  const definition = procedure["~orpc"];
  const validate = (rawInput: unknown) => ({ value: run.parsedInput(rawInput) });
  const handler: ProcedureHandler = (options) => {
    run.beforeHandler();
    return definition.handler(options);
  };
  const inputSchema = { "~standard": { version: 1 as const, vendor: "orpc-agent", validate } };
  const { context, path, signal } = run;
  return call(new Procedure({ ...definition, inputSchema, handler }), run.rawInput, { context, path, signal });
}

export const isOutputValidationError = (error: unknown): boolean =>
  error instanceof ORPCError &&
  error.cause instanceof ValidationError &&
  (error.code === "EVENT_ITERATOR_VALIDATION_FAILED" || error.message === "Output validation failed");

export interface CallerError {
  code: string;
  message: string;
  data?: unknown;
}

/** What an error says to the procedure's callers: nothing, unless it is an oRPC error that is declared or 4xx. */
export function readCallerError(procedure: AnyProcedure, error: unknown): CallerError | undefined {
  if (!(error instanceof ORPCError) || error.code === "INTERNAL_SERVER_ERROR") return undefined;
  const declared = error.defined ? procedure["~orpc"].errorMap[error.code] : undefined;
  if (!declared && error.status >= 500) return undefined;

  // oRPC gives status 500 to any code of the application's own, so only a status that someone chose marks a fault.
  const standardMessage = new ORPCError(error.code).message;
  const isServerFault = error.status >= 500 && (declared.status !== undefined || standardMessage !== error.code);
  return {
    code: error.code,
    message: isServerFault ? (declared.message ?? standardMessage) : error.message,
    ...(declared?.data && { data: error.data }),
  };
}
