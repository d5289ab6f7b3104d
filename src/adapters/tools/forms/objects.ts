import { TOLERATED_KEYWORD } from "../../../core/internal.js";
import type { Builder, Form, Reading } from "./form.js";
import { annotationsOf, asNode, isEmpty, isRecord, type Node, noting, without } from "./nodes.js";
import { boxed, nullable } from "./unions.js";

const ABSENT = Symbol("absent");

function takesNull(given: Node, builder: Builder): boolean {
  const node = builder.simplify(given);
  return !isEmpty(node) && (node.type === "null" || !!node.anyOf?.some((branch) => takesNull(branch, builder)));
}

/** An optional field where all are required: null leaves it out, and so a null that is meant goes in a box. */
function omissible(node: Node, builder: Builder): Form {
  const { profile } = builder;
  const inner = builder.formOf(node);
  const form = takesNull(node, builder)
    ? nullable(
        boxed("value", inner, profile),
        { description: "Null leaves it out; to set it, give { value }." },
        profile,
      )
    : nullable(inner, {}, profile);
  return { ...form, read: (value, reading) => (value === null ? ABSENT : form.read(value, reading)) };
}

/** A `catch` or `preprocess` is the application's own answer to a null. What a coercion makes of one is an accident. */
function coercesNull(given: Node, builder: Builder): boolean {
  const { anyOf, [TOLERATED_KEYWORD]: tolerated } = builder.simplify(given);
  return Array.isArray(tolerated) ? !tolerated.includes("null") : !!anyOf?.some((each) => coercesNull(each, builder));
}

/** An optional field that cannot be null. On a write, null might mean "clear it", so it is left for validation. */
function neverNull(name: string, node: Node, form: Form, builder: Builder): Form {
  const { dropsNulls } = builder;
  const isCoerced = !dropsNulls && coercesNull(node, builder);
  return {
    schema: form.schema,
    fits: (value, reading) => (value === null ? reading.isLenient : form.fits(value, reading)),
    read(value, reading) {
      if (value !== null) return form.read(value, reading);
      reading.nulls.add(name);
      reading.hasCoercedNull ||= isCoerced;
      return dropsNulls ? ABSENT : null;
    },
  };
}

function takesAnything(given: Node, builder: Builder): boolean {
  const node = builder.simplify(given);
  return node.anyOf ? node.anyOf.some((branch) => takesAnything(branch, builder)) : node.type === undefined;
}

function fieldForm(key: string, given: Node, isNeeded: boolean, builder: Builder): Form {
  const name = builder.nameOf(key);
  // A name that has lost a letter or a sign, and not only brackets, may have lost its meaning too.
  const node =
    name === key || /^[\w[\] .-]{1,64}$/.test(key) ? given : noting(given, `Stands for ${JSON.stringify(key)}.`);
  if (!isNeeded && builder.profile.requiresAll) return omissible(node, builder);
  const form = builder.formOf(node);
  return isNeeded || takesNull(node, builder) || takesAnything(node, builder)
    ? form
    : neverNull(name, node, form, builder);
}

/** The schemas of an object's unnamed fields. */
const othersOf = ({ additionalProperties, patternProperties = {} }: Node): Node[] => [
  ...Object.values(patternProperties),
  ...(isRecord(additionalProperties) ? [additionalProperties] : []),
];

const oneSchema = (nodes: readonly Node[]): Node => (nodes.length > 1 ? { anyOf: nodes } : asNode(nodes[0]));

/** Whether an object's keys are the caller's to choose. */
export function isDictionary(node: Node): boolean {
  if (node.type !== "object" || Object.keys(node.properties ?? {}).length > 0) return false;
  return othersOf(node).length > 0 || (node.additionalProperties ?? node.properties === undefined) === true;
}

export function objectForm(node: Node, builder: Builder): Form {
  const { profile } = builder;
  const isNeeded = (key: string) => node.required?.includes(key) === true;
  /** By the names that the model knows. */
  const fields = new Map<string, { key: string; form: Form }>();
  for (const [key, field] of Object.entries(node.properties ?? {})) {
    if (!isNeeded(key) && isEmpty(asNode(field))) continue;
    fields.set(builder.nameOf(key), { key, form: fieldForm(key, asNode(field), isNeeded(key), builder) });
  }
  // A key that matches none of `patternProperties` may hold anything.
  const unnamed = [...othersOf(node), ...(node.patternProperties && !("additionalProperties" in node) ? [{}] : [])];
  const others = profile.isOpen && unnamed.length > 0 ? builder.formOf(oneSchema(unnamed)) : undefined;
  const needed = (node.required ?? []).map((key) =>
    Object.hasOwn(node.properties ?? {}, key) ? builder.nameOf(key) : key,
  );
  const required = profile.requiresAll ? [...fields.keys()] : needed.filter((name) => others || fields.has(name));
  const isClosed = profile.requiresAll || node.additionalProperties === false;
  const isRenamed = [...fields].some(([name, { key }]) => name !== key);
  const formAt = (name: string) => fields.get(name)?.form ?? others;
  const keys = profile.isOpen && !isRenamed && node.propertyNames && builder.formOf(node.propertyNames);
  return {
    schema: profile.finish({
      ...without(node, "required", "patternProperties", "propertyNames", ...(isRenamed ? ["default", "examples"] : [])),
      properties: Object.fromEntries([...fields].map(([name, { form }]) => [name, form.schema])),
      ...(required.length > 0 && { required }),
      ...(keys && { propertyNames: keys.schema }),
      ...(others && { additionalProperties: others.schema }),
    }),
    fits: (value, reading) =>
      isRecord(value) &&
      needed.every((name) => Object.hasOwn(value, name)) &&
      Object.entries(value).every(([name, field]) => formAt(name)?.fits(field, reading) ?? !isClosed),
    read(value, reading) {
      if (!isRecord(value)) return value;
      // Spreading keeps a key named `__proto__` as data.
      const read = { ...value };
      for (const name in value) {
        const form = formAt(name);
        if (!form) continue;
        const key = fields.get(name)?.key ?? name;
        const field = form.read(value[name], reading);
        if (field === ABSENT || key !== name) delete read[name];
        if (field !== ABSENT) read[key] = field;
      }
      return read;
    },
  };
}

/** A dictionary as a list of `{ key, value }`, for profiles in which every field has a name. */
export function entriesForm(node: Node, builder: Builder): Form {
  const key = node.propertyNames?.type === "string" ? node.propertyNames : { type: "string" };
  const properties = { key, value: oneSchema(othersOf(node)) };
  const entry = builder.formOf({ type: "object", properties, required: ["key", "value"] });
  const isEntry = (item: unknown) => isRecord(item) && typeof item.key === "string" && "value" in item;
  const toPair = (item: unknown, reading: Reading) => {
    const { key, value } = entry.read(item, reading) as { key: string; value: unknown };
    return [key, value];
  };
  const note = node.required?.length ? "One entry for every key." : "One entry for each key.";
  return {
    schema: builder.profile.finish(
      noting({ ...without(annotationsOf(node), "default"), type: "array", items: entry.schema }, note),
    ),
    recodedAs: "entries",
    fits: (value, reading) => Array.isArray(value) && value.every((item) => entry.fits(item, reading)),
    read: (value, reading) =>
      Array.isArray(value) && value.every(isEntry)
        ? Object.fromEntries(value.map((item) => toPair(item, reading)))
        : value,
  };
}
