// Libraries name the nearest of JSON Schema's formats, which often takes less than their own check does.
import { NATIVE_KEYWORD } from "./natives.js";
import { addNote, type EditableSchema } from "./walk.js";

/** `beyond` is text that the format refuses. Where there is none, every library's check takes more than the format. */
const FORMATS = new Map<unknown, { words: string; beyond?: string[] }>([
  ["uri", { words: "A URL." }],
  ["ipv6", { words: "An IPv6 address." }],
  ["duration", { words: "An ISO 8601 duration." }],
  ["email", { words: "An email address.", beyond: ["root@localhost", "é@example.com", "a..b@example.com"] }],
  ["date-time", { words: "An ISO 8601 date and time.", beyond: ["2000-01-01T00:00", "2000-01-01T00:00:00"] }],
  ["time", { words: "A time of day.", beyond: ["00:00", "00:00:00"] }],
]);

/** Moves a format to the description, if the library's own check `takes` text that the format refuses. */
export function describeStricterFormat(schema: EditableSchema, takes: (text: string) => boolean): void {
  const format = FORMATS.get(schema.format);
  if (!format || schema[NATIVE_KEYWORD] === "date" || (format.beyond && !format.beyond.some(takes))) return;
  delete schema.format;
  addNote(schema, format.words);
}
