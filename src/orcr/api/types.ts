// The router's types by method name, for clients.
import type { AnyProcedure, InferRouterInputs, InferRouterOutputs } from "@orpc/server";
import type { Placement } from "../features/pools/procedures.js";
import type { router } from "./router.js";

export type { LogBatch } from "../contract/schemas/loop.js";

type Entries<Node, Prefix extends string = ""> = {
  [Key in keyof Node & string]: Node[Key] extends AnyProcedure
    ? { method: `${Prefix}${Key}`; input: InferRouterInputs<Node[Key]>; output: InferRouterOutputs<Node[Key]> }
    : Entries<Node[Key], `${Prefix}${Key}.`>;
}[keyof Node & string];

type Methods = { [Entry in Entries<typeof router> as Entry["method"]]: Entry };

export type Method = keyof Methods;
/** Pools are the client's work, so it takes and gives a little more than the server does. */
export type Input<M extends Method> = Methods[M]["input"] & (M extends "agent.run" ? Placement : unknown);
export type Output<M extends Method> = Methods[M]["output"] &
  (M extends "agent.ls" ? { warnings?: string[] } : unknown);
