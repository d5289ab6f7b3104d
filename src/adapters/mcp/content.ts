import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import { detachFiles, type ToolFile } from "../tools/files.js";
import type { ToolResult } from "../tools/results.js";

/** Clients pass an image on to their model, whose provider refuses the whole request over any other kind. */
const VIEWABLE = /^image\/(png|jpeg|gif|webp)$/;

function blockOf({ name = "file", type: mimeType, base64: data }: ToolFile, index: number): ContentBlock {
  if (VIEWABLE.test(mimeType)) return { type: "image", data, mimeType };
  if (mimeType.startsWith("audio/")) return { type: "audio", data, mimeType };
  const uri = `attachment:///${index + 1}/${encodeURIComponent(name)}`;
  return { type: "resource", resource: { uri, mimeType, blob: data } };
}

export function toCallResult(result: ToolResult): CallToolResult {
  const { rest, files } = detachFiles(result);
  return {
    content: [{ type: "text", text: JSON.stringify(rest) }, ...files.map(blockOf)],
    // Codex shows its model no content block of a result that has this.
    ...(files.length === 0 && { structuredContent: rest }),
    ...(result.status === "error" && { isError: true }),
  };
}
