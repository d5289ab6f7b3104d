import type { Tool } from "@modelcontextprotocol/server";
import type { AgentMeta, McpAnnotations } from "../../core/index.js";
import { isRepeatable, isWrite } from "../../core/internal.js";
import type { ToolEntry } from "../tools/catalog.js";
import { outputContractOf } from "./output-schema.js";

function annotationsOf(meta: AgentMeta): McpAnnotations {
  const { sideEffect } = meta;
  return {
    readOnlyHint: !isWrite(meta),
    // What reaches another system, such as an email, cannot be taken back either.
    destructiveHint: sideEffect === "destructive" || sideEffect === "external",
    idempotentHint: isRepeatable(meta),
    openWorldHint: sideEffect === "external",
    ...meta.adapters?.mcp?.annotations,
  };
}

/** It may run any approved call, but never twice. */
const RESUME_ANNOTATIONS = { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: true };

const listed = new WeakMap<ToolEntry, Tool>();

export function toMcpTool(entry: ToolEntry): Tool {
  let tool = listed.get(entry);
  if (!tool) {
    const { name, description, input, capability } = entry;
    const annotations: McpAnnotations = capability ? annotationsOf(capability.meta) : RESUME_ANNOTATIONS;
    const inputSchema = input.schema as Tool["inputSchema"];
    const outputSchema = outputContractOf(capability)?.schema;
    tool = {
      name,
      ...(annotations.title && { title: annotations.title }),
      description,
      inputSchema,
      ...(outputSchema && { outputSchema }),
      annotations,
    };
    listed.set(entry, tool);
  }
  return tool;
}

const LIST_END = Buffer.from("}}\n");
/** The last listing that began with each tool. Most callers get the same one, and writing it is most of the work. */
const written = new WeakMap<object, { tools: readonly object[]; bytes: Buffer }>();

function bytesOf(tools: readonly object[], first: object): Buffer {
  const last = written.get(first);
  if (last?.tools.length === tools.length && last.tools.every((tool, index) => tool === tools[index]))
    return last.bytes;
  const bytes = Buffer.from(JSON.stringify(tools));
  written.set(first, { tools, bytes });
  return bytes;
}

/** A message as one line of JSON. */
export function toLine(message: object): string | Buffer<ArrayBuffer> {
  const { result } = message as { result?: { tools?: readonly object[] } };
  const first = result?.tools?.[0];
  if (!result?.tools || !first) return `${JSON.stringify(message)}\n`;
  const { result: _, ...envelope } = message as { result: unknown };
  const { tools, ...rest } = result;
  const start = JSON.stringify({ ...envelope, result: { ...rest, tools: 0 } }).slice(0, -"0}}".length);
  return Buffer.concat([Buffer.from(start), bytesOf(tools, first), LIST_END]);
}
