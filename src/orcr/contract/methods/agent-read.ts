import { z } from "zod";
import { STATUSES } from "../agent.js";
import type { MethodSpecs } from "../method.js";
import { ON_ONE_AGENT, READS } from "../method.js";
import type { WaitEvent } from "../schemas/agent.js";
import { agent, turn, unmanagedAgent, usage } from "../schemas/agent.js";
import { duration, ENDED_SHOWN, target, targets } from "../schemas/fields.js";
export const agentReadMethods = {
  "agent.ls": {
    description: "List agents, oldest first: the active ones, and ended ones if asked.",
    ...READS,
    forModels: true,
    access: "anyone",
    pooled: true,
    input: z.strictObject({
      pattern: z.string().max(512).optional().describe("* is one segment of a path, and ** one or more"),
      agent: z.string().optional().describe("Only this provider's"),
      status: z.enum(STATUSES).optional(),
      all: z.boolean().optional().describe("Ended agents too"),
      limit: z.int().min(0).max(10_000).optional().describe(`The most ended agents to list; default ${ENDED_SHOWN}`),
    }),
    output: z.object({ agents: z.array(agent), truncated: z.boolean().describe("Whether older ones were left out") }),
  },
  "agent.get": {
    description: "Show one agent.",
    ...READS,
    forModels: true,
    ...ON_ONE_AGENT,
    access: "anyone",
    input: z.strictObject({ target }),
    output: z.object({ agent }),
  },
  "agent.screen": {
    description: "Show the text on an agent's screen, or the last screen of one that failed.",
    ...READS,
    forModels: true,
    ...ON_ONE_AGENT,
    input: z.strictObject({ target }),
    output: z.object({ text: z.string() }),
  },
  "agent.logs": {
    description: "Read an agent's prompts and answers, oldest first.",
    ...READS,
    forModels: true,
    ...ON_ONE_AGENT,
    input: z.strictObject({
      target,
      tail: z.int().min(0).optional().describe("Only the last so many turns"),
      turn: z.string().optional().describe("Only the turn with this id"),
    }),
    output: z.object({
      agent,
      turns: z.array(turn),
      truncated: z.boolean().describe("Whether older turns did not fit"),
    }),
  },
  "agent.lastResponse": {
    description: "Read the answer to an agent's latest prompt, never to an earlier one.",
    ...READS,
    forModels: true,
    ...ON_ONE_AGENT,
    input: z.strictObject({ target }),
    output: z.object({
      uuid: z.string(),
      path: z.string(),
      response: z.object({ text: z.string(), usage: z.array(usage) }),
    }),
  },
  "agent.wait": {
    description: "Open a subscription that ends with wait.done once all the targets are settled at the same moment.",
    ...READS,
    forModels: true,
    access: "anyone",
    poolAccess: ["descendants"],
    event: z.custom<WaitEvent>(),
    input: z.strictObject({
      targets,
      timeout: duration.optional(),
      peek: z.boolean().optional().describe("Leave the bad endings for the next wait on a pattern too"),
    }),
    output: z.object({ uuids: z.array(z.string()).describe("Wait on these after a restart") }),
  },
  "agent.unmanaged": {
    description: "List the agents that the user started by hand in their own tmux or herdr.",
    ...READS,
    needsEnv: true,
    input: z.strictObject({
      pattern: z.string().max(512).optional().describe("Their paths begin with unmanaged/"),
      agent: z.string().optional().describe("Only this provider's"),
      status: unmanagedAgent.shape.status.optional(),
    }),
    output: z.object({ agents: z.array(unmanagedAgent) }),
  },
} satisfies MethodSpecs;
