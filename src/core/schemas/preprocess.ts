import { isThenable } from "../values/kinds.js";
import { type JsonSchema, NATIVE_KEYWORD } from "./natives.js";

export type Preprocess = (value: unknown, context: object) => unknown;

/** One text in the JSON form of each type that travels as text. */
const SAMPLES = new Map<unknown, string>([
  ["date", "2000-01-01T00:00:00.000Z"],
  ["bigint", "1"],
  ["url", "https://example.com/"],
  ["bytes", "AA=="],
  ["buffer", "AA=="],
]);

function parsesText(preprocess: Preprocess | undefined, text: string): boolean {
  try {
    const result = preprocess?.(text, { value: text, issues: [], addIssue() {} });
    if (isThenable(result)) result.then(undefined, () => {});
    return result !== undefined && result !== null && typeof result !== "string";
  } catch {
    // It read the text and found it wanting, so text is what it expects.
    return true;
  }
}

/**
 * `z.preprocess(fn, z.date())` is written both to parse text and to tidy a value that is already a date. A sample
 * tells which: one that parses must be given the model's text as it is.
 */
export function leaveTextToPreprocess(schema: Record<string, unknown>, preprocess: Preprocess | undefined): void {
  const sample = SAMPLES.get(schema[NATIVE_KEYWORD]);
  if (sample !== undefined && parsesText(preprocess, sample)) delete schema[NATIVE_KEYWORD];
  if (!Array.isArray(schema.anyOf)) return;
  schema.anyOf = schema.anyOf.map((shared: JsonSchema) => {
    const branch = { ...shared };
    leaveTextToPreprocess(branch, preprocess);
    return branch;
  });
}
