import { z } from "zod";
import type { MethodSpecs } from "../method.js";
import { DESTROYS, READS, WRITES } from "../method.js";
import { duration, pattern, prompt, shellCommand } from "../schemas/fields.js";
import type { TaskWaitEvent } from "../schemas/task.js";
import { TASK_STATUSES, task, taskDetails } from "../schemas/task.js";
import { runInput } from "./agent-control.js";

const name = z.string().max(512).describe("A task's path");
const names = z
  .array(z.string().max(512))
  .min(1)
  .describe("Tasks' paths, or patterns in which * is one segment and ** one or more");
const some = z.object({ tasks: z.array(task) });

export const taskMethods = {
  "task.add": {
    description:
      "Store a task. It gets an unattended agent in a worktree once the tasks that it comes after have landed.",
    ...WRITES,
    risk: "high",
    repeatable: true,
    needsEnv: true,
    input: runInput.omit({ raw: true, gc: true }).extend({
      prompt,
      after: z.array(name).max(1000).default([]).describe("Tasks that must land first"),
      check: shellCommand.optional().describe("It must pass on the rebased work; default: the project's"),
      land: z.boolean().default(false).describe("Land it once it passes; otherwise it waits as ready"),
      attempts: z.int().min(1).max(100).default(3).describe("How many prompts its agent may be given in all"),
      review: z.string().max(64).optional().describe("A provider, whose fresh read-only agent judges the diff first"),
      reviewPrompt: prompt.optional().describe("What the reviewer should look for"),
      reuse: z.boolean().optional().describe("Give the task that already has the path, if one does"),
    }),
    output: z.object({ task }),
  },
  "task.ls": {
    description: "List tasks, oldest first.",
    ...READS,
    access: "anyone",
    input: z.strictObject({ pattern, status: z.enum(TASK_STATUSES).optional() }),
    output: some,
  },
  "task.show": {
    description: "Show one task, with its prompt and what last went wrong.",
    ...READS,
    input: z.strictObject({ target: name }),
    output: z.object({ task: taskDetails }),
  },
  "task.wait": {
    description: "Open a subscription that ends with wait.done once none of the tasks can move.",
    ...READS,
    event: z.custom<TaskWaitEvent>(),
    input: z.strictObject({ targets: names, timeout: duration.optional() }),
    output: z.object({}),
  },
  "task.retry": {
    description: "Start failed tasks afresh. The work of the failed try is discarded.",
    ...WRITES,
    timeoutMs: DESTROYS.timeoutMs,
    needsEnv: true,
    input: z.strictObject({ targets: names, trust: runInput.shape.trust }),
    output: some,
  },
  "task.revise": {
    description: "Send a task that is ready or has failed back to its agent, with a comment. Its work is kept.",
    ...WRITES,
    needsEnv: true,
    input: z.strictObject({ target: name, comment: prompt }),
    output: z.object({ task }),
  },
  "task.rm": {
    description: "Remove tasks. Their agents end, and work that has not landed is discarded.",
    ...DESTROYS,
    needsEnv: true,
    input: z.strictObject({ targets: names }),
    output: some,
  },
} satisfies MethodSpecs;
