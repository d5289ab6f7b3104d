import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { BlockedKind } from "../../contract/agent.js";
import type { TranscriptRecord } from "../driver.js";
import { parseRecord } from "../text.js";

interface ContentBlock {
  type: string;
  text?: string;
  tool_use_id?: string;
  is_error?: boolean;
}

interface Entry {
  type: string;
  subtype: string;
  operation: string;
  timestamp: string;
  content: string;
  promptId: string;
  promptSource: string;
  promptSubmitEnding: { ending: { reason?: string } };
  attachment: { type: string; hookEvent?: string; message?: string };
  toolUseId: string;
  toolDenialKind: string;
  toolDenialByPerson: boolean;
  permissionDecision: { decision: string; source: string };
  isApiErrorMessage: boolean;
  error: string;
  pendingBackgroundAgentCount: number;
  pendingWorkflowCount: number;
  message: {
    id: string;
    model: string;
    stop_reason?: string;
    content: string | ContentBlock[];
    usage?: Record<string, number | null>;
  };
}

const FAILURES: Record<string, BlockedKind> = {
  authentication_failed: "login",
  oauth_org_not_allowed: "login",
  rate_limit: "limit",
  billing_error: "limit",
};

const timeOf = ({ timestamp = "" }: Partial<Entry>) => Date.parse(timestamp) || undefined;

function blocksOf({ message }: Partial<Entry>): ContentBlock[] {
  return typeof message?.content === "string" ? [{ type: "text", text: message.content }] : (message?.content ?? []);
}

function resultOf(
  { permissionDecision, toolDenialKind, toolDenialByPerson }: Partial<Entry>,
  call: string,
  failed = false,
): TranscriptRecord {
  // Esc in a dialog leaves only this mark.
  if (!permissionDecision && toolDenialByPerson) return { type: "result", call, refused: true, by: "pane" };
  // With no decision on record, an error may mean that the call was cancelled before anyone answered.
  if (!permissionDecision) return { type: "result", call, refused: failed || toolDenialKind !== undefined };
  const { decision, source } = permissionDecision;
  const by = source.startsWith("user") ? "pane" : source === "hook" ? "hook" : "program";
  return { type: "result", call, refused: decision !== "accept", by };
}

function readUser(entry: Partial<Entry>): TranscriptRecord[] {
  const { promptId, promptSource } = entry;
  const records: TranscriptRecord[] = [];
  if (promptId) records.push({ type: "turn", id: promptId, queued: promptSource === "queued" });
  if (promptSource === "typed" || promptSource === "queued") records.push({ type: "prompt" });
  for (const { tool_use_id: call, is_error, text } of blocksOf(entry)) {
    if (call) records.push(resultOf(entry, call, is_error));
    // Only a prompt has a source, and a prompt may quote these words.
    if (!promptSource && text?.startsWith("[Request interrupted by user")) records.push({ type: "interrupted" });
  }
  return records;
}

function readAssistant(entry: Partial<Entry>): TranscriptRecord[] {
  if (!entry.message) return [];
  const { id: message, model, usage } = entry.message;
  const texts = blocksOf(entry).flatMap(({ text }) => text || []);
  if (entry.isApiErrorMessage) {
    const cutOff = entry.error === "max_output_tokens" || entry.message.stop_reason === "refusal";
    return [{ type: "failed", kind: FAILURES[entry.error ?? ""] ?? "error", detail: texts.join("\n"), cutOff }];
  }
  const records = texts.map((text): TranscriptRecord => ({ type: "text", message, text }));
  if (blocksOf(entry).some(({ type }) => type === "tool_use")) records.push({ type: "call", message });
  if (!usage || model === "<synthetic>") return records;
  const tokens = {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  };
  return [...records, { type: "usage", message, usage: { model, ...tokens }, at: timeOf(entry) }];
}

export function readClaude(line: string): TranscriptRecord[] {
  const entry = parseRecord<Entry>(line);
  if (entry.type === "user") return readUser(entry);
  if (entry.type === "assistant") return readAssistant(entry);
  if (entry.type === "call-started") return [{ type: "started", call: entry.toolUseId ?? "" }];
  if (entry.type === "queue-operation" && entry.operation === "remove") {
    return entry.content?.startsWith("<task-notification>") ? [] : [{ type: "absorbed" }, { type: "prompt" }];
  }
  if (entry.promptSubmitEnding) {
    return [{ type: "refused", words: entry.promptSubmitEnding.ending.reason ?? "", at: timeOf(entry) }];
  }
  // A stop hook runs when the answer is already whole.
  if (entry.attachment?.type === "hook_stopped_continuation" && entry.attachment.hookEvent !== "Stop") {
    return [{ type: "stopped", words: entry.attachment.message ?? "" }];
  }
  const subagents = (entry.pendingBackgroundAgentCount ?? 0) + (entry.pendingWorkflowCount ?? 0);
  return entry.subtype === "turn_duration" ? [{ type: "completed", subagents }] : [];
}

/** They lie in a folder named after the conversation's own transcript, and a workflow's in a folder for each run. */
export function findClaudeSubagent(transcript: string, agent: string): string | undefined {
  const folder = join(transcript.replace(/\.jsonl$/, ""), "subagents");
  const workflows = join(folder, "workflows");
  const runs = existsSync(workflows) ? readdirSync(workflows).map((run) => join(workflows, run)) : [];
  return [folder, ...runs].map((parent) => join(parent, `agent-${agent}.jsonl`)).find(existsSync);
}
