import { z } from "zod";
import { duration } from "../config/schema.js";
import { parseDuration } from "../duration.js";
import { prune as pruneBefore } from "../server/prune.js";
import { procedure } from "./base.js";

export const prune = procedure("Delete ended agents, runs and loops, with their answers, logs and data.", {
  sideEffect: "destructive",
  risk: "high",
  timeoutMs: 3_600_000,
})
  .input(
    z.strictObject({
      olderThan: duration.describe('Only what ended longer ago than this, such as "30d"'),
      dryRun: z.boolean().optional().describe("Only count what would go"),
    }),
  )
  .output(
    z.object({
      agents: z.number(),
      runs: z.number(),
      loops: z.number(),
      kept: z
        .array(z.object({ uuid: z.string(), path: z.string(), reason: z.string() }))
        .describe("Agents that are old enough, but still needed"),
    }),
  )
  .handler(({ input, context }) =>
    pruneBefore(context.server, Date.now() - parseDuration(input.olderThan), input.dryRun ?? false),
  );
