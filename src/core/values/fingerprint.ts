import { hash } from "node:crypto";
import { bytesOf, isBytes, isPlainObject } from "./kinds.js";

/** Instances of unknown classes may be cyclic or vast, so only this many levels of them are read. */
const INSTANCE_DEPTH = 3;

/** Writes values as text that is the same whatever their key order, and is never the start of another value's. */
class Writer {
  // Rows of a list share their keys, so the last sorting is kept.
  private keys: string[] = [];
  private sortedKeys: string[] = [];

  write(value: unknown, depthLeft: number): string {
    if (typeof value === "string") return `"${value.length}:${value}`;
    if (typeof value === "number") return Object.is(value, -0) ? "-0;" : `${value};`;
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "function" || typeof value === "symbol") return "?";
    if (typeof value !== "object" || value === null) return `${value};`;
    if (depthLeft === 0) return "?";
    if (Array.isArray(value)) return this.writeItems(value, depthLeft - 1);
    if (isPlainObject(value)) return this.writeFields(value, depthLeft - 1);
    if (value instanceof Date) return `D${value.getTime()};`;
    if (value instanceof Map) return `M${this.writeItems([...value], depthLeft - 1)}`;
    if (value instanceof Set) return `S${this.writeItems([...value], depthLeft - 1)}`;
    const kind = Object.prototype.toString.call(value);
    if (isBytes(value)) return `B${kind}${hash("sha256", bytesOf(value))}`;
    if (value instanceof URL || value instanceof RegExp) return `T${kind}${this.write(String(value), 0)}`;
    return `I${kind}${this.writeFields({ ...value }, Math.min(depthLeft - 1, INSTANCE_DEPTH))}`;
  }

  private writeItems(items: readonly unknown[], depthLeft: number): string {
    let text = "[";
    for (const item of items) text += this.write(item, depthLeft);
    return `${text}]`;
  }

  private writeFields(fields: Record<string, unknown>, depthLeft: number): string {
    const keys = Object.keys(fields);
    if (keys.length !== this.keys.length || keys.some((key, index) => key !== this.keys[index])) {
      this.keys = keys;
      this.sortedKeys = keys.toSorted();
    }
    let text = "{";
    for (const key of this.sortedKeys) text += `${key.length}:${key}${this.write(fields[key], depthLeft)}`;
    return `${text}}`;
  }
}

export const fingerprint = (value: unknown): string => new Writer().write(value, Infinity);

/** SHA-256 of text. UTF-8 would merge lone surrogates, so text that has any is escaped first. */
export const digest = (text: string): string => hash("sha256", text.isWellFormed() ? text : JSON.stringify(text));

export function sameValue(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let index = 0; index < a.length; index++) if (!sameValue(a[index], b[index])) return false;
    return a.length === b.length;
  }
  if (!isPlainObject(a) || !isPlainObject(b)) return fingerprint(a) === fingerprint(b);
  let unmatched = 0;
  for (const key in a) {
    if (!sameValue(a[key], b[key]) || (a[key] === undefined && !(key in b))) return false;
    unmatched++;
  }
  for (const _ in b) unmatched--;
  return unmatched === 0;
}
