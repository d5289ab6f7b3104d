import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import type { ToolEntry } from "../tools/catalog.js";
import { detachFiles } from "../tools/files.js";
import type { ToolFile } from "../tools/json.js";
import type { ToolResult } from "../tools/results.js";
import { type OutputContract, outputContractOf } from "./output-schema.js";

/** Clients pass an image on to their model, whose provider refuses the whole request over any other kind. */
const VIEWABLE = /^image\/(png|jpeg|gif|webp)$/;

function blockOf({ name = "file", type: mimeType, base64: data }: ToolFile, index: number): ContentBlock {
  if (VIEWABLE.test(mimeType)) return { type: "image", data, mimeType };
  if (mimeType.startsWith("audio/")) return { type: "audio", data, mimeType };
  const uri = `attachment:///${index + 1}/${encodeURIComponent(name)}`;
  return { type: "resource", resource: { uri, mimeType, blob: data } };
}

/**
 * Middleware can change an output after it is validated, and so does taking out its files. A client would throw that
 * away, though the call ran.
 */
function keepingTo(contract: OutputContract | undefined, result: ToolResult) {
  if (result.status !== "ok" || !contract || contract.holdsFor(result)) return result;
  return { status: result.status, otherData: result.data };
}

export function toCallResult(entry: ToolEntry, result: ToolResult): CallToolResult {
  const contract = outputContractOf(entry.capability);
  const { rest: detached, files } = detachFiles(result);
  const rest = keepingTo(contract, detached);
  return {
    content: [{ type: "text", text: JSON.stringify(rest) }, ...files.map(blockOf)],
    // Codex shows its model no content block of a result that has this.
    ...((files.length === 0 || contract) && { structuredContent: rest }),
    ...(result.status === "error" && { isError: true }),
  };
}
