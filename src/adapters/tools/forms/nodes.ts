import type { JsonSchema } from "../../../core/index.js";
import {
  NATIVE_KEYWORD,
  optionRules,
  PREPROCESSED_KEYWORD,
  resolveRef,
  TOLERATED_KEYWORD,
} from "../../../core/internal.js";

/** A JSON Schema, with the keywords that give it its shape. */
export interface Node extends JsonSchema {
  readonly $ref?: string;
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly anyOf?: readonly Node[];
  readonly oneOf?: readonly Node[];
  readonly allOf?: readonly Node[];
  readonly properties?: Readonly<Record<string, Node>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Node | boolean;
  readonly patternProperties?: Readonly<Record<string, Node>>;
  readonly propertyNames?: Node;
  readonly items?: Node | boolean;
  readonly prefixItems?: readonly Node[];
  readonly minItems?: number;
}

export const { isRecord } = optionRules;
export const asNode = (schema: unknown): Node => (isRecord(schema) ? schema : {});

export function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

export const without = (node: Node, ...keywords: string[]): Node =>
  Object.fromEntries(Object.entries(node).filter(([keyword]) => !keywords.includes(keyword)));

/** Adds a sentence to a schema's description. */
export const noting = (node: Node, note: string | undefined): Node =>
  note ? { ...node, description: node.description ? `${node.description} ${note}` : note } : node;

export const resolve: (ref: string, root: Node) => Node = resolveRef;

/** One schema for what meets both. Where they set the same bound the second wins; validation checks the first. */
function merge(first: Node, second: Node): Node {
  if (first.anyOf) return { ...first, anyOf: first.anyOf.map((branch) => ({ allOf: [branch, second] })) };
  if (second.anyOf) return merge(second, first);
  if (!first.properties || !second.properties) return { ...first, ...second };
  const properties = new Map(Object.entries(first.properties));
  for (const [key, field] of Object.entries(second.properties)) {
    const shared = properties.get(key);
    properties.set(key, shared ? { allOf: [shared, field] } : field);
  }
  const required = [...new Set([...(first.required ?? []), ...(second.required ?? [])])];
  return { ...first, ...second, properties: Object.fromEntries(properties), required };
}

const DOCUMENT_KEYWORDS = ["$schema", "$id", "id", "$defs", "definitions"];
const MARKS = [PREPROCESSED_KEYWORD, TOLERATED_KEYWORD];
const ANNOTATIONS = ["title", "description", "default", "examples", "deprecated", "readOnly", ...MARKS];

export const annotationsOf = (node: Node): Node =>
  Object.fromEntries(Object.entries(node).filter(([keyword]) => ANNOTATIONS.includes(keyword)));

/** The type that a schema's other keywords imply, or the union of several. */
function typed(node: Node): Node {
  const values = "const" in node ? [node.const] : node.enum;
  const types = [node.type ?? [...new Set(values?.map(typeOf))]].flat();
  if (types.length === 0) return node.properties ? { type: "object", ...node } : node;
  if (types.length === 1) return { ...node, type: types[0] };
  const rest = without(node, ...ANNOTATIONS, "const");
  const anyOf = types.flatMap((type): Node[] => {
    const own = values?.filter((value) => typeOf(value) === (type === "integer" ? "number" : type));
    if (own?.length === 0) return [];
    return [type === "null" ? { type } : { ...rest, type, ...(own && { enum: own }) }];
  });
  return { ...annotationsOf(node), anyOf };
}

/** Rewrites the top of a schema as either a union (`anyOf` and annotations) or one type, with no `$ref` or `allOf`. */
export function simplify(given: Node, root: Node): Node {
  const { $ref, allOf, oneOf, anyOf = oneOf, ...rest } = without(given, ...DOCUMENT_KEYWORDS);
  const parts = [...($ref ? [resolve($ref, root)] : []), ...(allOf ?? [])].map((part) => simplify(part, root));
  if (anyOf) parts.push({ anyOf });
  const constraints = without(rest, ...ANNOTATIONS);
  if (Array.isArray(rest.items)) {
    const items = rest.additionalItems as Node["items"];
    parts.push({ ...without(constraints, "additionalItems"), prefixItems: rest.items, items: items ?? false });
  } else if (parts.length === 0 || Object.keys(constraints).length > 0) parts.push(typed(constraints));
  return { ...parts.reduce(merge), ...annotationsOf(rest) };
}

/** Whether no JSON value meets a schema: `never`, or `undefined`. */
export const isEmpty = (node: Node): boolean =>
  node[NATIVE_KEYWORD] === "undefined" || (isRecord(node.not) && Object.keys(node.not).length === 0);
