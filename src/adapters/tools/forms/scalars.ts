import { isDeepStrictEqual } from "node:util";
import { NATIVE_KEYWORD, type NativeType } from "../../../core/index.js";
import type { Form, Profile } from "./form.js";
import { FROM_JSON } from "./natives.js";
import { type Node, typeOf } from "./nodes.js";

const within = (size: number, min: unknown, max: unknown) => !(size < Number(min) || size > Number(max));

function compile(pattern: unknown): RegExp | undefined {
  try {
    return typeof pattern === "string" ? new RegExp(pattern, "u") : undefined;
  } catch {
    // JSON Schema keeps no flags, and not every JavaScript pattern is valid with this one.
    return undefined;
  }
}

/** A string, number, boolean or null; or any value, if the schema has no type. */
export function scalarForm(node: Node, profile: Profile): Form {
  const values = "const" in node ? [node.const] : node.enum;
  const pattern = compile(node.pattern);
  const isTyped = (value: unknown) =>
    node.type === "integer" ? Number.isInteger(value) : node.type === undefined || node.type === typeOf(value);
  return {
    schema: profile.finish(node),
    fits(value) {
      if (!isTyped(value) || values?.every((allowed) => !isDeepStrictEqual(allowed, value))) return false;
      if (typeof value === "string") {
        return within(value.length, node.minLength, node.maxLength) && pattern?.test(value) !== false;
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
    fits: (value, choices) => form.fits(value, choices) && (typeof value !== "string" || fromJson(value) !== undefined),
    read(value, choices) {
      if (native === "undefined" && value === null) return undefined;
      const read = form.read(value, choices);
      return fromJson(read) ?? read;
    },
  };
}

/** For what a profile cannot describe: the model writes the value as JSON, inside a string. */
export function jsonTextForm(inner: Form, schema: Node): Form {
  const parse = (value: unknown) => {
    try {
      return typeof value === "string" ? { parsed: JSON.parse(value) as unknown } : undefined;
    } catch {
      return undefined;
    }
  };
  return {
    schema,
    recodedAs: "json",
    fits: (value) => typeof value === "string",
    read: (value, choices) => inner.read((parse(value) ?? { parsed: value }).parsed, choices),
  };
}
