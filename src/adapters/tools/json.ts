import { bytesOf, hasOwnJson, typeOfBytes, typeOfFile } from "../../core/internal.js";

export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };

/** A file, as it stands in a result's `data`. */
export type ToolFile = { name?: string; type: string; base64: string };

/** What one result may cost. Files are counted apart from the rest. */
export interface ResultBudget {
  bytes: number;
  fileBytes: number;
}

export class TooLargeError extends Error {}

/** Libraries further on read a result by recursion. */
const MAX_DEPTH = 500;
/** The most bytes of JSON for each one counted: a number counts as one. */
const MAX_UNDERCOUNT = 25;

/** Whether an object with no fields keeps its data elsewhere: behind getters, in private fields or in the engine. */
function hidesData(value: object): boolean {
  const members: PropertyDescriptor[] = [];
  // Up to, but not including, `Object.prototype`.
  for (let at = value; at === value || (at && Object.getPrototypeOf(at)); at = Object.getPrototypeOf(at)) {
    const { constructor: _, ...own } = Object.getOwnPropertyDescriptors(at);
    members.push(...Object.values<PropertyDescriptor>(own));
  }
  const hasUnsetFields = members.some((member) => "value" in member && member.value === undefined);
  return members.some((member) => member.get !== undefined || !hasUnsetFields);
}

/** Writes one value, and stops as soon as it is sure to be over the budget. */
class JsonWriter {
  /** Fill in the files, once the rest is known to fit. */
  readonly readers: (() => Promise<void>)[] = [];
  /** No more than the bytes of JSON so far. */
  counted = 0;
  private readonly above = new Set<object>();

  constructor(private readonly budget: ResultBudget) {}

  write(value: unknown): JsonValue {
    this.count(typeof value === "string" ? value.length + 2 : 1);
    switch (typeof value) {
      case "string":
        // Providers refuse a whole request that holds half a surrogate pair.
        return value.toWellFormed();
      case "number":
        return Number.isFinite(value) ? value : String(value);
      case "boolean":
        return value;
      case "bigint":
      case "symbol":
        return this.write(value.toString());
      case "undefined":
      case "function":
        return null;
      case "object": {
        if (value === null) return null;
        if (this.above.has(value)) return this.write("[Circular]");
        if (this.above.add(value).size > MAX_DEPTH) throw new TooLargeError(`It is over ${MAX_DEPTH} levels deep.`);
        const written = this.writeObject(value);
        this.above.delete(value);
        return written;
      }
    }
  }

  private count(bytes: number): void {
    this.counted += bytes;
    if (this.counted > this.budget.bytes) throw new TooLargeError("It is over maxResultBytes.");
  }

  private writeObject(value: object): JsonValue {
    // An HTTP client's error has a `toJSON` that holds the request's credentials.
    if (value instanceof Error) return this.write({ name: value.name, message: value.message });
    const shown = hasOwnJson(value) ? value.toJSON() : value;
    if (shown !== value) return this.write(shown);
    if (Array.isArray(value) || value instanceof Set || value instanceof Map) return this.writeItems(value);
    if (value.constructor !== Object) {
      if (value instanceof ArrayBuffer || value instanceof Uint8Array || value instanceof DataView)
        return this.writeBytes(bytesOf(value));
      if (ArrayBuffer.isView(value)) return this.writeItems(value as Float64Array);
      if (value instanceof Blob) return this.writeFile(value);
      if (value instanceof RegExp || value instanceof URLSearchParams) return this.write(String(value));
      if (value instanceof Date || value instanceof URL) return this.write(value.toJSON());
      if (value instanceof String || value instanceof Number || value instanceof Boolean)
        return this.write(value.valueOf());
    }
    if (Symbol.asyncIterator in value) throw new TypeError("The output holds a stream, which JSON cannot show.");
    const fields = this.writeFields(value as Record<string, unknown>);
    if (fields) return fields;
    if (Symbol.iterator in value) return this.writeItems(value as Iterable<unknown>);
    // Its getters are not read: a class may keep a secret behind one, trusting that JSON leaves it out.
    if (!hidesData(value)) return {};
    const kind = value.constructor?.name || "object";
    throw new TypeError(`The output holds a ${kind} that JSON would show as empty. Return its data, or add toJSON.`);
  }

  private writeItems(items: Iterable<unknown>): JsonValue {
    return Array.from(items, (item) => this.write(item));
  }

  /** `undefined` if there are none to write. */
  private writeFields(fields: Record<string, unknown>): JsonValue | undefined {
    let written: Record<string, JsonValue> | undefined;
    for (const key of Object.keys(fields)) {
      const field = fields[key];
      if (field === undefined || typeof field === "function") continue;
      this.count(key.length + 3);
      written ??= {};
      // Assigning to `__proto__` would set the prototype.
      if (key === "__proto__") written = { ...written, [key]: this.write(field) };
      else written[key.toWellFormed()] = this.write(field);
    }
    return written;
  }

  private writeBytes(bytes: Buffer<ArrayBufferLike>): JsonValue {
    const type = typeOfBytes(bytes);
    if (type) return this.writeFile(new Blob([bytes as Buffer<ArrayBuffer>], { type }));
    this.count(Math.ceil(bytes.length / 3) * 4);
    return bytes.toString("base64");
  }

  private writeFile(blob: Blob): JsonValue {
    this.budget.fileBytes -= blob.size;
    if (this.budget.fileBytes < 0) throw new TooLargeError("Its files are too large.");
    const label = { name: blob instanceof File ? blob.name : undefined, type: blob.type, base64: "" };
    const file = this.writeFields(label) as ToolFile;
    this.readers.push(async () => {
      const bytes = Buffer.from(await blob.arrayBuffer());
      file.type = typeOfFile(blob.type, bytes);
      file.base64 = bytes.toString("base64");
    });
    return file;
  }
}

/**
 * A copy that `JSON.stringify` keeps whole: dates as ISO strings, BigInts as digits, sets and maps as arrays. Its
 * size is taken from the budget. With `isLast`, nothing else will be, so one that surely fits is not measured.
 */
export function toJson(value: unknown, budget: ResultBudget, isLast = true): JsonValue | Promise<JsonValue> {
  const writer = new JsonWriter(budget);
  const written = writer.write(value);
  if (!isLast || writer.counted * MAX_UNDERCOUNT > budget.bytes) {
    budget.bytes -= Buffer.byteLength(JSON.stringify(written));
    if (budget.bytes < 0) throw new TooLargeError("It is over maxResultBytes.");
  }
  return writer.readers.length === 0 ? written : Promise.all(writer.readers.map((read) => read())).then(() => written);
}
