import { resolve } from "node:path";
import type { ToolCall } from "../../contract/tool-call.js";
import { expandHome } from "../../system/home.js";
import { stringAt } from "../text.js";

export const absolute = (path: string, cwd: string): string => resolve(cwd, expandHome(path, process.env));

/** The files that a patch in the `*** Begin Patch` format touches. */
const patchedFiles = (patch: string, cwd: string): string[] =>
  [...patch.matchAll(/^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm)].map(([, path = ""]) =>
    absolute(path.trim(), cwd),
  );

/** Makes a driver's `toolCall` from the kinds of its tools. Programs name their inputs much alike. */
export function toolCalls(kinds: Partial<Record<ToolCall["kind"], string[]>>) {
  const kindOf = new Map(
    Object.entries(kinds).flatMap(([kind, tools]) => tools.map((tool) => [tool, kind as ToolCall["kind"]] as const)),
  );
  return (tool: string, input: Record<string, unknown>, cwd: string): ToolCall => {
    const call: ToolCall = { kind: kindOf.get(tool) ?? (tool.startsWith("mcp__") ? "mcp" : "other"), tool, input };
    const path = stringAt(input, "file_path", "filePath", "notebook_path", "path");
    const patch = stringAt(input, "patchText", "command");
    const url = stringAt(input, "url");
    if (call.kind === "shell") call.command = stringAt(input, "command") ?? "";
    if (call.kind === "read") call.paths = [absolute(path ?? ".", cwd)];
    if (call.kind === "edit") call.paths = path === undefined ? patchedFiles(patch ?? "", cwd) : [absolute(path, cwd)];
    if (call.kind === "fetch" && url !== undefined) call.url = url;
    return call;
  };
}
