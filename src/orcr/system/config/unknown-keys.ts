import { z } from "zod";
import { nearestName } from "../../../core/internal.js";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function sectionOf(schema: z.core.$ZodType): z.ZodObject | undefined {
  const inner = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  return inner instanceof z.ZodObject ? inner : undefined;
}

/** The whole path of every key that has a fixed place. */
const keysOf = (schema: z.core.$ZodType): string[] =>
  Object.entries(sectionOf(schema)?.shape ?? {}).flatMap(([key, child]) => [
    key,
    ...keysOf(child).map((path) => `${key}.${path}`),
  ]);

/** A warning for each key of `value` that `schema` does not know, with the nearest one that it does. */
export function unknownKeyWarnings(
  schema: z.core.$ZodType,
  value: unknown,
  providers: readonly string[],
  prefix = "",
  root = schema,
): string[] {
  const section = sectionOf(schema);
  if (!section || !isRecord(value)) return [];
  const perProvider = section.def.catchall;
  const known = [...Object.keys(section.shape), ...(perProvider ? providers : [])];

  return Object.entries(value).flatMap(([key, child]) => {
    const childSchema = Object.hasOwn(section.shape, key) ? section.shape[key] : perProvider;
    const nested = childSchema ? unknownKeyWarnings(childSchema, child, providers, `${prefix}${key}.`, root) : [];
    if (known.includes(key)) return nested;
    const fate = perProvider ? "names no known provider, but counts as one" : "is not a known key and is ignored";
    const misplaced = perProvider ? [] : keysOf(root).filter((path) => path.split(".").at(-1) === key);
    const meant = misplaced.length > 0 ? misplaced.join(" or ") : prefix + nearestName(key, known);
    return [`${prefix}${key} ${fate}. Did you mean ${meant}?`, ...nested];
  });
}
