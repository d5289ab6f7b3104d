import { isBytes, isPlainObject, isSubclassed } from "./kinds.js";

/** One deep copy. Instances of classes that it does not know cannot be copied faithfully, so they are shared. */
export class Copier {
  /** Whether the copy holds something that freezing does not protect, such as a Date. */
  holdsMutable = false;
  /** How many objects and items of lists it has copied. */
  parts = 0;

  /** With `sharesSubclasses` off, a subclass of Date, Array or the like is copied as the built-in type. */
  constructor(private readonly how: { freezes: boolean; sharesSubclasses: boolean }) {}

  copy<T>(value: T): T {
    return typeof value === "object" && value !== null ? (this.copyObject(value) as T) : value;
  }

  private copyObject(value: object): object {
    let copy: object;
    if (Array.isArray(value) && !this.shares(value)) copy = this.copyItems(value);
    else if (isPlainObject(value)) copy = this.copyFields(value);
    else return this.copyInstance(value);
    return this.how.freezes ? Object.freeze(copy) : copy;
  }

  private shares(value: object): boolean {
    return this.how.sharesSubclasses && isSubclassed(value);
  }

  private copyItems(items: readonly unknown[]): unknown[] {
    const copy = [...items];
    this.parts += copy.length;
    for (let index = 0; index < copy.length; index++) {
      const item = copy[index];
      if (typeof item === "object" && item !== null) copy[index] = this.copyObject(item);
    }
    return copy;
  }

  private copyFields(fields: Record<string, unknown>): Record<string, unknown> {
    // Spreading reads each getter once, and keeps a key named `__proto__` as data.
    const copy = { ...fields };
    this.parts++;
    for (const key in copy) {
      const field = copy[key];
      if (typeof field === "object" && field !== null) copy[key] = this.copyObject(field);
    }
    return copy;
  }

  private copyInstance(value: object): object {
    this.holdsMutable = true;
    if (this.shares(value)) return value;
    if (value instanceof Date) return new Date(value);
    if (value instanceof Map) return new Map(this.copyItems([...value]) as [unknown, unknown][]);
    if (value instanceof Set) return new Set(this.copyItems([...value]));
    if (value instanceof URL) return new URL(value);
    if (value instanceof RegExp) return new RegExp(value);
    if (!isBytes(value)) return value;
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (value instanceof DataView) {
      return new DataView(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength));
    }
    // The typed-array `slice` copies; Buffer's own would share memory.
    return Uint8Array.prototype.slice.call(value);
  }
}

/** For what a caller gave, which must be out of its reach. */
export const FROZEN_DATA = { freezes: true, sharesSubclasses: false };
/** For what a schema made, which the handler must get as it was made. */
export const FROZEN_PARSED = { freezes: true, sharesSubclasses: true };

const writable = new Copier({ freezes: false, sharesSubclasses: true });
const frozen = new Copier(FROZEN_DATA);

export const copyValue = <T>(value: T): T => writable.copy(value);
export const frozenCopy = <T>(value: T): T => frozen.copy(value);
