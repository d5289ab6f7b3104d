import { z } from "zod";
import { GC_MODES, PERMISSION_MODES } from "../agent.js";
import type { MethodSpecs } from "../method.js";
import { DESTROYS, ON_ONE_AGENT, WRITES } from "../method.js";
import { agent, question } from "../schemas/agent.js";
import { duration, gitName, prompt, target, targets } from "../schemas/fields.js";

// A value that starts with a dash would reach the program as one more option.
const setting = z.string().regex(/^(?!-)\P{Cc}{0,256}$/u, "must be a short name that does not start with a dash");

const maxTokens = z
  .int("must be a whole number")
  .min(1, "must be 1 or more")
  .describe("Stop it once it, and the agents that it starts, have used more tokens than this");

export const runInput = z.strictObject({
  name: z
    .string()
    .max(512)
    .optional()
    .describe("One segment of a-z, 0-9, _ and -; {rand} gives five random characters"),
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
  unattended: z.boolean().optional().describe("Refuse at once whatever would wait for a person"),
  trust: z.boolean().optional().describe("Tell the provider that the folder is trusted"),
  worktree: z.boolean().optional().describe("Give it a git worktree and a branch of its own"),
  base: gitName.optional().describe("Where the worktree starts, as that is at the launch; default: the current branch"),
  maxTokens: maxTokens.optional(),
  reuse: z.boolean().optional().describe("Give the active agent that already has the path, if one does"),
  args: z.array(z.string()).optional().describe("More arguments for the provider's program"),
});

export type RunInput = z.output<typeof runInput>;

export const agentControlMethods = {
  "agent.run": {
    description: "Queue a new agent, with its first prompt if one is given.",
    ...WRITES,
    forModels: true,
    access: ["noOwnerOptions", "withinMode", "withinFolders", "withinLimits"],
    poolAccess: ["noOwnerOptions", "withinMode", "withinFolders", "withinLimits"],
    repeatable: true,
    needsEnv: true,
    input: runInput,
    output: z.object({ agent, reused: z.boolean().optional().describe("It was there, and got no prompt") }),
  },
  "agent.send": {
    description: "Give an agent a prompt. If it is busy or blocked, the prompt waits its turn.",
    ...WRITES,
    forModels: true,
    access: ["noOwnerOptions", "descendants"],
    poolAccess: ["noOwnerOptions", "descendants"],
    repeatable: true,
    pooled: true,
    input: z.strictObject({
      target,
      prompt,
      steer: z.boolean().optional().describe("Deliver it in the middle of the open turn"),
      raw: z.boolean().optional().describe("Type it as it is, for a slash command"),
    }),
    output: z.object({ agent, turn: z.string() }),
  },
  "agent.answer": {
    description: "Answer the question or the plan that an agent is blocked on.",
    ...WRITES,
    forModels: true,
    ...ON_ONE_AGENT,
    input: z.strictObject({
      target,
      answers: z
        .array(z.string().regex(/\S/, "must not be empty").max(2000, "must be at most 2,000 characters"))
        .min(1)
        .max(10)
        .describe("One for each question: a choice, its number, or words of your own"),
      questions: z.array(question).optional().describe("As you read them. If it asks others by now, nothing is sent"),
    }),
    output: z.object({ agent, answers: z.array(z.string()).describe("As the agent was given them") }),
  },
  "agent.interrupt": {
    description: "Cut an agent's open turn short. The agent stays, and takes more prompts.",
    ...WRITES,
    forModels: true,
    ...ON_ONE_AGENT,
    input: z.strictObject({ target }),
    output: z.object({ agent }),
  },
  "agent.kill": {
    description: "End agents and all their processes. Their answers stay readable.",
    forModels: true,
    ...DESTROYS,
    ...ON_ONE_AGENT,
    repeatable: true,
    input: z.strictObject({
      targets,
      force: z.boolean().optional().describe("Give them no time to exit by themselves"),
      dryRun: z.boolean().optional().describe("Only say which agents would end"),
      done: z.boolean().optional().describe("Their work is done: those that are idle end as completed"),
    }),
    output: z.object({ killed: z.array(agent), skipped: z.array(agent).describe("Those that had ended already") }),
  },
  "agent.resume": {
    description: "Bring an ended agent back with its conversation, folder and permissions.",
    ...WRITES,
    forModels: true,
    access: ["descendants", "withinLimits"],
    poolAccess: ["descendants", "withinLimits"],
    needsEnv: true,
    input: z.strictObject({
      target,
      prompt: prompt.optional(),
      gc: z.enum(GC_MODES).optional().describe("Default: what it had, but auto in place of immediate"),
      maxTokens: maxTokens.optional().describe("A new cap, which counts what it has used so far; default: what it had"),
    }),
    output: z.object({ agent }),
  },
  "agent.attach": {
    description: "Take a lease that keeps an agent from clean-up, and get the command that shows its pane.",
    ...WRITES,
    input: z.strictObject({ target, takeover: z.boolean().default(false) }),
    output: z.object({
      uuid: z.string(),
      path: z.string(),
      argv: z.array(z.string()),
      lease: z.string(),
      heartbeat_ms: z.number(),
    }),
  },
  "agent.heartbeat": {
    description: "Renew an attach lease, or give it up.",
    sideEffect: "write",
    risk: "low",
    repeatable: true,
    routine: true,
    internal: true,
    input: z.strictObject({ target, lease: z.uuid(), release: z.boolean().optional() }),
    output: z.object({}),
  },
} satisfies MethodSpecs;
