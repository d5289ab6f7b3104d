import { describeStricterFormat } from "./formats.js";
import {
  BIGINT,
  DATE,
  instanceOf,
  type JsonSchema,
  mapOf,
  NOTHING,
  noJsonForm,
  PREPROCESSED_KEYWORD,
  setOf,
  TOLERATED_KEYWORD,
} from "./natives.js";
import { inWords } from "./patterns.js";
import { leaveTextToPreprocess, type Preprocess } from "./preprocess.js";
import { ANY_SCALAR, COERCED_FROM } from "./tolerance.js";
import { addNote, type EditableSchema } from "./walk.js";

/** Converts a schema that a library leaves unvisited, such as the members of a set. */
type ConvertPart = (schema: unknown) => JsonSchema;

export interface Conversion {
  convert: ConvertPart;
  side: "input" | "output";
  /** Set where the schema is for a model, and so must not refuse what validation accepts. Hears of each RegExp. */
  notePattern?: ((pattern: RegExp) => void) | undefined;
}

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"];

/** Checks that follow a `trim` or the like judge the tidied value, so they would refuse what is sent. */
function describeLaterChecks(schema: EditableSchema): void {
  const later = ["format", "pattern", "maxLength", ...BOUNDS].filter((keyword) => keyword in schema);
  // A format's name says more than the pattern that comes with it.
  const told = later.filter((keyword) => keyword !== "pattern" || !schema.format);
  if (told.length > 0) addNote(schema, `(${told.map((keyword) => `${keyword}: ${schema[keyword]}`).join(", ")})`);
  for (const keyword of [...later, "allOf"]) delete schema[keyword];
}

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
    coerce?: boolean;
    check?: string;
    format?: string;
    checks?: { _zod: ZodNode }[];
    pattern?: RegExp;
    position?: number;
  };
  bag: { Class?: { name: string } };
}

function noteZodChecks({ def }: ZodNode, schema: EditableSchema, notePattern: (pattern: RegExp) => void): void {
  const isPreprocessed = def.in?._zod.def.type === "transform";
  if (isPreprocessed) schema[PREPROCESSED_KEYWORD] = true;
  if (isPreprocessed || def.type === "catch") schema[TOLERATED_KEYWORD] = ANY_SCALAR;
  else if (def.coerce) schema[TOLERATED_KEYWORD] = COERCED_FROM.get(def.type);
  // Zod checks these with `URL`, and publishes a pattern that takes less.
  if (def.format === "ipv6" || def.format === "cidrv6") delete schema.pattern;
  const checks = [def, ...(def.checks ?? []).map(({ _zod }) => _zod.def)];
  // For `includes` with a position, Zod writes `.` and means any character.
  for (const { pattern, position } of checks) if (pattern) notePattern(position ? new RegExp(pattern, "s") : pattern);
  const tidiedAt = checks.findIndex(({ check }) => check === "overwrite");
  if (tidiedAt === -1) return;
  const limits = ["string_format", "max_length", "length_equals", "less_than", "greater_than", "multiple_of"];
  if (def.type === "array") limits.push("min_length");
  if (checks.slice(tidiedAt).some(({ check = "" }) => limits.includes(check))) describeLaterChecks(schema);
}

/** Libraries say that a value is optional only in its object's `required`, and an output need not be in an object. */
function allowUndefined(schema: EditableSchema): EditableSchema {
  const present = { ...schema };
  for (const keyword of Object.keys(schema)) delete schema[keyword];
  return Object.assign(schema, { anyOf: [present, NOTHING] });
}

const zod = ({ convert, side, notePattern }: Conversion) => ({
  unrepresentable: "any",
  override({ zodSchema, jsonSchema }: { zodSchema: { _zod: ZodNode }; jsonSchema: Record<string, unknown> }) {
    const { def, bag } = zodSchema._zod;
    if (notePattern) noteZodChecks(zodSchema._zod, jsonSchema, notePattern);
    if (def.type === "optional" && side === "output") allowUndefined(jsonSchema);
    else if (def.type === "literal" && def.values?.every((value) => typeof value === "bigint")) {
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

interface ValibotAction {
  kind: string;
  type: string;
  requirement?: unknown;
}

/** Valibot publishes a format without its pattern. `isoDateTime` takes nothing that `date-time` does. */
function fitValibotFormat(schema: EditableSchema, requirement: RegExp): void {
  if (!schema.format || schema.pattern) return;
  describeStricterFormat(schema, (text) => requirement.test(text));
  if (!schema.format) schema.pattern = requirement.source;
}

/** Marks a value between Valibot's step that tidies it and the end of the conversion. */
const TIDIED = Symbol("tidied");

const valibot = ({ convert, side, notePattern }: Conversion) => ({
  // Checks and transforms that JSON Schema cannot state are left to validation.
  errorMode: "ignore",
  overrideSchema({ valibotSchema: node, jsonSchema }: { valibotSchema: ValibotNode; jsonSchema: JsonSchema }) {
    if (side === "output" && ["optional", "nullish", "undefinedable"].includes(node.type))
      return allowUndefined({ ...jsonSchema });
    const form = node.class ? instanceOf(node.class) : byTypeName(node.type, node, convert);
    const tolerance = notePattern && "fallback" in node ? { [TOLERATED_KEYWORD]: ANY_SCALAR } : undefined;
    return (form || tolerance) && { ...jsonSchema, ...form, ...tolerance };
  },
  overrideAction({ valibotAction: action, jsonSchema }: { valibotAction: ValibotAction; jsonSchema: EditableSchema }) {
    if (side === "output" && action.kind === "transformation") return {};
    if (!notePattern) return undefined;
    if (action.requirement instanceof RegExp) {
      notePattern(action.requirement);
      fitValibotFormat(jsonSchema, action.requirement);
    }
    if (TIDIED in jsonSchema) describeLaterChecks(jsonSchema);
    const isTidying = action.kind === "transformation" && !["brand", "flavor", "readonly"].includes(action.type);
    return isTidying ? { ...jsonSchema, [TIDIED]: true } : undefined;
  },
});

interface ArkGap {
  code: string;
  base: JsonSchema;
  domain?: string;
  proto?: { name: string };
  unit?: unknown;
  out?: JsonSchema | null;
  pattern?: string;
  flags?: string;
}

const arktype = ({ side, notePattern }: Conversion) => ({
  fallback({ code, base, domain, proto, unit, out, pattern, flags = "" }: ArkGap): JsonSchema {
    if (pattern && notePattern) addNote(base, inWords(pattern, flags));
    if (code === "morph" && side === "output") return out ?? {};
    if (code === "date") return { ...base, ...DATE };
    if (proto) return { ...base, ...instanceOf(proto) };
    if (code === "domain") return domain === "bigint" ? { ...base, ...BIGINT } : noJsonForm(String(domain));
    if (code !== "unit") return base;
    if (typeof unit === "bigint") return { ...base, ...BIGINT, const: String(unit) };
    return unit === undefined ? { ...base, ...NOTHING } : noJsonForm(typeof unit);
  },
});

/** For each library, the `libraryOptions` that give dates, sets and the like their JSON forms. */
export const LIBRARY_OPTIONS = new Map<string, (conversion: Conversion) => object>(
  Object.entries({ zod, valibot, arktype }),
);
