// An approval's input as the page draws it. JSON alone would drop or disguise a Date, a Map, bytes or `undefined`.

/** A value made ready to read. JSON's own scalars and arrays stand for themselves. */
export type Shown =
  | string
  | number
  | boolean
  | null
  | Shown[]
  | { fields: [name: string, value: Shown][] }
  | { type: string; value: Shown };

const PREVIEW_LENGTH = 120;

function bytesShown(value: ArrayBuffer | ArrayBufferView): Shown {
  const bytes = ArrayBuffer.isView(value)
    ? Buffer.from(value.buffer, value.byteOffset, value.byteLength)
    : Buffer.from(value);
  return { type: `${bytes.length} bytes, in hex`, value: bytes.length > 0 ? bytes.toString("hex") : null };
}

/** `above` holds the objects that enclose `value`. */
export function show(value: unknown, above: readonly object[] = []): Shown {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (typeof value === "number" || value === undefined) return { type: String(value), value: null };
  if (typeof value !== "object") return { type: typeof value, value: String(value) };
  if (above.includes(value)) return { type: "a reference to what encloses it", value: null };
  if (value instanceof Date) return { type: "Date", value: value.toJSON() ?? "invalid" };
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return bytesShown(value);

  const type = Object.prototype.toString.call(value).slice(8, -1);
  const inside = [...above, value];
  const showAll = (items: Iterable<unknown>) => Array.from(items, (item) => show(item, inside));
  if (Array.isArray(value)) return showAll(value);
  if (value instanceof Set) return { type, value: showAll(value) };
  if (value instanceof Map) return { type, value: showAll(Array.from(value, ([key, value]) => ({ key, value }))) };
  if (type !== "Object") return { type, value: String(value) };
  return { fields: Object.entries(value).map(([name, field]) => [name, show(field, inside)]) };
}

function* words(value: unknown, depth: number): Generator<string> {
  if (typeof value !== "object" || value === null || [Date, URL, RegExp].some((type) => value instanceof type)) {
    yield value instanceof Date ? value.toJSON() : String(value).slice(0, PREVIEW_LENGTH);
  } else if (depth > 1 || value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
    yield "…";
  } else {
    const isList = Symbol.iterator in value;
    let separator = "";
    for (const item of isList ? (value as Iterable<unknown>) : Object.entries(value)) {
      const [name, field] = isList ? [undefined, item] : (item as [string, unknown]);
      yield separator + (name === undefined ? "" : `${name.slice(0, PREVIEW_LENGTH)}: `);
      yield* words(field, depth + 1);
      separator = ", ";
    }
  }
}

/** The start of an input, to tell one request from another in a list. */
export function previewOf(input: unknown): string {
  let text = "";
  for (const word of input === undefined ? [] : words(input, 0)) {
    text += word;
    if (text.length >= PREVIEW_LENGTH) break;
  }
  const line = text.length >= PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH).toWellFormed()}…` : text;
  return line.replace(/\r?\n/g, " ↵ ");
}

/** Every name and scalar in a value, for a search. */
export function* textsIn(value: Shown): Generator<string> {
  if (typeof value !== "object" || value === null) yield String(value);
  else if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else yield* textsIn("fields" in value ? value.fields : value.value);
}
