import { MEDIA_TYPE } from "../../core/internal.js";
import type { JsonValue, ToolFile } from "./json.js";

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
