import { isBytes, isPlainObject } from "./kinds.js";

export interface SizeLimits {
  maxInputBytes: number;
  maxInputDepth: number;
}

export class TooLargeError extends Error {
  static bytes = ({ maxInputBytes }: SizeLimits) => new this(`The input is larger than ${maxInputBytes} bytes.`);
  static depth = ({ maxInputDepth }: SizeLimits) =>
    new this(`The input is nested more than ${maxInputDepth} levels deep, or contains itself.`);
}

const UNLIMITED: SizeLimits = { maxInputBytes: Infinity, maxInputDepth: Infinity };

const leastSize = (value: unknown) => (typeof value === "string" ? value.length + 2 : 1);
const exactSize = (value: unknown) => (typeof value === "string" ? Buffer.byteLength(value) + 2 : String(value).length);
/** No exact size is more than this many times the least. */
const MOST_PER_LEAST = 24;

/** One deep copy. Instances of other classes cannot be copied faithfully, so they are shared. */
export class Copier {
  /** Whether the copy holds something that freezing does not protect, such as a Date. */
  holdsMutable = false;
  /** The size of the value so far as JSON, less any escapes. */
  bytes = 0;

  constructor(
    private readonly freeze: boolean,
    private readonly limits = UNLIMITED,
    private readonly sizeOf = leastSize,
  ) {}

  copy<T>(value: T, depth = 0): T {
    if (typeof value !== "object" || value === null) {
      this.bytes += this.sizeOf(value);
      return value;
    }
    if (depth >= this.limits.maxInputDepth) throw TooLargeError.depth(this.limits);
    this.weigh(1);
    let copy: unknown;
    if (Array.isArray(value)) copy = this.copyItems(value, depth + 1);
    else if (isPlainObject(value)) copy = this.copyFields(value, depth + 1);
    else return this.copyInstance(value, depth + 1) as T;
    return (this.freeze ? Object.freeze(copy) : copy) as T;
  }

  private weigh(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > this.limits.maxInputBytes) throw TooLargeError.bytes(this.limits);
  }

  private copyItems(items: readonly unknown[], depth: number): unknown[] {
    this.weigh(items.length);
    const copy = new Array<unknown>(items.length);
    for (let index = 0; index < copy.length; index++) copy[index] = this.copy(items[index], depth);
    return copy;
  }

  private copyFields(fields: Record<string, unknown>, depth: number): Record<string, unknown> {
    // Spreading reads each getter once, and keeps a key named `__proto__` as data.
    const copy = { ...fields };
    for (const key in copy) {
      const field = copy[key];
      this.bytes += this.sizeOf(key) + 2;
      const fieldCopy = this.copy(field, depth);
      if (fieldCopy !== field) copy[key] = fieldCopy;
    }
    return copy;
  }

  private copyInstance(value: object, depth: number): object {
    this.holdsMutable = true;
    if (value instanceof Date) return new Date(value);
    if (value instanceof Map) return new Map(this.copyItems([...value], depth - 1) as [unknown, unknown][]);
    if (value instanceof Set) return new Set(this.copyItems([...value], depth));
    if (value instanceof URL) return new URL(value);
    if (value instanceof RegExp) return new RegExp(value);
    if (value instanceof Blob) this.weigh(value.size);
    if (!isBytes(value)) return value;
    this.weigh(value.byteLength);
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (value instanceof DataView) {
      return new DataView(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength));
    }
    // The typed-array `slice` copies; Buffer's own would share memory.
    return Uint8Array.prototype.slice.call(value);
  }
}

export const copyValue = <T>(value: T): T => new Copier(false).copy(value);
export const frozenCopy = <T>(value: T): T => new Copier(true).copy(value);

/** Copies a value, or throws `TooLargeError` as soon as it proves too large. */
export function copyWithin<T>(value: T, limits: SizeLimits): T {
  const quick = new Copier(false, limits);
  const copy = quick.copy(value);
  if (quick.bytes * MOST_PER_LEAST <= limits.maxInputBytes) return copy;
  if (quick.bytes > limits.maxInputBytes) throw TooLargeError.bytes(limits);
  const exact = new Copier(false, limits, exactSize);
  exact.copy(copy);
  if (exact.bytes > limits.maxInputBytes) throw TooLargeError.bytes(limits);
  return copy;
}
