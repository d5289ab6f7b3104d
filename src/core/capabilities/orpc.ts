// All that the library knows of oRPC's internals, in 1.x and in 2.x, is in this file.
import * as orpc from "@orpc/server";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isRecord } from "../config/rules.js";
import { pipeSchemas } from "./schema-pipe.js";

export type AnyProcedure = orpc.AnyProcedure;
export type ProcedureHandler = AnyProcedure["~orpc"]["handler"];

export type StepOptions = { procedure: unknown; input: unknown };
/** A middleware or a handler. */
export type ChainStep = (options: StepOptions, input?: unknown, done?: unknown) => unknown;

/** A procedure's definition, in terms that suit both versions. */
export interface ProcedureParts {
  handler: ChainStep;
  inputSchemas: StandardSchemaV1[];
  /** In the order that an output meets them. */
  outputSchemas: StandardSchemaV1[];
  /** `schemasBefore` is how many input schemas have parsed the input by the time it runs. */
  steps: { middleware: ChainStep; schemasBefore: number }[];
  /** oRPC's own definition with other middlewares, another handler, and only the first few input schemas. */
  rebuilt(middlewares: ChainStep[], handler: ChainStep, keptSchemas: number): unknown;
}

/** An export that only one version has. Bundlers refuse to build code that names one outright. */
const exported = <T>(name: string) => Reflect.get(orpc, name) as T | undefined;
const isLazyIn1 = exported<(node: unknown) => boolean>("isLazy");
const statusesIn2 = exported<Record<string, number>>("COMMON_ERROR_STATUS_MAP");
const internalsOf = (node: unknown) => Object(Object(node)["~orpc"]);

function readVersion1(procedure: object): ProcedureParts | undefined {
  const internals = internalsOf(procedure);
  const { middlewares, inputSchema, outputSchema, inputValidationIndex } = internals;
  if (!Array.isArray(middlewares) || typeof inputValidationIndex !== "number") return undefined;
  return {
    handler: internals.handler,
    inputSchemas: inputSchema ? [inputSchema] : [],
    outputSchemas: outputSchema ? [outputSchema] : [],
    steps: middlewares.map((middleware, at) => ({ middleware, schemasBefore: at < inputValidationIndex ? 0 : 1 })),
    rebuilt: (middlewares, handler) => ({ ...internals, middlewares, handler, inputSchema: undefined }),
  };
}

function readVersion2(procedure: object): ProcedureParts | undefined {
  const internals = internalsOf(procedure);
  const { orderedMiddlewares: ordered, inputSchemas = [], outputSchemas = [] } = internals;
  if (![ordered, inputSchemas, outputSchemas].every(Array.isArray)) return undefined;
  const entries = ordered as { middleware: ChainStep; inputSchemasLengthAtUse?: number }[];
  return {
    handler: internals.handler,
    inputSchemas,
    outputSchemas: outputSchemas.toReversed(),
    steps: entries.map(({ middleware, inputSchemasLengthAtUse = 0 }) => ({
      middleware,
      schemasBefore: inputSchemasLengthAtUse,
    })),
    rebuilt: (middlewares, handler, keptSchemas) => ({
      ...internals,
      handler,
      inputSchemas: inputSchemas.slice(0, keptSchemas),
      orderedMiddlewares: entries.map((entry, at) => ({
        ...entry,
        middleware: middlewares[at],
        inputSchemasLengthAtUse: Math.min(entry.inputSchemasLengthAtUse ?? 0, keptSchemas),
      })),
    }),
  };
}

const readDefinition = isLazyIn1 ? readVersion1 : readVersion2;
export const definitionOf = (procedure: AnyProcedure) => readDefinition(procedure) as ProcedureParts;

/** The `meta.agent` of a procedure or contract. Given `.meta({ agent })`, 2.x keeps it only among its plugins. */
export function agentMetaOf(node: unknown): unknown {
  const { meta, metaPlugins } = internalsOf(node);
  const plugin = metaPlugins?.findLast((each: { name?: string }) => "agent" in each || each.name === "agent");
  return plugin && "agent" in plugin ? plugin.agent : meta?.agent;
}

export interface ProcedureFacts {
  kind: "procedure";
  procedure: AnyProcedure;
  agentMeta: unknown;
  inputSchema: StandardSchemaV1 | undefined;
  /** For an event iterator, the schema of one chunk. */
  outputSchema: StandardSchemaV1 | undefined;
  streams: boolean;
}

export type RouterNode = ProcedureFacts | { kind: "unusable"; problem: string } | { kind: "lazy" } | { kind: "other" };

/** `eventIterator()` keeps its chunk schema under a symbol that only `@orpc/contract` can name. */
function chunkSchemaOf({ "~standard": standard }: StandardSchemaV1): StandardSchemaV1[] {
  if (standard.vendor !== "orpc") return [];
  const details = Object.getOwnPropertySymbols(standard).map((symbol) => Object(Reflect.get(standard, symbol)));
  return details.flatMap(({ yields, yieldSchema }) => yields ?? yieldSchema ?? []);
}

export function readRouterNode(node: object): RouterNode {
  const { handler, meta, loader } = internalsOf(node);
  if (isLazyIn1 ? isLazyIn1(node) : typeof loader === "function") return { kind: "lazy" };
  if (!("~orpc" in node)) return { kind: "other" };
  const definition = typeof handler === "function" && isRecord(meta) && readDefinition(node);
  if (!definition) {
    const why = "it is a contract or builder with no handler, or from another oRPC than the one installed";
    return { kind: "unusable", problem: `is not an oRPC ${isLazyIn1 ? 1 : 2}.x procedure: ${why}` };
  }
  const chunkSchemas = definition.outputSchemas.flatMap(chunkSchemaOf);
  return {
    kind: "procedure",
    procedure: node as AnyProcedure,
    agentMeta: agentMetaOf(node),
    inputSchema: pipeSchemas(definition.inputSchemas),
    outputSchema: pipeSchemas(chunkSchemas.length > 0 ? chunkSchemas : definition.outputSchemas),
    streams: chunkSchemas.length > 0 || handler.constructor.name === "AsyncGeneratorFunction",
  };
}

/** The contract that `implement(contract).router(…)` leaves on a router. */
export const contractOf = (router: object): unknown => orpc.getHiddenRouterContract(router as never);

export const middlewareCount = (procedure: AnyProcedure): number => definitionOf(procedure).steps.length;

export const withHandler = (procedure: AnyProcedure, handler: ProcedureHandler): AnyProcedure =>
  new orpc.Procedure({ ...procedure["~orpc"], handler });

/** Calls a definition that `rebuilt` gave. */
export const callRebuilt = (
  rebuilt: unknown,
  input: unknown,
  options: { context: object; path: readonly string[]; signal: AbortSignal },
) => orpc.call(new orpc.Procedure(rebuilt as AnyProcedure["~orpc"]), input, options);

const CHUNK_FAILURES = ["EVENT_ITERATOR_VALIDATION_FAILED", "ASYNC_ITERATOR_OBJECT_VALIDATION_FAILED"];

export const isOutputValidationError = (error: unknown): boolean =>
  error instanceof orpc.ORPCError &&
  error.cause instanceof orpc.ValidationError &&
  (CHUNK_FAILURES.includes(error.code) || error.message === "Output validation failed");

export interface CallerError {
  code: string;
  message: string;
  data?: unknown;
}

/** What an error says to the procedure's callers: nothing, unless it is an oRPC error that is declared or 4xx. */
export function readCallerError(procedure: AnyProcedure, error: unknown): CallerError | undefined {
  if (!(error instanceof orpc.ORPCError) || error.code === "INTERNAL_SERVER_ERROR") return undefined;
  const { code } = error;
  const declared = error.defined ? procedure["~orpc"].errorMap[code] : undefined;
  // In 2.x an error has no status of its own, and one that a handler returns is as good as declared.
  const status = statusesIn2 ? (declared?.status ?? statusesIn2[code] ?? 500) : error.status;
  if (!declared && !Reflect.get(error, "inferable") && !(status < 500)) return undefined;

  // oRPC gives status 500 to any code of the application's own, so only a status that someone chose marks a fault.
  const standardMessage = new orpc.ORPCError(code).message;
  const isChosen = declared?.status !== undefined || (statusesIn2 ? code in statusesIn2 : standardMessage !== code);
  return {
    code,
    message: status >= 500 && isChosen ? (declared?.message ?? standardMessage) : error.message,
    ...(declared?.data && { data: error.data }),
  };
}
