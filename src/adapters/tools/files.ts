import type { JsonValue } from "./json.js";

/** A file, as it stands in a result's `data`. */
export type ToolFile = { name?: string; type: string; base64: string };

const UNKNOWN_TYPE = "application/octet-stream";
const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+/;

/** The files that models can read, by their first bytes as Latin-1. */
const SIGNATURES = Object.entries({
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff.{3}(?:JFIF|Exif)|^\xff\xd8\xff\xdb\0/s,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /^%PDF-/,
});

/** The media type of bytes that came with none. */
export function typeOfBytes(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

export const typeOfFile = (stated: string, bytes: Buffer): string =>
  MEDIA_TYPE.test(stated) && stated !== UNKNOWN_TYPE ? stated : (typeOfBytes(bytes) ?? UNKNOWN_TYPE);

const isFile = (value: object): value is ToolFile => {
  const { name = "", type, base64, ...rest } = value as Record<string, unknown>;
  return (
    typeof name === "string" &&
    typeof type === "string" &&
    typeof base64 === "string" &&
    Object.keys(rest).length === 0 &&
    MEDIA_TYPE.test(type) &&
    Buffer.from(base64, "base64").toString("base64") === base64
  );
};

/**
 * Takes the files out of a result, and leaves `{ name, type, attachment }` for each, counting from 1. They are told
 * by their shape, since a result that comes back in a chat's history is plain JSON.
 */
export function detachFiles<T extends JsonValue>(result: T): { rest: T; files: ToolFile[] } {
  const files: ToolFile[] = [];
  function detach(value: JsonValue): JsonValue {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map(detach);
    if (!("base64" in value && isFile(value)))
      return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, detach(field)]));
    const { base64: _, ...label } = value;
    return { ...label, attachment: files.push(value) };
  }
  return { rest: holdsBase64(result) ? (detach(result) as T) : result, files };
}

const holdsBase64 = (value: JsonValue): boolean =>
  typeof value === "object" && value !== null && ("base64" in value || Object.values(value).some(holdsBase64));
