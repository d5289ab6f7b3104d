import { isBytes, isPlainObject } from "./kinds.js";

export interface SizeLimits {
  maxInputBytes: number;
  maxInputValues: number;
  maxInputDepth: number;
}

export class InputTooLargeError extends Error {}

/** The most that one character or one number can weigh. */
const MAX_CHARACTER_BYTES = 3;
const MAX_NUMBER_BYTES = 24;
/** A schema builds an issue for each wrong value, and for each field that an object lacks, so `{}` is not cheap. */
const MIN_OBJECT_VALUES = 10;

/** Weighs a value as JSON without its escapes, and stops once it is over the limit. Unless exact, it guesses high. */
class Scale {
  private bytes = 0;
  private values = 0;

  constructor(
    private readonly limits: SizeLimits,
    private readonly exact: boolean,
  ) {}

  fits(value: unknown, depth: number): boolean {
    this.values++;
    if (typeof value === "object" && value !== null) return this.objectFits(value, depth + 1);
    return this.add(this.sizeOf(value));
  }

  private add(bytes: number): boolean {
    const { maxInputValues } = this.limits;
    if (this.values > maxInputValues) {
      throw new InputTooLargeError(
        `The input holds more than ${maxInputValues} values, counting each object as at least ${MIN_OBJECT_VALUES}.`,
      );
    }
    this.bytes += bytes;
    return this.bytes <= this.limits.maxInputBytes;
  }

  private sizeOf(value: unknown): number {
    if (typeof value !== "string")
      return this.exact || typeof value === "bigint" ? String(value).length : MAX_NUMBER_BYTES;
    return 2 + (this.exact ? Buffer.byteLength(value) : value.length * MAX_CHARACTER_BYTES);
  }

  private objectFits(value: object, depth: number): boolean {
    const { maxInputDepth } = this.limits;
    if (Array.isArray(value) || isPlainObject(value) || value instanceof Map || value instanceof Set) {
      if (depth <= maxInputDepth) return this.contentsFit(value, depth);
      throw new InputTooLargeError(`The input is nested more than ${maxInputDepth} levels deep, or contains itself.`);
    }
    return this.add(isBytes(value) ? value.byteLength : value instanceof Blob ? value.size : MAX_NUMBER_BYTES);
  }

  private contentsFit(value: object, depth: number): boolean {
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) if (!this.fits(value[index], depth)) return false;
      return this.add(1 + Math.max(1, value.length));
    }
    if (value instanceof Set) return this.contentsFit([...value], depth);
    if (value instanceof Map) return this.contentsFit([...value].flat(), depth);
    const fields = value as Record<string, unknown>;
    let own = 1;
    for (const key in fields) {
      own++;
      this.bytes += this.sizeOf(key) + 2;
      if (!this.fits(fields[key], depth)) return false;
    }
    this.values += Math.max(0, MIN_OBJECT_VALUES - own);
    return this.add(1);
  }
}

export function assertWithinLimits(value: unknown, limits: SizeLimits): void {
  if (new Scale(limits, false).fits(value, 0) || new Scale(limits, true).fits(value, 0)) return;
  throw new InputTooLargeError(`The input is larger than ${limits.maxInputBytes} bytes.`);
}
