import { copyValue } from "../values/copy.js";
import { after } from "../values/kinds.js";
import {
  type AnyProcedure,
  type ChainStep,
  callRebuilt,
  definitionOf,
  type ProcedureParts,
  type StepOptions,
} from "./orpc.js";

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

/** Gives a way to call a procedure, with its middleware and output validation, that does not parse the input again. */
export function createRunner(procedure: AnyProcedure, path: readonly string[]): ProcedureRunner {
  const { inputSchemas, steps, handler: own, rebuilt } = definitionOf(procedure);
  const isParsedBy = (schemas: number) => schemas >= Math.max(1, inputSchemas.length);
  const parsedAt = steps.filter(({ schemasBefore }) => !isParsedBy(schemasBefore)).length;
  // A middleware between two input schemas needs the value at that point, which oRPC is left to parse.
  const keptSchemas = steps[parsedAt - 1]?.schemasBefore ?? 0;

  const restored = (options: StepOptions, input: unknown): StepOptions =>
    Object.assign({}, options, { procedure, input });

  function stepFor(
    run: ProcedureRun,
    { middleware, schemasBefore }: ProcedureParts["steps"][number],
    at: number,
  ): ChainStep {
    const step: ChainStep = (options, halfParsed, done) => {
      let input = halfParsed;
      if (at >= parsedAt) input = run.parsedInput(at === parsedAt);
      // A length of zero may hide `...args`.
      else if (schemasBefore === 0) input = run.rawInput(middleware.length !== 1);
      return middleware(restored(options, input), input, done);
    };
    // oRPC names its spans after the middleware.
    return middleware.name ? Object.defineProperty(step, "name", { value: middleware.name }) : step;
  }

  return (run, context) => {
    const middlewares = steps.map((step, at) => stepFor(run, step, at));
    const handler: ChainStep = (options) => {
      const input = run.parsedInput(parsedAt === steps.length);
      run.beforeHandler();
      return after(own(restored(options, input), input), (output) => run.afterHandler(output));
    };
    const input = keptSchemas > 0 ? copyValue(run.rawInput(false)) : undefined;
    return callRebuilt(rebuilt(middlewares, handler, keptSchemas), input, { context, path, signal: run.signal });
  };
}
