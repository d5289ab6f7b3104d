import { z } from "zod";
import type { MethodSpecs } from "../method.js";
import { READS } from "../method.js";
import { USAGE_GROUPS } from "../records.js";
import { duration, pattern } from "../schemas/fields.js";
import { poolWarnings } from "../schemas/pool.js";

const tokens = z.object({ input: z.number(), output: z.number(), cache_read: z.number(), cache_write: z.number() });
const label = z.string().optional();
const row = tokens.extend({ path: label, provider: label, model: label, day: label });

export const usageMethods = {
  "usage.sum": {
    description: "Sum the tokens of finished turns by path, provider, model and day.",
    ...READS,
    poolAccess: [],
    pooled: true,
    input: z.strictObject({
      pattern,
      by: z
        .array(z.enum(USAGE_GROUPS))
        .min(1)
        .default([...USAGE_GROUPS]),
      since: duration.optional().describe('Only this far back, such as "7d"'),
    }),
    output: z.object({ rows: z.array(row), total: tokens, warnings: poolWarnings }),
  },
} satisfies MethodSpecs;
