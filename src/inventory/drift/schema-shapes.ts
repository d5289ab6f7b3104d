// Reads a JSON Schema as a list of alternatives, with references followed.
import type { JsonSchema } from "../../core/index.js";
import { optionRules as is } from "../../core/internal.js";
import { canonical, same } from "./findings.js";

export type Schema = JsonSchema | boolean;

const ANYTHING: JsonSchema = {};

const TYPE_OF_KEYWORD = new Map(
  Object.entries({
    string: ["minLength", "maxLength", "pattern"],
    number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  }).flatMap(([type, keywords]) => keywords.map((keyword) => [keyword, type] as const)),
);

/** Puts two schemas' demands together, losing neither's. */
function both(outer: JsonSchema, inner: JsonSchema): JsonSchema {
  const keys = Object.keys(outer);
  if (keys.length === 0) return inner;
  const clashes = keys.some((key) => key in inner && key !== "description" && key !== "default");
  return clashes ? { allOf: [outer, inner] } : { ...inner, ...outer };
}

const familyOf = (type: unknown) => (type === "integer" ? "number" : type);

function asType(schema: JsonSchema, type: string): JsonSchema {
  const family = familyOf(type);
  const applies = ([key]: [string, unknown]) => (TYPE_OF_KEYWORD.get(key) ?? family) === family;
  return { ...Object.fromEntries(Object.entries(schema).filter(applies)), type };
}

export const valuesOf = (schema: JsonSchema) =>
  "const" in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
export const fieldsOf = (schema: JsonSchema) =>
  new Map(Object.entries((schema.properties ?? {}) as Record<string, Schema>));
export const requiredOf = (schema: JsonSchema) => new Set(schema.required as string[] | undefined);

/** The constants that tell an alternative from its neighbours: its own, and those of its required fields. */
function constantsOf(schema: JsonSchema): [name: string | null, value: unknown][] {
  if ("const" in schema) return [[null, schema.const]];
  const fields = fieldsOf(schema);
  return [...requiredOf(schema)].sort().flatMap((name): [string, unknown][] => {
    const field = fields.get(name);
    return typeof field === "object" && "const" in field ? [[name, field.const]] : [];
  });
}

/** Finds the alternatives with the same constants as another, which spares comparing every pair. */
export function byConstants(options: readonly JsonSchema[]): (like: JsonSchema) => JsonSchema[] | undefined {
  const groups = new Map<string, JsonSchema[]>();
  for (const option of options) {
    const key = canonical(constantsOf(option));
    groups.set(key, [...(groups.get(key) ?? []), option]);
  }
  return (like) => groups.get(canonical(constantsOf(like)));
}

function areDiscriminated(options: readonly JsonSchema[]): boolean {
  const constants = options.map(constantsOf);
  const names = new Set(constants.map((each) => canonical(each.map(([name]) => name))));
  return names.size === 1 && new Set(constants.map(canonical)).size === options.length;
}

/** Whether no value can fit both: their types differ, or their values, or a field that tells them apart. */
function exclude(a: Schema = true, b: Schema = true): boolean {
  if (typeof a === "boolean" || typeof b === "boolean") return false;
  const [typeA, typeB] = [familyOf(a.type), familyOf(b.type)];
  if (typeof typeA === "string" && typeof typeB === "string" && typeA !== typeB) return true;
  const [valuesA, valuesB] = [valuesOf(a), valuesOf(b)];
  if (valuesA && valuesB) return !valuesA.some((value) => valuesB.some((other) => same(value, other)));
  return [...requiredOf(a), ...requiredOf(b)].some((name) => exclude(fieldsOf(a).get(name), fieldsOf(b).get(name)));
}

export class Shapes {
  private readonly known = new Map<Schema, JsonSchema[]>();

  constructor(private readonly root: JsonSchema) {}

  /** The same objects each time, so that a walk of a recursive schema can tell where it has been. */
  alternatives(schema: Schema): JsonSchema[] {
    let found = this.known.get(schema);
    if (!found) {
      // A schema that is one of its own alternatives gains nothing by it.
      this.known.set(schema, []);
      found = this.expand(schema);
      this.known.set(schema, found);
    }
    return found;
  }

  private expand(schema: Schema): JsonSchema[] {
    if (typeof schema === "boolean") return schema ? [ANYTHING] : [];
    const { $defs: _, definitions: __, ...own } = schema;
    const target = typeof own.$ref === "string" ? this.follow(own.$ref) : undefined;
    const union = ["anyOf", "oneOf"].find((key) => {
      const options = own[key];
      return Array.isArray(options) && (key === "anyOf" || this.areDisjoint(options));
    });
    if (target !== undefined || union) {
      const { [target === undefined ? (union as string) : "$ref"]: options, ...rest } = own;
      const inner = target === undefined ? (options as Schema[]) : [target];
      return inner.flatMap((option) => this.alternatives(option)).map((option) => both(rest, option));
    }
    return Array.isArray(own.type) ? own.type.map((type) => asType(own, type)) : [own];
  }

  /** Only then does `oneOf` mean any of them. Where they overlap, tightening one lets more through. */
  private areDisjoint(options: readonly Schema[]): boolean {
    const groups = options.map((option) => this.alternatives(option));
    if (areDiscriminated(groups.flat())) return true;
    return groups.every((group, index) =>
      groups.slice(0, index).every((earlier) => group.every((a) => earlier.every((b) => exclude(a, b)))),
    );
  }

  private follow(reference: string): Schema | undefined {
    const [start, ...path] = reference.split("/");
    let node: unknown = start === "#" ? this.root : undefined;
    for (const part of path)
      node = (node as JsonSchema | undefined)?.[part.replaceAll("~1", "/").replaceAll("~0", "~")];
    return is.isRecord(node) || typeof node === "boolean" ? node : undefined;
  }
}
