// Libraries write down the value that they want, and validation may take more than that.
import { type JsonSchema, TOLERATED_KEYWORD } from "./natives.js";
import { addNote, type EditableSchema } from "./walk.js";

/** Lists and objects are left out, since some providers refuse one that does not say what it holds. */
export const ANY_SCALAR = ["string", "number", "boolean", "null"];

/** The types that people send to each of Zod's coercions. */
export const COERCED_FROM = new Map([
  ["number", ["string"]],
  ["string", ["number", "boolean"]],
  ["boolean", ["string", "number"]],
  ["bigint", ["integer"]],
  ["date", ["string", "number"]],
]);

/** A field that has a fallback may be left out. */
export function unrequireFallbacks(schema: EditableSchema): void {
  if (!Array.isArray(schema.required)) return;
  const hasFallback = (field: JsonSchema = {}) => TOLERATED_KEYWORD in field && "default" in field;
  schema.required = schema.required.filter((name) => !hasFallback(Object(schema.properties)[name]));
}

/** JSON Schema counts an emoji as one character. For a library that counts two, half as many may be enough. */
export function halveMinLength(schema: EditableSchema): void {
  const { minLength } = schema;
  if (typeof minLength !== "number" || minLength < 2) return;
  schema.minLength = Math.ceil(minLength / 2);
  addNote(schema, `At least ${minLength} characters.`);
}
