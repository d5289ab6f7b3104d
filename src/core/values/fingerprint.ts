import { hash } from "node:crypto";
import { bytesOf, isBytes, isPlainObject } from "./kinds.js";

/** Instances of unknown classes may be cyclic or vast, so only this many levels of them are read. */
const INSTANCE_DEPTH = 3;
/** Up to this length a loop copies a string faster than a call into Node does. */
const SHORT_STRING = 64;
const MAX_KEPT_BYTES = 2 ** 20;

const TAG = { ascii: 1, utf16: 2, number: 3, word: 4, items: 5, newKeys: 6, sameKeys: 7, bytes: 8, instance: 9 };

interface Shape {
  keys: string[];
  sorted: string[];
}

const sameKeys = (a: readonly string[], b: readonly string[]): boolean => {
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return a.length === b.length;
};

/** Writes a value as bytes that are the same whatever its key order, and are never the start of another value's. */
class Writer {
  buffer = Buffer.allocUnsafeSlow(4096);
  private view = new DataView(this.buffer.buffer);
  length = 0;
  /** The keys last written at each depth. Rows of a list share theirs, which are then sorted and written once. */
  shapes: Shape[] = [];

  write(value: unknown, depth: number, maxDepth: number): void {
    if (typeof value === "string") this.writeString(value);
    else if (typeof value === "number") this.writeNumber(TAG.number, Number.isNaN(value) ? Number.NaN : value);
    else if (typeof value === "function" || typeof value === "symbol") this.writeLabel(TAG.word, "?");
    else if (typeof value !== "object" || value === null) this.writeLabel(TAG.word, String(value));
    else if (depth > maxDepth) this.writeLabel(TAG.word, "?");
    else if (Array.isArray(value)) this.writeItems(value, depth, maxDepth);
    else if (isPlainObject(value)) this.writeFields(value, depth, maxDepth);
    else this.writeInstance(value, depth, maxDepth);
  }

  private writeBytes(bytes: Uint8Array): void {
    this.writeNumber(TAG.bytes, bytes.length);
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + bytes, this.buffer.length * 2));
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }

  private writeNumber(tag: number, value: number): void {
    this.reserve(9);
    this.buffer[this.length] = tag;
    this.view.setFloat64(this.length + 1, value, true);
    this.length += 9;
  }

  private writeLabel(tag: number, label: string): void {
    this.reserve(1);
    this.buffer[this.length++] = tag;
    this.writeString(label);
  }

  /** ASCII takes a byte a character. The rest is UTF-16, since UTF-8 would merge lone surrogates. */
  private writeString(text: string): void {
    const { length } = text;
    this.reserve(5 + length * 2 + 2);
    const { buffer } = this;
    const start = this.length + 5;
    let bits = 0;
    if (length > SHORT_STRING) {
      if (buffer.write(text, start) !== length) bits = 0x80;
    } else {
      for (let index = 0; index < length; index++) {
        const code = text.charCodeAt(index);
        bits |= code;
        buffer[start + index] = code;
      }
    }
    buffer[start - 5] = bits < 0x80 ? TAG.ascii : TAG.utf16;
    this.view.setUint32(start - 4, length, true);
    this.length = start + (bits < 0x80 ? length : buffer.write(text, start, "utf16le"));
  }

  private writeItems(items: readonly unknown[], depth: number, maxDepth: number): void {
    this.writeNumber(TAG.items, items.length);
    for (let index = 0; index < items.length; index++) this.write(items[index], depth + 1, maxDepth);
  }

  private writeFields(fields: Record<string, unknown>, depth: number, maxDepth: number): void {
    const keys = Object.keys(fields);
    const last = this.shapes[depth];
    const shape = last && sameKeys(keys, last.keys) ? last : { keys, sorted: sortedKeys(keys) };
    this.shapes[depth] = shape;
    if (last && (shape === last || sameKeys(shape.sorted, last.sorted))) {
      this.reserve(1);
      this.buffer[this.length++] = TAG.sameKeys;
    } else {
      this.writeNumber(TAG.newKeys, keys.length);
      for (const key of shape.sorted) this.writeString(key);
    }
    for (const key of shape.sorted) this.write(fields[key], depth + 1, maxDepth);
  }

  private writeInstance(value: object, depth: number, maxDepth: number): void {
    this.writeLabel(TAG.instance, Object.prototype.toString.call(value));
    if (value instanceof Date) this.write(value.getTime(), depth, maxDepth);
    else if (value instanceof Map || value instanceof Set) this.writeItems([...value], depth, maxDepth);
    else if (value instanceof URL || value instanceof RegExp) this.writeString(String(value));
    else if (isBytes(value)) this.writeBytes(bytesOf(value));
    else this.writeFields({ ...value }, depth, Math.min(maxDepth, depth + INSTANCE_DEPTH));
  }
}

/** Most objects have a handful of keys, and for those an insertion sort is several times quicker than the built-in. */
function sortedKeys(keys: readonly string[]): string[] {
  if (keys.length > 12) return keys.toSorted();
  const sorted: string[] = [];
  for (const key of keys) {
    let index = sorted.length;
    for (; index > 0 && (sorted[index - 1] as string) > key; index--) sorted[index] = sorted[index - 1] as string;
    sorted[index] = key;
  }
  return sorted;
}

let idleWriter: Writer | undefined;

/** Lends `use` the canonical bytes of `value`. They are overwritten once it returns. */
export function withCanonicalBytes<T>(value: unknown, use: (bytes: Uint8Array) => T): T {
  const writer = idleWriter ?? new Writer();
  idleWriter = undefined;
  writer.write(value, 0, Infinity);
  const result = use(new Uint8Array(writer.buffer.buffer, 0, writer.length));
  writer.length = 0;
  writer.shapes = [];
  if (writer.buffer.length <= MAX_KEPT_BYTES) idleWriter = writer;
  return result;
}

export const sha256 = (data: string | Uint8Array): string => hash("sha256", data);

/** A hash that is equal for equal values. */
export const fingerprint = (value: unknown): string => withCanonicalBytes(value, sha256);
