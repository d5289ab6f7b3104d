import { resolve } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { ToolCall } from "../../../contract/tool-call.js";
import { shellWord } from "../../../system/executable.js";
import { stringAt } from "../../text.js";
import { commandIn } from "../../tool-calls.js";
import type { HostPlan } from "../plan.js";

const KINDS: Record<string, ToolCall["kind"]> = {
  ...{ execute: "shell", read: "read", search: "read", fetch: "fetch" },
  ...{ edit: "edit", delete: "edit", move: "edit" },
};
const PATH_KEYS = ["path", "file_path", "filePath", "filepath", "fileName"];

const geminiMcp = z.object({
  "gemini-cli": z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});

/** A call as the program has described it so far. `names` are all that it has been called. */
export type DescribedCall = ToolCallUpdate & { names: string[] };

const isEmpty = (input: unknown) => typeof input === "object" && input !== null && Object.keys(input).length === 0;

/** An update gives only what has changed. A request may call `other` what was announced as something known. */
export function merged(known: DescribedCall | undefined, update: ToolCallUpdate): DescribedCall {
  const given = Object.entries(update).filter(
    ([key, value]) =>
      value != null &&
      !(key === "kind" && value === "other") &&
      !(key === "rawInput" && known?.rawInput && isEmpty(value)),
  );
  const names = [update.name, stringAt(update._meta ?? {}, "toolName"), known ? undefined : update.title];
  return {
    ...known,
    ...Object.fromEntries(given),
    toolCallId: update.toolCallId,
    names: [...new Set([...(known?.names ?? []), ...names.filter((name) => typeof name === "string")])],
  };
}

/** OpenCode may ask about a call a moment before it gives the call's input. */
export function asksEarly(asked: ToolCallUpdate, known: DescribedCall): boolean {
  const input = known.rawInput;
  const lacksInput = isEmpty(input) || (known.kind === "execute" && Object.keys(input ?? {}).join() === "cwd");
  return known.status === "pending" && lacksInput && (asked.kind === "other" || isEmpty(asked.rawInput));
}

/** Copilot CLI and OpenCode ask about a path outside their folders before they ask about the call that names it. */
export function understates({ kind }: ToolCallUpdate, known: DescribedCall, plan: HostPlan): boolean {
  const { command, paths } = toolCallOf(known, plan);
  return (kind === "read" || kind === "other") && kind !== known.kind && Boolean(command || paths?.length);
}

export const diffsOf = ({ content }: ToolCallUpdate) => content?.filter((part) => part.type === "diff") ?? [];

/** The protocol does not mark a call as an MCP tool's. Programs put the server's name in the tool's. */
function mcpToolOf({ names, _meta }: DescribedCall, servers: string[]): string | undefined {
  const told = geminiMcp.safeParse(_meta).data?.["gemini-cli"].mcp;
  if (told) return `mcp__${told.server_name}__${told.tool_name}`;
  for (const name of names) {
    if (/^mcp__\S+__\S+$/.test(name)) return name;
    const server = servers.find((added) => name.startsWith(added) && /^[-_/]\w+$/.test(name.slice(added.length)));
    if (server) return `mcp__${server}__${name.slice(server.length + 1)}`;
  }
  return undefined;
}

function commandOf({ title, content }: DescribedCall, input: Record<string, unknown>, { quirks }: HostPlan) {
  if (quirks.commandInTitle) {
    const [note] = content ?? [];
    const words = note?.type === "content" && note.content.type === "text" ? note.content.text : "";
    return { command: title ?? undefined, folder: /^\[in (.*?)\]( |$)/s.exec(words)?.[1] };
  }
  const words = z.array(z.string()).safeParse(input.command).data;
  return {
    command: words?.map(shellWord).join(" ") ?? stringAt(input, "command", "cmd"),
    folder: stringAt(input, "workdir", "directory", "cwd"),
  };
}

/** The call in the words that the gate knows. */
export function toolCallOf(described: DescribedCall, plan: HostPlan): ToolCall {
  const { rawInput, title, locations, names } = described;
  const input = z.record(z.string(), z.unknown()).catch({}).parse(rawInput);
  const diffs = diffsOf(described).map(({ path, oldText, newText }) => ({ path, oldText, newText }));
  const kind = KINDS[described.kind ?? ""] ?? "other";
  const tool = names.find((name) => /^[\w.-]{1,64}$/.test(name) && (kind === "other" || name !== title));
  const call: ToolCall = {
    kind,
    tool: tool ?? described.kind ?? "other",
    // Whoever decides must see all that is known, and some programs give no input.
    input: Object.keys(input).length > 0 ? input : { title, ...(diffs.length > 0 && { diffs }) },
  };
  if (kind === "shell") {
    const { command, folder } = commandOf(described, input, plan);
    // A sandbox that was switched on after the launch does not hold this program.
    return {
      ...call,
      ...commandIn({ command, workdir: folder }, plan.cwd),
      ...(plan.sandbox ? { confined: true } : { leavesSandbox: true }),
    };
  }
  if (kind === "fetch") return { ...call, url: stringAt(input, "url") };
  if (kind === "other") {
    const mcp = mcpToolOf(described, plan.mcpNames);
    return mcp
      ? { ...call, kind: "mcp", tool: mcp }
      : { ...call, ...(described.kind === "think" && { harmless: true }) };
  }
  const named = [...(locations ?? []), ...diffs].map(({ path }) => path);
  const paths = [...named, ...PATH_KEYS.flatMap((key) => stringAt(input, key) ?? [])];
  if (paths.length === 0 && described.kind === "search") paths.push(".");
  return { ...call, paths: [...new Set(paths.map((path) => resolve(plan.cwd, path)))] };
}

/** Some programs announce a call before the model has finished writing its input. */
export function isSpeltOut(described: DescribedCall, plan: HostPlan): boolean {
  const { command, paths, url } = toolCallOf(described, plan);
  return described.status === "in_progress" || Boolean(command || paths?.length || url);
}

/** The call in a few words, for a person or the model. */
export const subjectOf = ({ command, paths, url, host, tool, input }: ToolCall): string =>
  command ?? (paths?.join(", ") || url) ?? host ?? `${tool} ${JSON.stringify(input)}`;
