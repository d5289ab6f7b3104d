import type { Capability } from "../capabilities/collect.js";
import type { StandardSchema } from "../capabilities/standard-schema.js";
import { ConfigurationError } from "../config/rules.js";
import { frozenCopy } from "../values/copy.js";

export type JsonSchema = Readonly<Record<string, unknown>>;
export type SchemaConverter = (schema: StandardSchema) => JsonSchema;

interface WithJsonSchema {
  jsonSchema?: { input(options: { target: string; libraryOptions?: object }): JsonSchema };
}

const converters = new Map<string, SchemaConverter>();
const converted = new WeakMap<StandardSchema, JsonSchema>();
const ANYTHING: JsonSchema = Object.freeze({});

/** Says how the schemas of a library that lacks Standard JSON Schema become JSON Schema. */
export function registerSchemaConverter(vendor: string, convert: SchemaConverter): void {
  converters.set(vendor, convert);
}

/** The JSON Schema of what a capability takes. */
export function inputJsonSchema({ id, inputSchema }: Capability): JsonSchema {
  if (!inputSchema) return ANYTHING;
  let schema = converted.get(inputSchema);
  if (schema) return schema;
  const { vendor, jsonSchema } = inputSchema["~standard"] as StandardSchema["~standard"] & WithJsonSchema;
  schema =
    converters.get(vendor)?.(inputSchema) ??
    jsonSchema?.input({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } });
  if (!schema) {
    const problem = `${id}: its input has no JSON Schema; call registerSchemaConverter("${vendor}", convert)`;
    throw new ConfigurationError("capability", [problem]);
  }
  schema = frozenCopy(schema);
  converted.set(inputSchema, schema);
  return schema;
}
