// What Claude Code's tools do, and the settings that close its ways round the gate.

import { dirname, relative } from "node:path";
import type { ToolCall } from "../../contract/tool-call.js";
import { realPath } from "../../system/files.js";
import type { LaunchSpec } from "../provider.js";
import { stringAt } from "../text.js";
import { toolCalls } from "../tool-calls.js";
import { withPlan } from "./answers.js";

const classify = toolCalls({
  shell: ["Bash", "Monitor"],
  powershell: ["PowerShell"],
  read: ["Read", "Glob", "Grep", "LSP"],
  edit: ["Edit", "Write", "NotebookEdit"],
  fetch: ["WebFetch", "WebSearch"],
  harmless: [
    ...["Agent", "Workflow", "SendMessage", "ListAgents", "Skill", "ToolSearch", "EnterPlanMode", "ReportFindings"],
    ...["TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "McpTaskCheck"],
    ...["CronList", "StructuredOutput"],
  ],
  questions: ["AskUserQuestion", "ExitPlanMode"],
});

/** Any other address may be that of an unrelated session, which has permissions of its own. */
const OWN_SUBAGENT = /^a[0-9a-f]{16}$/;

/** The uses of a harmless tool that reach beyond the program. */
function reachesOut(tool: string, input: Record<string, unknown>): boolean {
  if (tool === "Agent") return Boolean(input.isolation);
  if (tool === "Workflow") return /\bisolation\b/.test(stringAt(input, "script") ?? "");
  return tool === "SendMessage" && !OWN_SUBAGENT.test(stringAt(input, "to") ?? "");
}

// These are relative to the program's own folder, such as `~/.claude`.
const PLAN = /^plans\/[^/]+\.md$/;
const MEMORY = /^(projects\/[^/]+\/memory|agent-memory)\//;
const OWN_READING = /^(plans|skills|plugins|projects\/[^/]+\/(memory|[^/]+\/tool-results))(\/|$)/;
/** It keeps the output of background commands here. */
const OWN_TEMPORARY = /\/claude-\d+\//;
const NO_MEMORY = "Memory is off for this agent, since later agents would obey it. Put what matters in your answer.";

/** A harmless call is left to the program, which lets only its own files through unasked. */
export function claudeToolCall(tool: string, input: Record<string, unknown>, cwd: string, transcript = ""): ToolCall {
  const call = withPlan(classify(tool, input, cwd));
  if (reachesOut(tool, input)) return { ...call, harmless: false };
  // Monitor can watch an address in place of a command.
  if (tool === "Monitor" && call.command === undefined) return { kind: "other", tool, input };
  const [path, ...more] = call.paths ?? [];
  if (!path || more.length > 0 || !transcript) return call;
  const target = realPath(path);
  const own = relative(realPath(dirname(dirname(dirname(transcript)))), target);
  if (call.kind === "edit" && MEMORY.test(own)) return { ...call, forbidden: NO_MEMORY };
  const isOwn = call.kind === "edit" ? PLAN.test(own) : OWN_READING.test(own) || OWN_TEMPORARY.test(target);
  return isOwn ? { ...call, harmless: true } : call;
}

export const gateSettings = ({ permissions }: LaunchSpec) => ({
  // A skill's inline commands pass no hook. The model is shown that they did not run, and can run them itself.
  disableSkillShellExecution: true,
  ...(permissions !== "bypass" && { autoMemoryEnabled: false }),
});

/** A subagent's definition or a workflow can ask for a worktree where no tool call shows it. */
export const gateHooks = ({ permissions }: LaunchSpec) =>
  permissions === "read-only" && {
    WorktreeCreate: [{ hooks: [{ type: "command", command: "echo 'This agent is read-only.' >&2; exit 2" }] }],
  };
