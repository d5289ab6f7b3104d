import { isRecord } from "../config/rules.js";
import { copyValue } from "../values/copy.js";
import type { SchemaIssue, SchemaResult, StandardSchema } from "./standard-schema.js";

export type Validator = StandardSchema["~standard"]["validate"];

interface ZodSchema {
  safeParseAsync(value: unknown): Promise<{ data?: unknown; error?: { issues: SchemaIssue[] } }>;
}

/** The kinds of Zod definition that call the application's own code, or hide what they hold. */
const OPEN_ENDED = new Set<unknown>(["transform", "custom", "promise", "lazy"]);
/** With those, the kinds that may change the value they are given. */
const MAY_WRITE = new Set<unknown>([...OPEN_ENDED, "overwrite", "catch"]);

function holds(kinds: Set<unknown>, node: unknown, seen = new Set<unknown>()): boolean {
  if (typeof node !== "object" || node === null || seen.has(node)) return false;
  seen.add(node);
  if (!("_zod" in node) || !isRecord(node._zod)) return Object.values(node).some((child) => holds(kinds, child, seen));
  const definition = node._zod.def as Record<string, unknown>;
  if (kinds.has(definition.type) || kinds.has(definition.check) || definition.transform) return true;
  // Reading a default would generate one.
  return Object.keys(definition).some((key) => key !== "defaultValue" && holds(kinds, definition[key], seen));
}

/**
 * Zod's Standard Schema method parses synchronously first, and starts again if it meets a promise. An asynchronous
 * check then runs twice, and a rejection from the first run is unhandled. Such schemas are parsed asynchronously.
 */
function chooseValidator(schema: StandardSchema): Validator {
  const standard = schema["~standard"];
  const isZod = standard.vendor === "zod" && "safeParseAsync" in schema;
  const lacks = (kinds: Set<unknown>) => isZod && "_zod" in schema && !holds(kinds, schema);
  // Zod's own code only reads. Any other may change what it is given, and so gets a copy.
  if (lacks(MAY_WRITE)) return (value) => standard.validate(value);
  if (!isZod || lacks(OPEN_ENDED)) return (value) => standard.validate(copyValue(value));
  return async (value): Promise<SchemaResult> => {
    const { data, error } = await (schema as unknown as ZodSchema).safeParseAsync(copyValue(value));
    return error ? { issues: error.issues } : { value: data };
  };
}

const validators = new WeakMap<StandardSchema, Validator>();

/** Parses a value exactly once, and leaves it as it was. */
export function validatorOf(schema: StandardSchema): Validator {
  let validator = validators.get(schema);
  if (!validator) {
    validator = chooseValidator(schema);
    validators.set(schema, validator);
  }
  return validator;
}
