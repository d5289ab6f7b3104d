export type JsonSchema = Readonly<Record<string, unknown>>;

/** The keyword that marks a schema as the JSON form of a value that JSON lacks. */
export const NATIVE_KEYWORD = "x-native";
export type NativeType = "date" | "bigint" | "bytes" | "buffer" | "url" | "set" | "map" | "undefined";

const form = (native: NativeType, schema: JsonSchema): JsonSchema => ({ ...schema, [NATIVE_KEYWORD]: native });
const BASE64 = { type: "string", contentEncoding: "base64" };

export const NOTHING = form("undefined", { type: "null" });
export const DATE = form("date", { type: "string", format: "date-time" });
export const BIGINT = form("bigint", { type: "string", pattern: "^-?[0-9]+$" });
export const setOf = (items: JsonSchema) => form("set", { type: "array", items });
export const mapOf = (key: JsonSchema, value: JsonSchema) =>
  form("map", { type: "array", items: { type: "array", prefixItems: [key, value], items: false, minItems: 2 } });

const BY_CLASS = new Map<unknown, JsonSchema>([
  [Date, DATE],
  [URL, form("url", { type: "string", format: "uri" })],
  [Uint8Array, form("bytes", BASE64)],
  [Buffer, form("buffer", BASE64)],
  [Set, setOf({})],
  [Map, mapOf({}, {})],
]);

/** Marks a schema whose values JSON cannot carry, and names them. It never leaves the conversion. */
export const UNSENDABLE_KEYWORD = "x-unsendable";
export const noJsonForm = (what: string): JsonSchema => ({ [UNSENDABLE_KEYWORD]: what });

/** Marks a schema whose value the application reads first, and so may want just as it was sent. */
export const PREPROCESSED_KEYWORD = "x-preprocessed";

/** Lists the JSON types of which validation converts or replaces a value that the schema does not describe. */
export const TOLERATED_KEYWORD = "x-tolerated";

export const instanceOf = (type: { name: string }): JsonSchema => BY_CLASS.get(type) ?? noJsonForm(type.name);
