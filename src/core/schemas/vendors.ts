import { BIGINT, DATE, instanceOf, type JsonSchema, mapOf, NOTHING, noJsonForm, setOf } from "./natives.js";
import { leaveTextToPreprocess, type Preprocess } from "./preprocess.js";

/** Converts a schema that a library leaves unvisited, such as the members of a set. */
type ConvertPart = (schema: unknown) => JsonSchema;

/** The types that Zod and Valibot both name alike. */
function byTypeName(type: string, parts: { key: unknown; value: unknown }, convert: ConvertPart) {
  switch (type) {
    case "date":
      return DATE;
    case "bigint":
      return BIGINT;
    case "void":
    case "undefined":
      return NOTHING;
    case "set":
      return setOf(convert(parts.value));
    case "map":
      return mapOf(convert(parts.key), convert(parts.value));
    case "blob":
    case "file":
    case "function":
    case "nan":
    case "symbol":
      return noJsonForm(type);
    default:
      return undefined;
  }
}

interface ZodNode {
  def: {
    type: string;
    keyType?: unknown;
    valueType?: unknown;
    values?: unknown[];
    in?: { _zod: ZodNode };
    transform?: Preprocess;
  };
  bag: { Class?: { name: string } };
}

const zod = (convert: ConvertPart) => ({
  unrepresentable: "any",
  override({ zodSchema, jsonSchema }: { zodSchema: { _zod: ZodNode }; jsonSchema: Record<string, unknown> }) {
    const { def, bag } = zodSchema._zod;
    if (def.type === "literal" && def.values?.every((value) => typeof value === "bigint")) {
      delete jsonSchema.const;
      Object.assign(jsonSchema, BIGINT, { enum: def.values.map(String) });
    } else if (def.in?._zod.def.type === "transform") leaveTextToPreprocess(jsonSchema, def.in._zod.def.transform);
    else if (def.type === "custom" && bag.Class) Object.assign(jsonSchema, instanceOf(bag.Class));
    else Object.assign(jsonSchema, byTypeName(def.type, { key: def.keyType, value: def.valueType }, convert));
  },
});

interface ValibotNode {
  type: string;
  key: unknown;
  value: unknown;
  class?: { name: string };
}

const valibot = (convert: ConvertPart) => ({
  // Checks and transforms that JSON Schema cannot state are left to validation.
  errorMode: "ignore",
  overrideSchema({ valibotSchema: node, jsonSchema }: { valibotSchema: ValibotNode; jsonSchema: JsonSchema }) {
    const form = node.class ? instanceOf(node.class) : byTypeName(node.type, node, convert);
    return form && { ...jsonSchema, ...form };
  },
});

interface ArkGap {
  code: string;
  base: JsonSchema;
  domain?: string;
  proto?: { name: string };
  unit?: unknown;
}

const arktype = () => ({
  fallback({ code, base, domain, proto, unit }: ArkGap): JsonSchema {
    if (code === "date") return { ...base, ...DATE };
    if (proto) return { ...base, ...instanceOf(proto) };
    if (code === "domain") return domain === "bigint" ? { ...base, ...BIGINT } : noJsonForm(String(domain));
    if (code !== "unit") return base;
    if (typeof unit === "bigint") return { ...base, ...BIGINT, const: String(unit) };
    return unit === undefined ? { ...base, ...NOTHING } : noJsonForm(typeof unit);
  },
});

/** For each library, the `libraryOptions` that give dates, sets and the like their JSON forms. */
export const LIBRARY_OPTIONS = new Map<string, (convert: ConvertPart) => object>(
  Object.entries({ zod, valibot, arktype }),
);
