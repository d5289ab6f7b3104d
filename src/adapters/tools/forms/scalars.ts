import { isDeepStrictEqual } from "node:util";
import { NATIVE_KEYWORD, type NativeType, PREPROCESSED_KEYWORD } from "../../../core/internal.js";
import type { Form, Profile } from "./form.js";
import { FROM_JSON } from "./natives.js";
import { type Node, typeOf } from "./nodes.js";

const within = (size: number, min: unknown, max: unknown) => !(size < Number(min) || size > Number(max));

/** JSON Schema counts an emoji once, and some libraries twice. Either count fits. */
const hasLength = (text: string, { minLength, maxLength }: Node) =>
  within(text.length, minLength, maxLength) || within([...text].length, minLength, maxLength);

/** A string, number, boolean or null; or any value, if the schema has no type. */
export function scalarForm(node: Node, profile: Profile): Form {
  const values = "const" in node ? [node.const] : node.enum;
  const pattern = typeof node.pattern === "string" ? new RegExp(node.pattern, "u") : undefined;
  const isTyped = (value: unknown) =>
    node.type === "integer" ? Number.isInteger(value) : node.type === undefined || node.type === typeOf(value);
  return {
    schema: profile.finish(node),
    fits(value) {
      if (!isTyped(value) || values?.every((allowed) => !isDeepStrictEqual(allowed, value))) return false;
      if (typeof value === "string") {
        return hasLength(value, node) && pattern?.test(value) !== false;
      }
      if (typeof value !== "number") return true;
      const isExcluded = value <= Number(node.exclusiveMinimum) || value >= Number(node.exclusiveMaximum);
      return !isExcluded && within(value, node.minimum, node.maximum);
    },
    read: (value) => value,
  };
}

/** Turns what `form` reads into the date, set or the like that the schema stands for, if any. */
export function withNative(node: Node, form: Form): Form {
  const native = node[NATIVE_KEYWORD] as NativeType | undefined;
  if (!native || !Object.hasOwn(FROM_JSON, native)) return form;
  const fromJson = FROM_JSON[native];
  return {
    schema: form.schema,
    fits: (value, reading) => form.fits(value, reading) && (typeof value !== "string" || fromJson(value) !== undefined),
    read(value, reading) {
      if (native === "undefined" && value === null) return undefined;
      const read = form.read(value, reading);
      return fromJson(read) ?? read;
    },
  };
}

function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** For what a profile cannot describe: the model writes the value as JSON, inside a string. */
export const jsonTextForm = (inner: Form, schema: Node): Form => ({
  schema,
  recodedAs: "json",
  fits: (value) => typeof value === "string",
  read: (value, reading) => inner.read(fromJsonText(value), reading),
});

/** Models often write an object or array as JSON text. Where the schema takes no text, that has one meaning. */
export function takingJsonText(form: Form, node: Node): Form {
  if (node[PREPROCESSED_KEYWORD]) return form;
  const meant = (value: unknown) => {
    const parsed = fromJsonText(value);
    return typeof parsed === "object" && parsed !== null ? parsed : value;
  };
  return {
    ...form,
    fits: (value, reading) => form.fits(reading.isLenient ? meant(value) : value, reading),
    read: (value, reading) => form.read(meant(value), reading),
  };
}
