import type { Builder, Choices, Form } from "./form.js";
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
  return { ...form, read: (value, choices) => (value === null ? ABSENT : form.read(value, choices)) };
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
  const named = Object.entries(node.properties ?? {}).map(([key, field]) => [key, asNode(field)] as const);
  const isNeeded = (key: string) => node.required?.includes(key) === true;
  const fields = new Map(
    named
      .filter(([key, field]) => isNeeded(key) || !isEmpty(field))
      .map(([key, field]) => [
        key,
        profile.requiresAll && !isNeeded(key) ? omissible(field, builder) : builder.formOf(field),
      ]),
  );
  const others = profile.isOpen && othersOf(node).length > 0 ? builder.formOf(oneSchema(othersOf(node))) : undefined;
  const required = profile.requiresAll
    ? [...fields.keys()]
    : (node.required ?? []).filter((key) => others || fields.has(key));
  const isClosed = profile.requiresAll || node.additionalProperties === false;
  const formAt = (key: string) => fields.get(key) ?? others;
  return {
    schema: profile.finish({
      ...without(node, "required", "patternProperties"),
      properties: Object.fromEntries([...fields].map(([key, { schema }]) => [key, schema])),
      ...(required.length > 0 && { required }),
      ...(node.propertyNames && profile.isOpen && { propertyNames: builder.formOf(node.propertyNames).schema }),
      ...(others && { additionalProperties: others.schema }),
    }),
    fits: (value, choices) =>
      isRecord(value) &&
      (node.required ?? []).every((key) => Object.hasOwn(value, key)) &&
      Object.entries(value).every(([key, field]) => formAt(key)?.fits(field, choices) ?? !isClosed),
    read(value, choices) {
      if (!isRecord(value)) return value;
      // Spreading keeps a key named `__proto__` as data.
      const read = { ...value };
      for (const key in read) {
        const form = formAt(key);
        if (form) read[key] = form.read(read[key], choices);
        if (read[key] === ABSENT) delete read[key];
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
  const toPair = (item: unknown, choices: Choices) => {
    const { key, value } = entry.read(item, choices) as { key: string; value: unknown };
    return [key, value];
  };
  const note = node.required?.length ? "One entry for every key." : "One entry for each key.";
  return {
    schema: builder.profile.finish(
      noting({ ...without(annotationsOf(node), "default"), type: "array", items: entry.schema }, note),
    ),
    recodedAs: "entries",
    fits: (value, choices) => Array.isArray(value) && value.every((item) => entry.fits(item, choices)),
    read: (value, choices) =>
      Array.isArray(value) && value.every(isEntry)
        ? Object.fromEntries(value.map((item) => toPair(item, choices)))
        : value,
  };
}
