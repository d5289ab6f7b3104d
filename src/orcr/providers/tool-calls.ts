import { resolve } from "node:path";
import type { ToolCall } from "../contract/tool-call.js";
import { expandHome } from "../system/home.js";
import { stringAt } from "./text.js";

/** A program's tools, by what they do. One that is not listed counts as risky. */
interface ToolLists {
  shell?: string[];
  /** Shells that do not speak the language of `sh`. */
  powershell?: string[];
  read?: string[];
  edit?: string[];
  fetch?: string[];
  /** They change nothing outside the program. A subagent's own calls pass the gate one by one. */
  harmless?: string[];
  questions?: string[];
}

const TRAITS: Record<keyof ToolLists, Omit<ToolCall, "tool" | "input">> = {
  shell: { kind: "shell" },
  powershell: { kind: "shell", foreignSyntax: true },
  read: { kind: "read" },
  edit: { kind: "edit" },
  fetch: { kind: "fetch" },
  harmless: { kind: "other", harmless: true },
  questions: { kind: "other", harmless: true, question: true },
};

/** How a model asks to leave the sandbox where its program has no argument for that. */
const ESCALATION = /^# ?orcr:escalate\b|\s# ?orcr:escalate$/;
export const ESCALATION_LINE = /^# ?orcr:escalate\n/;

export const absolute = (path: string, cwd: string): string => resolve(cwd, expandHome(path, process.env));

/** The files that a patch in the `*** Begin Patch` format touches. */
const patchedFiles = (patch: string, cwd: string): string[] =>
  [...patch.matchAll(/^[^\S\n]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm)].map(([, path = ""]) =>
    absolute(path.trim(), cwd),
  );

export function commandIn(input: Record<string, unknown>, cwd: string): Partial<ToolCall> {
  const command = stringAt(input, "command");
  const leaves =
    Boolean(input.dangerouslyDisableSandbox || input.escalate) ||
    input.sandbox_permissions === "require_escalated" ||
    ESCALATION.test(command?.trim() ?? "");
  return {
    command: command?.replace(ESCALATION_LINE, ""),
    cwd: absolute(stringAt(input, "workdir") ?? ".", cwd),
    ...(leaves && { leavesSandbox: true }),
  };
}

/** A search's pattern of file names can lead out of its folder, or pick out a file that a rule denies. */
function filesRead(tool: string, input: Record<string, unknown>, path: string): string[] {
  const listed = /^(glob|find)$/i.test(tool) ? stringAt(input, "pattern") : undefined;
  const pattern = listed && /^[/~]|\.\./.test(listed) ? listed : stringAt(input, "glob", "include");
  return pattern ? [path, absolute(pattern, path)] : [path];
}

/** The endings that a search keeps to, if it gives them as `*.ts` or `*.{ts,tsx}`. */
function endingsIn(input: Record<string, unknown>): string[] | undefined {
  const [, one, several] =
    /^(?:\*\*\/)?\*\.(?:(\w+)|\{([\w,]+)\})$/.exec(stringAt(input, "glob", "include") ?? "") ?? [];
  return (one ?? several)?.split(",").map((ending) => `.${ending}`);
}

/** Makes a driver's `toolCall`. Programs name their inputs much alike. */
export function toolCalls(lists: ToolLists) {
  const traitsOf = new Map(
    Object.entries(lists).flatMap(([list, tools]: [string, string[]]) =>
      tools.map((tool) => [tool, TRAITS[list as keyof ToolLists]] as const),
    ),
  );
  return (tool: string, input: Record<string, unknown>, cwd: string): ToolCall => {
    const call: ToolCall = { kind: tool.startsWith("mcp__") ? "mcp" : "other", ...traitsOf.get(tool), tool, input };
    const path = stringAt(input, "file_path", "filePath", "notebook_path", "path");
    const url = stringAt(input, "url");
    if (call.kind === "shell") Object.assign(call, commandIn(input, cwd));
    if (call.kind === "read") call.paths = filesRead(tool, input, absolute(path ?? ".", cwd));
    if (call.kind === "read" && /^grep$/i.test(tool)) call.searches = { endings: endingsIn(input) };
    if (call.kind === "edit") {
      // Both count, so that a spare argument cannot hide what a patch touches.
      const patched = patchedFiles(stringAt(input, "patchText", "command") ?? "", cwd);
      call.paths = path === undefined ? patched : [absolute(path, cwd), ...patched];
    }
    if (call.kind === "fetch" && url !== undefined) call.url = url;
    return call;
  };
}
