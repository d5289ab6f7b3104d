import { z } from "zod";
import type { MethodSpecs } from "../method.js";
import { READS } from "../method.js";
import { budget, spend } from "../schemas/budget.js";
import { duration, nothing, pattern } from "../schemas/fields.js";

const entry = z.object({ path: z.string(), kind: z.enum(["task", "agent"]), at: z.string() });
const explained = z.array(entry.extend({ reason: z.string() }));

export const reportMethods = {
  "budget.ls": {
    description: "List the daily budgets, with what each has used today.",
    ...READS,
    input: nothing,
    output: z.object({ budgets: z.array(budget) }),
  },
  report: {
    description: "Say what landed, what waits, what failed and why, what was refused, and what it cost.",
    ...READS,
    input: z.strictObject({ pattern, since: duration.default("24h").describe("How far back to look") }),
    output: z.object({
      since: z.string(),
      landed: z.array(entry.extend({ branch: z.string(), commit: z.string() })),
      unchanged: z.array(entry).describe("They ended well and changed nothing"),
      ready: explained.describe("Work that waits for review, however old"),
      failed: explained,
      waiting: explained.describe("Tasks that have not ended, and agents that are blocked or held"),
      refused: z.array(z.object({ path: z.string(), what: z.string(), by: z.string(), times: z.number() })),
      refused_truncated: z.boolean().describe("Whether older refusals were left out"),
      cost: spend.extend({ paths: z.array(spend.extend({ path: z.string() })).describe("Costliest first") }),
      budgets: z.array(budget),
    }),
  },
} satisfies MethodSpecs;
