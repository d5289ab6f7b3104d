import { z } from "zod";
import { GC_MODES, PERMISSION_MODES } from "../contract/agent.js";
import { agent } from "../contract/schemas/agent.js";
import { duration, prompt } from "../contract/schemas/fields.js";
import { admit } from "../features/agents/admit.js";
import { viewOf } from "../features/agents/record.js";
import { FOR_MODELS, procedure, WRITES } from "./base.js";

// A value that starts with a dash would reach the program as one more option.
const setting = z.string().regex(/^(?!-)\P{Cc}{0,256}$/u, "must be a short name that does not start with a dash");

export const runInput = z.strictObject({
  name: z.string().max(512).optional().describe("One segment of a-z, 0-9 and _; {rand} gives five random characters"),
  path: z.string().max(512).optional().describe("Several segments, in place of a name"),
  agent: z.string().max(64).optional().describe("The provider, such as claude or codex"),
  prompt: prompt.optional(),
  raw: z.boolean().optional().describe("Type the prompt as it is, for a slash command"),
  gc: z.enum(GC_MODES).optional(),
  model: setting.optional(),
  effort: setting.optional(),
  cwd: z.string().optional().describe("The folder to work in; default: the caller's"),
  timeout: duration.optional().describe('End the agent this long after it starts, such as "10m"'),
  permissions: z.enum(PERMISSION_MODES).optional(),
  trust: z.boolean().optional().describe("Tell the provider that the folder is trusted"),
  worktree: z.boolean().optional().describe("Give it a git worktree and a branch of its own, from the current commit"),
  args: z.array(z.string()).optional().describe("More arguments for the provider's program"),
});

export type RunInput = z.output<typeof runInput>;

export const run = procedure("Queue a new agent, with its first prompt if one is given.", { ...WRITES, ...FOR_MODELS })
  .input(runInput)
  .output(z.object({ agent }))
  .handler(async ({ input, context }) => ({ agent: viewOf(await admit(context.server.fleet, input, context)) }));
