// Parts of an input that JSON cannot carry, such as a file.
import { isRecord } from "../config/rules.js";
import { type JsonSchema, UNSENDABLE_KEYWORD } from "./natives.js";
import { type EditableSchema, resolveRef, schemasIn } from "./walk.js";

interface Unsendable {
  what: string;
  path: string[];
}

const listed = (schemas: unknown): JsonSchema[] => [schemas].flat().filter(isRecord);

/** Gives a function that finds what keeps a schema of this document from being sent. */
function finder(root: JsonSchema) {
  const known = new Map<JsonSchema, Unsendable | undefined>();

  function search(schema: JsonSchema): Unsendable | undefined {
    const { $ref, anyOf, oneOf, allOf, items, prefixItems, properties, additionalProperties, required } = schema;
    if (UNSENDABLE_KEYWORD in schema) return { what: String(schema[UNSENDABLE_KEYWORD]), path: [] };
    const branches = listed(anyOf ?? oneOf).filter(({ type }) => type !== "null");
    if (branches.length > 0 && branches.every(find)) return find(branches[0]);
    const target = typeof $ref === "string" ? resolveRef($ref, root) : undefined;
    const parts = [target, allOf, items, prefixItems, properties ? undefined : additionalProperties].flatMap(listed);
    const inFields = (Array.isArray(required) ? required : []).map((name) => {
      const found = find(Object(properties)[name]);
      return found && { ...found, path: [name, ...found.path] };
    });
    return [...parts.map(find), ...inFields].find(Boolean);
  }

  function find(schema: unknown): Unsendable | undefined {
    if (!isRecord(schema)) return undefined;
    if (!known.has(schema)) {
      // Set first, so that a schema that refers to itself ends the search.
      known.set(schema, undefined);
      known.set(schema, search(schema));
    }
    return known.get(schema);
  }
  return find;
}

export class UnsendableError extends Error {}

/** Takes out the optional fields and the alternatives that JSON cannot carry. Throws if such a part is required. */
export function leaveOutUnsendable(root: EditableSchema): void {
  if (!JSON.stringify(root).includes(UNSENDABLE_KEYWORD)) return;
  const find = finder(root);
  const found = find(root);
  if (found) {
    const where = found.path.length > 0 ? `, and ${found.path.join(".")} is required` : "";
    throw new UnsendableError(`JSON cannot carry a ${found.what}${where}`);
  }
  const all = [...schemasIn(root)];
  const unsendable = new Set<unknown>(all.filter(find));
  for (const schema of all) {
    for (const named of listed([schema.properties, schema.$defs]) as EditableSchema[]) {
      for (const [name, part] of Object.entries(named)) if (unsendable.has(part)) delete named[name];
    }
    for (const union of ["anyOf", "oneOf"]) {
      if (union in schema) schema[union] = listed(schema[union]).filter((branch) => !unsendable.has(branch));
    }
    if (unsendable.has(schema.additionalProperties)) schema.additionalProperties = false;
  }
}
