import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Capability } from "../capabilities/collect.js";
import { SchemaPipe } from "../capabilities/schema-pipe.js";
import * as is from "../config/rules.js";
import { frozenCopy } from "../values/copy.js";
import { withoutGeneratedDefaults } from "./defaults.js";
import { describeStricterFormat } from "./formats.js";
import { type JsonSchema, NATIVE_KEYWORD, UNSENDABLE_KEYWORD } from "./natives.js";
import { outputShape, takesAnything } from "./output-shape.js";
import { makePatternPortable, mayMatch, patternsIn } from "./patterns.js";
import { joinPiped } from "./pipes.js";
import { halveMinLength, unrequireFallbacks } from "./tolerance.js";
import { leaveOutUnsendable, UnsendableError } from "./unsendable.js";
import { type Conversion, LIBRARY_OPTIONS } from "./vendors.js";
import { addNote, type EditableSchema, schemasIn } from "./walk.js";

export {
  type JsonSchema,
  NATIVE_KEYWORD,
  type NativeType,
  PREPROCESSED_KEYWORD,
  TOLERATED_KEYWORD,
} from "./natives.js";
export { resolveRef, schemasIn } from "./walk.js";

/** Gives JSON Schema, or a Standard JSON Schema. Declared as a method, so that a converter may name its library's own schema type. */
export type SchemaConverter = { convert(schema: StandardSchemaV1): object }["convert"];

interface WithJsonSchema {
  jsonSchema?: Record<"input" | "output", (options: { target: string; libraryOptions?: object }) => JsonSchema>;
}

type Purpose = Omit<Conversion, "convert">;

export const ANY_INPUT: JsonSchema = Object.freeze({});
const converters = new Map<string, SchemaConverter>();
const converted = new WeakMap<StandardSchemaV1, JsonSchema>();

/** Says how the schemas of a library become JSON Schema, where they lack Standard JSON Schema. */
export function registerSchemaConverter(vendor: string, convert: SchemaConverter): void {
  is.assertValid(
    "schema converter",
    { vendor, convert },
    is.shape({ vendor: is.text, convert: is.syncCallback }, ["vendor", "convert"]),
  );
  converters.set(vendor, convert);
}

const standardOf = (schema: unknown) =>
  (schema as StandardSchemaV1)["~standard"] as { vendor: string } & WithJsonSchema;

/** `above` holds the sets and maps being converted, whose members may refer back to them. */
function convert(schema: StandardSchemaV1, purpose: Purpose, above: readonly unknown[] = []): JsonSchema {
  if (schema instanceof SchemaPipe) {
    return schema.parts.map((part) => convert(part, purpose)).reduce(joinPiped);
  }
  const { vendor, jsonSchema } = standardOf(schema);
  if (jsonSchema) {
    const libraryOptions = LIBRARY_OPTIONS.get(vendor)?.({
      ...purpose,
      convert: (part) => convertPart(part, purpose, above),
    });
    return jsonSchema[purpose.side]({ target: "draft-2020-12", libraryOptions });
  }
  const converter = converters.get(vendor);
  if (!converter) {
    const wrap = vendor === "valibot" ? "wrap it in toStandardJsonSchema(), or " : "";
    throw new Error(
      `this schema lacks Standard JSON Schema; ${wrap}call registerSchemaConverter("${vendor}", convert)`,
    );
  }
  const result = converter(schema);
  if (!is.isRecord(result)) throw new Error(`the converter for "${vendor}" returned no object`);
  // Zod's own JSON Schemas have this key too, but not as a field, and they are finished.
  if (Object.keys(result).includes("~standard") && standardOf(result).jsonSchema)
    return convert(result as unknown as StandardSchemaV1, purpose, above);
  if (purpose.notePattern) for (const pattern of patternsIn(schema)) purpose.notePattern(pattern);
  return result;
}

/** The members of a set or map. Where they cannot stand alone they are left open, and validation still checks them. */
function convertPart(part: unknown, purpose: Purpose, above: readonly unknown[]): JsonSchema {
  if (above.includes(part) || !standardOf(part).jsonSchema) return ANY_INPUT;
  const { $schema: _, ...schema } = convert(part as StandardSchemaV1, purpose, [...above, part]);
  return JSON.stringify(schema).includes('"$ref":') ? ANY_INPUT : schema;
}

function sendable(schema: StandardSchemaV1, purpose: Purpose): JsonSchema {
  const result = withoutGeneratedDefaults(() => convert(schema, purpose));
  leaveOutUnsendable(result);
  return result;
}

/** Validators divide in floating point, and so find that 0.07 is no multiple of 0.01. */
function describeDecimalStep(schema: EditableSchema): void {
  const { multipleOf } = schema;
  if (typeof multipleOf !== "number" || Number.isInteger(multipleOf * 1024)) return;
  delete schema.multipleOf;
  addNote(schema, `A multiple of ${multipleOf}.`);
}

function forModels(schema: StandardSchemaV1): JsonSchema {
  const flags = new Map<string, string[]>();
  const notePattern = ({ source, flags: own }: RegExp) => flags.set(source, [...new Set(flags.get(source)).add(own)]);
  const result = sendable(schema, { side: "input", notePattern });
  const { vendor, jsonSchema } = standardOf(schema instanceof SchemaPipe ? schema.parts[0] : schema);
  const countsEmojiOnce = vendor === "zod" && jsonSchema !== undefined;
  for (const part of schemasIn(result)) {
    const { pattern, format } = part;
    // ArkType's `string.date` is whatever `Date` can read.
    const takesAnyDate = vendor === "arktype" && format === "date-time";
    describeStricterFormat(part, (text) => (typeof pattern === "string" ? mayMatch(pattern, text) : takesAnyDate));
    makePatternPortable(part, flags);
    unrequireFallbacks(part);
    if (!countsEmojiOnce) halveMinLength(part);
    describeDecimalStep(part);
  }
  return result;
}

/** The JSON Schema of what a capability takes. Throws a `ConfigurationError` if it has none. */
export function inputJsonSchema({ id, inputSchema }: Capability): JsonSchema {
  if (!inputSchema) return ANY_INPUT;
  const known = converted.get(inputSchema);
  if (known) return known;
  try {
    const schema = frozenCopy(forModels(inputSchema));
    converted.set(inputSchema, schema);
    return schema;
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    throw new is.ConfigurationError("capability", [`${id}: its input has no JSON Schema: ${reason}`]);
  }
}

/** A schema with every check as its library states it, for comparing one release with the next; or why it has none. */
export function declaredJsonSchema(schema: StandardSchemaV1): { schema?: JsonSchema; unsendable?: string } {
  try {
    return { schema: sendable(schema, { side: "input" }) };
  } catch (error) {
    return error instanceof UnsendableError ? { unsendable: error.message } : {};
  }
}

const mayBeFile = (part: JsonSchema) =>
  ["base64", "type"].every((name) => name in Object(part.properties)) ||
  UNSENDABLE_KEYWORD in part ||
  part[NATIVE_KEYWORD] === "bytes" ||
  part[NATIVE_KEYWORD] === "buffer";

/** The shape of a capability's output as JSON, to stand at `base` in a schema; `undefined` where that is not known. */
export function outputJsonSchema({ outputSchema }: Capability, base = "#"): JsonSchema | undefined {
  // A converter describes only what a schema takes.
  if (!outputSchema || !standardOf(outputSchema).jsonSchema) return undefined;
  try {
    const schema = convert(outputSchema, { side: "output" });
    const shape = outputShape(schema, base);
    return takesAnything(shape) || [...schemasIn(schema)].some(mayBeFile) ? undefined : shape;
  } catch {
    return undefined;
  }
}
