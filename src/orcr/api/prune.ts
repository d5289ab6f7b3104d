import { z } from "zod";
import { ago } from "../contract/duration.js";
import { invalidRequest } from "../contract/errors.js";
import { duration } from "../contract/schemas/fields.js";
import { prune as pruneBefore } from "../features/prune/prune.js";
import { DESTROYS, procedure } from "./base.js";

export const prune = procedure("Delete ended agents, runs and loops, with their answers, logs and data.", DESTROYS)
  .input(
    z.strictObject({
      olderThan: duration.describe('Only what ended longer ago than this, such as "30d"'),
      dryRun: z.boolean().optional().describe("Only count what would go"),
      audit: z.boolean().optional().describe("Also delete the audit rows and finished approvals of that age"),
    }),
  )
  .output(
    z.object({
      agents: z.number(),
      runs: z.number(),
      loops: z.number(),
      audit: z.object({ rows: z.number(), approvals: z.number(), problems: z.array(z.string()) }).optional(),
      kept: z
        .array(z.object({ uuid: z.string(), path: z.string(), reason: z.string() }))
        .describe("Agents that are old enough, but still needed"),
    }),
  )
  .handler(async ({ input: { olderThan, dryRun = false, audit }, context: { server } }) => {
    if (audit && dryRun) throw invalidRequest("A dry run does not count audit rows. Leave out --audit.");
    const before = ago(olderThan);
    const pruned = await pruneBefore(server, before, dryRun);
    if (!audit) return pruned;
    await server.runtime.flush();
    const { auditRows, approvals, problems } = await server.records.prune({ before: new Date(before) });
    return { ...pruned, audit: { rows: auditRows, approvals, problems: problems.map(({ message }) => message) } };
  });
