import { z } from "zod";
import { messageOf } from "../../contract/errors.js";
import { resolvePattern } from "../../contract/paths.js";
import { whole } from "./fields.js";

const dollars = z.number("must be a number of dollars").min(0, "must not be negative");

/** A misspelt key would leave spending uncapped, so it is an error. */
const strict = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, `must be an object with only ${Object.keys(shape).join(", ")}`);

const caps = strict({ tokens: whole(0).optional(), dollars: dollars.optional() }).refine(
  (given) => Object.keys(given).length > 0,
  "must give tokens or dollars",
);

/** From a pattern to what it may use in a day. */
export const budgets = z.record(z.string(), caps, "must map patterns to caps").superRefine((given, context) => {
  for (const pattern of Object.keys(given)) {
    try {
      resolvePattern(pattern, "");
    } catch (error) {
      context.addIssue({
        code: "custom",
        path: [pattern],
        message: `is no pattern: ${messageOf(error)}`,
        input: undefined,
      });
    }
  }
});

/** From a model, or the start of its name and a `*`, to dollars for a million tokens. */
export const prices = z.record(
  z.string(),
  strict({ input: dollars, output: dollars, cache_read: dollars.optional(), cache_write: dollars.optional() }),
  "must map models to prices",
);
