import type {
  AnyProcedure,
  Context,
  InferRouterInitialContext,
  InferRouterInputs,
  InferRouterOutputs,
} from "@orpc/server";

/** The dotted path of every procedure in a router. */
export type CapabilityId<TRouter> = string extends keyof TRouter
  ? string
  : {
      [Key in keyof TRouter & string]: TRouter[Key] extends AnyProcedure
        ? Key
        : TRouter[Key] extends object
          ? `${Key}.${CapabilityId<TRouter[Key]>}`
          : never;
    }[keyof TRouter & string];

type ProcedureAt<TRouter, TId> = TId extends keyof TRouter
  ? TRouter[TId]
  : TId extends `${infer Head extends keyof TRouter & string}.${infer Rest}`
    ? ProcedureAt<TRouter[Head], Rest>
    : unknown;

/** Accepts the router's ids and a plain `string`, but not a literal that names nothing. */
export type KnownId<TRouter, TId extends string> = string extends TId
  ? TId
  : TId extends CapabilityId<TRouter>
    ? TId
    : CapabilityId<TRouter>;

export type CapabilityInput<TRouter, TId> =
  ProcedureAt<TRouter, TId> extends infer Found extends AnyProcedure ? InferRouterInputs<Found> : unknown;

type Returned<TRouter, TId> =
  ProcedureAt<TRouter, TId> extends infer Found extends AnyProcedure ? InferRouterOutputs<Found> : unknown;

/** What `invoke` gives: the output, or the chunks of a stream. */
export type CapabilityOutput<TRouter, TId> =
  Returned<TRouter, TId> extends AsyncIterable<infer Chunk> ? Chunk[] : Returned<TRouter, TId>;

export type CapabilityChunk<TRouter, TId> =
  Returned<TRouter, TId> extends AsyncIterable<infer Chunk> ? Chunk : Returned<TRouter, TId>;

type ContextConsumers<TNode> = TNode extends AnyProcedure
  ? (context: InferRouterInitialContext<TNode>) => void
  : TNode extends object
    ? string extends keyof TNode
      ? never
      : { [Key in keyof TNode]: ContextConsumers<TNode[Key]> }[keyof TNode]
    : never;

/** A context that satisfies every procedure in a router. */
export type RouterContext<TRouter> = [ContextConsumers<TRouter>] extends [(context: infer Needed) => void]
  ? Needed & Context
  : Context;

export type CapabilityContext<TRouter, TId> =
  ProcedureAt<TRouter, TId> extends infer Found extends AnyProcedure ? RouterContext<Found> : RouterContext<TRouter>;

/** The router type of a registry or runtime whose router is not known. */
export type UnknownRouter = Record<string, unknown>;
