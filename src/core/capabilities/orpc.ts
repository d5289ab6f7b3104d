// All that the library knows of oRPC's internals, in 1.x and in 2.x, is in this file.
import * as orpc from "@orpc/server";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isRecord } from "../config/rules.js";
import { copyValue } from "../values/copy.js";
import { after } from "../values/kinds.js";
import { pipeSchemas } from "./schema-pipe.js";

export type AnyProcedure = orpc.AnyProcedure;
export type ProcedureHandler = AnyProcedure["~orpc"]["handler"];

type StepOptions = { signal: AbortSignal; procedure: unknown; input?: unknown };
type Step = (options: StepOptions, input?: unknown, done?: unknown) => unknown;

/** A procedure's definition, in terms that suit both versions. */
interface Definition {
  inputSchemas: StandardSchemaV1[];
  /** In the order that an output meets them. */
  outputSchemas: StandardSchemaV1[];
  /** `schemasBefore` is how many input schemas have parsed the input by the time it runs. */
  steps: { middleware: Step; schemasBefore: number }[];
  /** What to change for other middlewares, and only the first few input schemas. */
  changesFor(middlewares: Step[], keptSchemas: number): object;
}

/** An export that only one version has. Bundlers refuse to build code that names one outright. */
const exported = <T>(name: string) => Reflect.get(orpc, name) as T | undefined;
const isLazyIn1 = exported<(node: unknown) => boolean>("isLazy");
const statusesIn2 = exported<Record<string, number>>("COMMON_ERROR_STATUS_MAP");
const internalsOf = (node: unknown) => Object(Object(node)["~orpc"]);

function readVersion1(procedure: object): Definition | undefined {
  const { middlewares, inputSchema, outputSchema, inputValidationIndex } = internalsOf(procedure);
  if (!Array.isArray(middlewares) || typeof inputValidationIndex !== "number") return undefined;
  return {
    inputSchemas: inputSchema ? [inputSchema] : [],
    outputSchemas: outputSchema ? [outputSchema] : [],
    steps: middlewares.map((middleware, at) => ({ middleware, schemasBefore: at < inputValidationIndex ? 0 : 1 })),
    changesFor: (middlewares) => ({ middlewares, inputSchema: undefined }),
  };
}

function readVersion2(procedure: object): Definition | undefined {
  const { orderedMiddlewares: ordered, inputSchemas = [], outputSchemas = [] } = internalsOf(procedure);
  if (![ordered, inputSchemas, outputSchemas].every(Array.isArray)) return undefined;
  const entries = ordered as { middleware: Step; inputSchemasLengthAtUse?: number }[];
  return {
    inputSchemas,
    outputSchemas: outputSchemas.toReversed(),
    steps: entries.map(({ middleware, inputSchemasLengthAtUse = 0 }) => ({
      middleware,
      schemasBefore: inputSchemasLengthAtUse,
    })),
    changesFor: (middlewares, keptSchemas) => ({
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
const definitionOf = (procedure: AnyProcedure) => readDefinition(procedure) as Definition;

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

export type RouterNode = ProcedureFacts | { kind: "unusable"; problem: string } | { kind: "other" };

/** `eventIterator()` keeps its chunk schema under a symbol that only `@orpc/contract` can name. */
function chunkSchemaOf({ "~standard": standard }: StandardSchemaV1): StandardSchemaV1[] {
  if (standard.vendor !== "orpc") return [];
  const details = Object.getOwnPropertySymbols(standard).map((symbol) => Object(Reflect.get(standard, symbol)));
  return details.flatMap(({ yields, yieldSchema }) => yields ?? yieldSchema ?? []);
}

export function readRouterNode(node: object): RouterNode {
  const { handler, meta, loader } = internalsOf(node);
  if (isLazyIn1 ? isLazyIn1(node) : typeof loader === "function") {
    const problem = "is lazy; resolve it first with `await unlazyRouter(router)` from @orpc/server";
    return { kind: "unusable", problem };
  }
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

const changed = (procedure: AnyProcedure, changes: object): AnyProcedure =>
  new orpc.Procedure({ ...procedure["~orpc"], ...changes });

export const withHandler = (procedure: AnyProcedure, handler: ProcedureHandler) => changed(procedure, { handler });

/** One attempt at a procedure whose input has been parsed already. */
export interface ProcedureRun {
  readonly signal: AbortSignal;
  /** What middleware ahead of validation sees. One that declares no input parameter needs no copy of its own. */
  rawInput(isDeclared: boolean): unknown;
  /** What later middleware and the handler see. `isFirst` is the step at which validation would have run. */
  parsedInput(isFirst: boolean): unknown;
  /** May throw to keep the handler from starting. */
  beforeHandler(): void;
  /** Hears that the handler has returned, and gives its output back. */
  afterHandler(output: unknown): unknown;
}

export type ProcedureRunner = (run: ProcedureRun, context: object) => Promise<unknown>;

/** oRPC hands each step its call's signal, and by that the step finds its run. */
const runs = new WeakMap<AbortSignal, ProcedureRun>();
const runOf = ({ signal }: StepOptions) => runs.get(signal) as ProcedureRun;

/** Gives a way to call a procedure, with its middleware and output validation, that does not parse the input again. */
export function createRunner(procedure: AnyProcedure, path: readonly string[]): ProcedureRunner {
  const { inputSchemas, steps, changesFor } = definitionOf(procedure);
  const isParsedBy = (schemas: number) => schemas >= Math.max(1, inputSchemas.length);
  const parsedAt = steps.filter(({ schemasBefore }) => !isParsedBy(schemasBefore)).length;
  // A middleware between two input schemas needs the value at that point, which oRPC is left to parse.
  const keptSchemas = steps[parsedAt - 1]?.schemasBefore ?? 0;

  const middlewares = steps.map(({ middleware, schemasBefore }, at) => {
    const inputFor = (run: ProcedureRun, halfParsed: unknown) => {
      if (at >= parsedAt) return run.parsedInput(at === parsedAt);
      // A length of zero may hide `...args`.
      return schemasBefore === 0 ? run.rawInput(middleware.length !== 1) : halfParsed;
    };
    const step: Step = (options, halfParsed, done) => {
      const input = inputFor(runOf(options), halfParsed);
      return middleware({ ...options, procedure, input }, input, done);
    };
    // oRPC names its spans after the middleware.
    return Object.defineProperty(step, "name", { value: middleware.name });
  });
  const own = procedure["~orpc"].handler as Step;
  const handler: Step = (options) => {
    const run = runOf(options);
    const input = run.parsedInput(parsedAt === steps.length);
    run.beforeHandler();
    return after(own({ ...options, procedure, input }, input), (output) => run.afterHandler(output));
  };
  const derived = changed(procedure, { ...changesFor(middlewares, keptSchemas), handler });
  return (run, context) => {
    const { signal } = run;
    runs.set(signal, run);
    const input = keptSchemas > 0 ? copyValue(run.rawInput(false)) : undefined;
    return orpc.call(derived, input, { context, path, signal });
  };
}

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
