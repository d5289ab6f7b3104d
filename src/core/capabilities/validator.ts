import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isRecord } from "../config/rules.js";
import { copyValue } from "../values/copy.js";
import type { MaybePromise } from "../values/kinds.js";

/** With `stopEarly` the first faults are enough: a list of them all can be a thousand times the input's size. */
export type Validator = (value: unknown, stopEarly: boolean) => MaybePromise<StandardSchemaV1.Result<unknown>>;

type ZodResult = { data?: unknown; error?: { issues: StandardSchemaV1.Issue[] } };

interface ZodSchema {
  safeParse(value: unknown, context: object): ZodResult;
  safeParseAsync(value: unknown, context: object): Promise<ZodResult>;
}

const fromZod = ({ data, error }: ZodResult): StandardSchemaV1.Result<unknown> =>
  error ? { issues: error.issues } : { value: data };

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
function chooseValidator(schema: StandardSchemaV1): Validator {
  const standard = schema["~standard"];
  if (standard.vendor !== "zod" || !("safeParseAsync" in schema)) return (value) => standard.validate(copyValue(value));
  const zod = schema as unknown as ZodSchema;
  if (!("_zod" in schema) || holds(OPEN_ENDED, schema)) {
    return (value, abortEarly) => zod.safeParseAsync(copyValue(value), { abortEarly }).then(fromZod);
  }
  // Zod's own code only reads. Any other may change what it is given, and so gets a copy.
  const lend = holds(MAY_WRITE, schema) ? copyValue : (value: unknown) => value;
  return (value, abortEarly) =>
    abortEarly ? fromZod(zod.safeParse(lend(value), { abortEarly })) : standard.validate(lend(value));
}

const validators = new WeakMap<StandardSchemaV1, Validator>();

/** Parses a value exactly once, and leaves it as it was. */
export function validatorOf(schema: StandardSchemaV1): Validator {
  let validator = validators.get(schema);
  if (!validator) {
    validator = chooseValidator(schema);
    validators.set(schema, validator);
  }
  return validator;
}
