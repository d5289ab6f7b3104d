import type { Tool } from "@modelcontextprotocol/server";
import { type AgentMeta, isRepeatable, type McpAnnotations } from "../../core/index.js";
import type { ToolEntry } from "../tools/catalog.js";

function annotationsOf(meta: AgentMeta): McpAnnotations {
  const { sideEffect } = meta;
  return {
    readOnlyHint: sideEffect === "none" || sideEffect === "read",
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
    tool = { name, ...(annotations.title && { title: annotations.title }), description, inputSchema, annotations };
    listed.set(entry, tool);
  }
  return tool;
}

const texts = new WeakMap<object, string>();

function textOf(tool: object): string {
  let text = texts.get(tool);
  if (text === undefined) {
    text = JSON.stringify(tool);
    texts.set(tool, text);
  }
  return text;
}

/** `JSON.stringify`, except that each listed tool is written only once: that is most of the work of a listing. */
export function serialize(message: object): string {
  const { result, ...envelope } = message as { result?: { tools?: unknown } };
  if (!Array.isArray(result?.tools)) return JSON.stringify(message);
  const { tools, ...rest } = result;
  const withoutTools = JSON.stringify({ ...envelope, result: { ...rest, tools: [] } });
  return `${withoutTools.slice(0, -"]}}".length)}${tools.map(textOf).join()}]}}`;
}
