import { z } from "zod";
import type { MethodSpecs } from "../method.js";
import { DESTROYS, READS, WRITES } from "../method.js";
import { gitName, pattern, prompt, shellCommand, target } from "../schemas/fields.js";
import { workDiff, worktreeView } from "../schemas/worktree.js";

/** It may wait for a night of other landings. */
const LANDING_MS = 24 * 3_600_000;

const oneTarget = z.strictObject({ target: target.describe("A task, or an agent that is active or has ended") });
const one = z.object({ worktree: worktreeView });

export const worktreeMethods = {
  "worktree.ls": {
    description: "List agents' worktrees, oldest first.",
    ...READS,
    access: "anyone",
    input: z.strictObject({ pattern, all: z.boolean().optional().describe("Discarded ones too") }),
    output: z.object({ worktrees: z.array(worktreeView) }),
  },
  "worktree.diff": {
    description: "Show all the work in a worktree, committed or not.",
    ...READS,
    timeoutMs: LANDING_MS,
    needsEnv: true,
    input: oneTarget,
    output: one.extend(workDiff.shape),
  },
  "worktree.land": {
    description: "Commit what is left, rebase it, run the check, move the base branch to it, and remove the worktree.",
    ...WRITES,
    risk: "high",
    timeoutMs: LANDING_MS,
    repeatable: true,
    needsEnv: true,
    input: oneTarget.extend({
      check: shellCommand.optional().describe("Default: the task's, or else the project's"),
      onto: gitName.optional().describe("The branch to land on; default: the one that it started from"),
      message: prompt.optional().describe("For what is not committed; default: the first line of the first prompt"),
      digest: z
        .string()
        .regex(/^[0-9a-f]{32}$/, "must be the digest of a diff")
        .optional()
        .describe("Land only if the diff still has this digest"),
      dryRun: z.boolean().optional().describe("Only find out whether it would land"),
    }),
    output: one.extend({
      branch: z.string(),
      commit: z.string(),
      changed: z.boolean(),
      check_output: z.string().nullable().describe("The last of what the check printed, if one ran"),
    }),
  },
  "worktree.stopLanding": {
    description: "Call off the landings that worktree.land has begun for this work, unless the branch has moved.",
    ...WRITES,
    repeatable: true,
    internal: true,
    input: oneTarget,
    output: z.object({ found: z.boolean().describe("Whether any was under way") }),
  },
  "worktree.discard": {
    description: "End the agent, and drop its worktree and branch. They can be restored until they are pruned.",
    ...DESTROYS,
    repeatable: true,
    needsEnv: true,
    input: oneTarget,
    output: one,
  },
  "worktree.restore": {
    description: "Bring back a worktree that was discarded, with all that it held.",
    ...WRITES,
    needsEnv: true,
    input: oneTarget,
    output: one,
  },
} satisfies MethodSpecs;
