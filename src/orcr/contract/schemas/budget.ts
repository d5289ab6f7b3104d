import { z } from "zod";

export const spend = z.object({
  /** Input, output and the cache's, together. */
  tokens: z.number(),
  /** By the owner's `prices`, and so without the models in `unpriced`. */
  dollars: z.number(),
  unpriced: z.array(z.string()),
});

export const budget = spend.extend({
  pattern: z.string(),
  max_tokens: z.number().nullable(),
  max_dollars: z.number().nullable(),
  /** Why work under it waits, if it does. */
  held: z.string().nullable(),
  /** The next local midnight. */
  resets_at: z.string(),
});

export type Spend = z.output<typeof spend>;
export type Budget = z.output<typeof budget>;
