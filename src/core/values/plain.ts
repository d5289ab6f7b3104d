// Instances of an application's classes cannot be stored, but what they show of themselves can.
import { hasOwnJson, isBytes, isPlainObject } from "./kinds.js";

/** Getters can make new instances without end. */
const MAX_INSTANCE_DEPTH = 16;

const isStorable = (value: object) =>
  value instanceof Date || value instanceof URL || value instanceof RegExp || isBytes(value);

const isIterator = (value: object) => Symbol.asyncIterator in value || ("next" in value && Symbol.iterator in value);

/** The own fields of an instance, and what the getters of its classes give. */
function fieldsOf(instance: object): Record<string, unknown> {
  const fields = Object.fromEntries(Object.entries(instance).filter(([, field]) => typeof field !== "function"));
  for (let kind = Object.getPrototypeOf(instance); Object.getPrototypeOf(kind); kind = Object.getPrototypeOf(kind)) {
    for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(kind))) {
      if (get) fields[name] = Reflect.get(instance, name);
    }
  }
  return fields;
}

function lookOf(instance: object, readFields = fieldsOf): unknown {
  if ("toJSON" in instance && typeof instance.toJSON === "function") return instance.toJSON();
  const text = String(instance);
  if (text !== Object.prototype.toString.call(instance)) return text;
  const fields = instance instanceof Blob ? {} : readFields(instance);
  if (Object.keys(fields).length > 0) return fields;
  throw new TypeError(`An instance of ${instance.constructor.name} has no toJSON, toString, fields or getters.`);
}

/** An output's instance. Its getters are not read: a class may keep a secret behind one, trusting JSON to leave it out. */
export function lookOfOutput(instance: object): unknown {
  if (instance instanceof Error) return { name: instance.name, message: instance.message };
  if (instance instanceof String || instance instanceof Number || instance instanceof Boolean)
    return instance.valueOf();
  if (isIterator(instance)) throw new TypeError("An iterator can be read only once.");
  return Object.keys(instance).length > 0 && !("toJSON" in instance) ? { ...instance } : lookOf(instance, () => ({}));
}

/**
 * The value with each instance replaced by its `toJSON()`, else its own `toString()`, else its fields and getters.
 * Throws for one that has none of these, and for more than `maxParts` items and fields.
 */
export function toPlain(
  value: unknown,
  maxParts: number,
  look: (instance: object) => unknown = lookOf,
  isKept = (_field: unknown) => true,
): unknown {
  let parts = 0;
  /** Counted before they are copied, since one long list may be reached many times. */
  function count(more: number, depth: number): void {
    parts += more;
    if (parts > maxParts || depth > MAX_INSTANCE_DEPTH) throw new RangeError("The value is too large to store.");
  }
  function convert(part: unknown, depth: number): unknown {
    if (typeof part !== "object" || part === null) return part;
    if (hasOwnJson(part)) return convertLook(part, depth);
    if (isStorable(part)) return part;
    const each = (item: unknown) => convert(item, depth);
    if (Array.isArray(part)) {
      count(part.length, depth);
      return Array.from(part, each);
    }
    if (part instanceof Set || part instanceof Map) {
      count(part.size, depth);
      if (part instanceof Set) return new Set([...part].map(each));
      return new Map([...part].map(([key, item]) => [each(key), each(item)]));
    }
    // In Node 20 an iterator has `Object` as its constructor.
    if (!isPlainObject(part) || isIterator(part)) return convertLook(part, depth);
    const fields = Object.entries(part);
    count(fields.length, depth);
    return Object.fromEntries(fields.filter(([, field]) => isKept(field)).map(([key, field]) => [key, each(field)]));
  }
  function convertLook(instance: object, depth: number): unknown {
    count(0, depth + 1);
    return convert(look(instance), depth + 1);
  }
  return convert(value, 0);
}

/** As `toPlain`, but it also tells an instance from its look, and from one of another class. */
export const toPlainWithClasses = (value: unknown, maxParts: number): unknown =>
  toPlain(value, maxParts, (instance) => new Map([[instance.constructor.name, lookOf(instance)]]));
