// The whole API. The server, the SDK, the MCP tools, pool routing and `api schema` all derive from it.

import { z } from "zod";
import type { MethodSpec } from "./method.js";
import { agentControlMethods } from "./methods/agent-control.js";
import { agentReadMethods } from "./methods/agent-read.js";
import { approvalMethods } from "./methods/approval.js";
import { loopMethods } from "./methods/loop.js";
import type { Placement } from "./methods/pool.js";
import { poolMethods } from "./methods/pool.js";
import { reportMethods } from "./methods/report.js";
import { serverMethods } from "./methods/server.js";
import { taskMethods } from "./methods/task.js";
import { usageMethods } from "./methods/usage.js";
import { worktreeMethods } from "./methods/worktree.js";

export const contract = {
  ...agentControlMethods,
  ...agentReadMethods,
  ...approvalMethods,
  ...loopMethods,
  ...poolMethods,
  ...reportMethods,
  ...serverMethods,
  ...taskMethods,
  ...usageMethods,
  ...worktreeMethods,
};

type Contract = typeof contract;

export type Method = keyof Contract;
/** The methods that have these traits. */
export type MethodWith<Wanted> = { [M in Method]: Contract[M] extends Wanted ? M : never }[Method];

export const methodSpecs = Object.entries(contract) as [Method, MethodSpec][];

/** A method's input once it is parsed, as its procedure gets it. */
export type Params<M extends Method> = z.output<Contract[M]["input"]>;
export type Result<M extends Method> = z.output<Contract[M]["output"]>;
export type EventOf<M extends Method> = Contract[M] extends { event: z.ZodType<infer Event> } ? Event : never;

/** Pools are the client's work, so it takes and gives a little more than the server does. */
export type Input<M extends Method> = z.input<Contract[M]["input"]> & (M extends "agent.run" ? Placement : unknown);
export type Output<M extends Method> = Result<M> & (M extends "agent.ls" ? { warnings?: string[] } : unknown);

/** What goes on the wire as the method's result. */
export const answerSchema = ({ output, event }: MethodSpec) =>
  event ? output.extend({ subscription: z.string() }) : output;
