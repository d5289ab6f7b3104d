export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };

const PAIR_LISTS = new Set(["[object Headers]", "[object FormData]"]);

class JsonWriter {
  /** Blobs, whose bytes are still being read. */
  readonly reading: Promise<void>[] = [];
  private readonly above = new Set<object>();

  write(value: unknown): JsonValue {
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
        return value.toString();
      case "undefined":
      case "function":
        return null;
      case "object": {
        if (value === null) return null;
        if (this.above.has(value)) return "[Circular]";
        this.above.add(value);
        const written = this.writeObject(value);
        this.above.delete(value);
        return written;
      }
    }
  }

  private writeObject(value: object): JsonValue {
    if (value.constructor === Object && !("toJSON" in value)) return this.writeFields(value as Record<string, unknown>);
    if (Array.isArray(value) || value instanceof Set || value instanceof Map)
      return Array.from(value, (item) => this.write(item));
    if (value instanceof ArrayBuffer) return Buffer.from(value).toString("base64");
    if (value instanceof Uint8Array || value instanceof DataView) {
      return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64");
    }
    if (ArrayBuffer.isView(value)) return this.write(Array.from(value as Float64Array));
    if (value instanceof Blob) return this.writeBlob(value);
    // By name, since to mention these classes would load all of Node's fetch.
    if (PAIR_LISTS.has(Object.prototype.toString.call(value))) return this.write([...(value as Iterable<unknown>)]);
    if (value instanceof Promise || Symbol.asyncIterator in value) {
      throw new TypeError("The output holds a promise or a stream, which JSON would show as empty.");
    }
    if (value instanceof RegExp || value instanceof URLSearchParams) return String(value);
    if (value instanceof Error) return this.write({ name: value.name, message: value.message });
    if ("toJSON" in value && typeof value.toJSON === "function") return this.write(value.toJSON());
    return this.writeFields(value as Record<string, unknown>);
  }

  private writeFields(fields: Record<string, unknown>): JsonValue {
    let written: Record<string, JsonValue> = {};
    for (const key of Object.keys(fields)) {
      const field = fields[key];
      if (field === undefined || typeof field === "function") continue;
      // Assigning to `__proto__` would set the prototype.
      if (key === "__proto__") written = { ...written, [key]: this.write(field) };
      else written[key.toWellFormed()] = this.write(field);
    }
    return written;
  }

  private writeBlob(blob: Blob): JsonValue {
    const written = { ...(blob instanceof File && { name: blob.name }), type: blob.type, base64: "" };
    const read = blob.arrayBuffer().then((bytes) => {
      written.base64 = Buffer.from(bytes).toString("base64");
    });
    // If writing fails first, nobody waits for this.
    read.catch(() => {});
    this.reading.push(read);
    return written;
  }
}

/** A copy that `JSON.stringify` keeps whole: dates as ISO strings, BigInts as digits, sets and maps as arrays. */
export function toJson(value: unknown): JsonValue | Promise<JsonValue> {
  const writer = new JsonWriter();
  const written = writer.write(value);
  return writer.reading.length === 0 ? written : Promise.all(writer.reading).then(() => written);
}
