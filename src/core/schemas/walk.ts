import { isRecord } from "../config/rules.js";
import type { JsonSchema } from "./natives.js";

export type EditableSchema = Record<string, unknown>;

const NAMED = ["properties", "patternProperties", "$defs", "definitions"];
const UNNAMED = ["items", "prefixItems", "additionalProperties", "propertyNames", "anyOf", "oneOf", "allOf"];

/** A schema and every schema inside it, parents first. References are not followed. */
export function* schemasIn(schema: JsonSchema): Generator<EditableSchema> {
  yield schema;
  const named = NAMED.flatMap((keyword) => Object.values(schema[keyword] ?? {}));
  for (const child of [...named, ...UNNAMED.flatMap((keyword) => schema[keyword] ?? [])]) {
    if (isRecord(child)) yield* schemasIn(child);
  }
}

export function resolveRef(ref: string, root: JsonSchema): JsonSchema {
  const steps = ref.split("/").slice(1);
  const keys = steps.map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  const target = keys.reduce<unknown>((node, key) => Object(node)[key], root);
  if (!ref.startsWith("#") || !isRecord(target)) throw new Error(`its schema refers to ${ref}, which it does not hold`);
  return target;
}

export function addNote(schema: EditableSchema, note: string): void {
  schema.description = schema.description ? `${schema.description} ${note}` : note;
}
