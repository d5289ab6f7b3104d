// All that the library knows of oRPC's internals is in this file.
import {
  type AnyProcedure,
  call,
  getHiddenRouterContract,
  isLazy,
  isProcedure,
  ORPCError,
  Procedure,
  ValidationError,
} from "@orpc/server";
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

/** The contract that `implement(contract).router(…)` leaves on a router. */
export const contractOf = (router: object): unknown => getHiddenRouterContract(router as never);

/** The `meta.agent` that a contract gives one procedure, if it gives any. */
export const contractedMeta = (contract: unknown): unknown => Object(contract)["~orpc"]?.meta?.agent;

export const middlewareCount = (procedure: AnyProcedure): number => procedure["~orpc"].middlewares.length;

export type ProcedureHandler = AnyProcedure["~orpc"]["handler"];

export const withHandler = (procedure: AnyProcedure, handler: ProcedureHandler): AnyProcedure =>
  new Procedure({ ...procedure["~orpc"], handler });

/** One attempt at a procedure whose input has been parsed already. */
export interface ProcedureRun {
  /** What middleware ahead of validation sees. One that declares no input parameter needs no copy of its own. */
  rawInput(isDeclared: boolean): unknown;
  /** Stands in for validation: gives what later middleware and the handler see. */
  parsedInput(): unknown;
  /** May throw to keep the handler from starting. */
  beforeHandler(): void;
  /** Called only if the application reads its `signal`, since making one costs more than the rest of a call. */
  signal(): AbortSignal;
}

/** A run with the input at its present point in the chain. It travels through oRPC in the place of the signal. */
interface Carried {
  run: ProcedureRun;
  parsed: unknown;
}

type HandlerOptions = Parameters<ProcedureHandler>[0] & { next?: unknown };

/** The options that oRPC would pass, with the application's own procedure and a signal made on demand. */
class StepOptions {
  static readonly #signal: PropertyDescriptor & ThisType<StepOptions> = {
    enumerable: true,
    configurable: true,
    get() {
      return this.#run.signal();
    },
  };
  readonly #run: ProcedureRun;
  declare signal: AbortSignal;
  readonly context;
  readonly errors;
  readonly path;
  readonly lastEventId;
  readonly next;

  constructor(
    options: HandlerOptions,
    readonly procedure: AnyProcedure,
    readonly input: unknown,
    run: ProcedureRun,
  ) {
    this.#run = run;
    this.context = options.context;
    this.errors = options.errors;
    this.path = options.path;
    this.lastEventId = options.lastEventId;
    this.next = options.next;
    Object.defineProperty(this, "signal", StepOptions.#signal);
  }
}

export type ProcedureRunner = (run: ProcedureRun, context: object) => Promise<unknown>;

/** Gives a way to call a procedure, with its middleware and output validation, that does not parse the input again. */
export function createRunner(procedure: AnyProcedure, path: readonly string[]): ProcedureRunner {
  const definition = procedure["~orpc"];
  const count = definition.middlewares.length;
  const validatedAt = Math.min(Math.max(0, definition.inputValidationIndex), count);

  function optionsAt(index: number, options: HandlerOptions, declaresInput = true): StepOptions {
    const carried = options.signal as unknown as Carried;
    const { run } = carried;
    if (index === validatedAt) carried.parsed = run.parsedInput();
    return new StepOptions(options, procedure, index < validatedAt ? run.rawInput(declaresInput) : carried.parsed, run);
  }

  const middlewares = definition.middlewares.map((middleware, index) => {
    // A length of zero may hide `...args`.
    const declaresInput = middleware.length !== 1;
    const wrapped: typeof middleware = (options, _, output) => {
      const own = optionsAt(index, options as unknown as HandlerOptions, declaresInput);
      return middleware(own as unknown as typeof options, own.input, output);
    };
    // oRPC names its spans after the middleware.
    return Object.defineProperty(wrapped, "name", { value: middleware.name });
  });
  const handler: ProcedureHandler = (options) => {
    const own = optionsAt(count, options);
    (options.signal as unknown as Carried).run.beforeHandler();
    return definition.handler(own);
  };
  const derived = new Procedure({ ...definition, inputSchema: undefined, middlewares, handler });
  return (run, context) => {
    const carried: Carried = { run, parsed: undefined };
    return call(derived, undefined, { context, path, signal: carried as unknown as AbortSignal });
  };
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
