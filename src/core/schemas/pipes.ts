import type { JsonSchema } from "./natives.js";

/** A reference cannot leave its own schema, so such a field is left open. Validation still checks it. */
const standalone = (field: unknown) => (JSON.stringify(field).includes('"$ref":') ? {} : field);

/** What two schemas in a row take. The first speaks for its own fields, and the second for those that it lets by. */
export function joinPiped(first: JsonSchema, second: JsonSchema): JsonSchema {
  if (first.type !== "object" || second.type !== "object") return first;
  const known = Object(first.properties);
  const isNew = (name: string) => !Object.hasOwn(known, name);
  const added = Object.entries(Object(second.properties)).filter(([name]) => isNew(name));
  const required = [first.required ?? [], ((second.required ?? []) as string[]).filter(isNew)].flat();
  const { additionalProperties: _, ...rest } = first;
  const { additionalProperties } = second;
  return {
    ...rest,
    properties: { ...known, ...Object.fromEntries(added.map(([name, field]) => [name, standalone(field)])) },
    ...(required.length > 0 && { required }),
    ...(additionalProperties !== undefined && { additionalProperties: standalone(additionalProperties) }),
  };
}
