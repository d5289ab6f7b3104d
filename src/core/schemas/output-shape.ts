import { isRecord } from "../config/rules.js";
import { type JsonSchema, NATIVE_KEYWORD } from "./natives.js";

const mayBeUndefined = (schema: JsonSchema): boolean =>
  schema[NATIVE_KEYWORD] === "undefined" || (Array.isArray(schema.anyOf) && schema.anyOf.some(mayBeUndefined));

export const takesAnything = (schema: JsonSchema): boolean => Object.keys(schema).every((key) => key === "description");

/** A field that is undefined is left out of JSON, where elsewhere it would be null. */
function whenPresent(schema: JsonSchema): JsonSchema {
  if (!Array.isArray(schema.anyOf)) return schema;
  const { anyOf, ...rest } = schema;
  const present = anyOf.filter((branch) => branch[NATIVE_KEYWORD] !== "undefined").map(whenPresent);
  return present.length === 1 ? { ...present[0], ...rest } : schema;
}

/**
 * What an output schema says of types and fields, which is true of the output's JSON too. Bounds, patterns and
 * formats are left out: validation has checked them, and a client would judge them by rules of its own. References
 * are rewritten for a schema that stands at `base`.
 */
export function outputShape(schema: JsonSchema, base: string): JsonSchema {
  const inner = (part: unknown) => (isRecord(part) ? outputShape(part, base) : {});
  const named = (parts: unknown, prepare = (part: JsonSchema) => part) =>
    isRecord(parts)
      ? Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, inner(prepare(Object(part)))]))
      : undefined;
  const listed = (parts: unknown) => (Array.isArray(parts) && parts.length > 0 ? parts.map(inner) : undefined);
  const properties = named(schema.properties, whenPresent);
  const isAlwaysThere = (name: string) =>
    !mayBeUndefined(Object(schema.properties)[name] ?? {}) && !takesAnything(properties?.[name] ?? {});
  const shape = {
    type: schema.type,
    description: schema.description,
    const: schema.const,
    enum: schema.enum,
    $ref: typeof schema.$ref === "string" ? base + schema.$ref.slice(1) : undefined,
    anyOf: listed(schema.anyOf ?? schema.oneOf),
    allOf: listed(schema.allOf),
    properties,
    required: Array.isArray(schema.required) ? schema.required.filter(isAlwaysThere) : undefined,
    additionalProperties:
      isRecord(schema.additionalProperties) && !schema.patternProperties
        ? inner(schema.additionalProperties)
        : undefined,
    // A client on an older draft would apply it to a tuple's first items too.
    items: isRecord(schema.items) && !schema.prefixItems ? inner(schema.items) : undefined,
    $defs: named(schema.$defs),
  };
  return Object.fromEntries(Object.entries(shape).filter(([, value]) => value !== undefined));
}
