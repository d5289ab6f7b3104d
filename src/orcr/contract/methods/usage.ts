import { z } from "zod";
import type { MethodSpecs } from "../method.js";
import { READS } from "../method.js";
import { duration, pattern } from "../schemas/fields.js";

const GROUPS = ["path", "provider", "model", "day"] as const;
const tokens = z.object({ input: z.number(), output: z.number(), cache_read: z.number(), cache_write: z.number() });
const label = z.string().optional();
const row = tokens.extend({ path: label, provider: label, model: label, day: label });

export const usageMethods = {
  "usage.sum": {
    description: "Sum the tokens of finished turns by path, provider, model and day.",
    ...READS,
    input: z.strictObject({
      pattern,
      by: z
        .array(z.enum(GROUPS))
        .min(1)
        .default([...GROUPS]),
      since: duration.optional().describe('Only this far back, such as "7d"'),
    }),
    output: z.object({ rows: z.array(row), total: tokens }),
  },
} satisfies MethodSpecs;
