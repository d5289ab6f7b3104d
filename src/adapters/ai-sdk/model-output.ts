import * as ai from "ai";
import { detachFiles } from "../tools/files.js";
import type { JsonValue, ToolFile } from "../tools/json.js";

/** Version 7 has a new part for files, and warns of the older ones. It also brought this export. */
const hasFileParts = "isStepCount" in ai;

const partOf = ({ name, type: mediaType, base64: data }: ToolFile) =>
  hasFileParts
    ? { type: "file", data: { type: "data", data }, mediaType, ...(name && { filename: name }) }
    : { type: "media", data, mediaType };

/** What the model gets of a result: the same JSON, with its files as parts of their own. */
export function toModelOutput(given: JsonValue) {
  // Version 5 passes the result itself, and later ones `{ toolCallId, input, output }`.
  const { toolCallId, output } = Object(given);
  const { rest, files } = detachFiles(toolCallId === undefined ? given : (output as JsonValue));
  if (files.length === 0) return { type: "json", value: rest };
  return { type: "content", value: [{ type: "text", text: JSON.stringify(rest) }, ...files.map(partOf)] };
}
