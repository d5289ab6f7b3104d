import type { BlockedKind } from "../../contract/agent.js";
import type { TranscriptRecord } from "../driver.js";
import { parseRecord } from "../text.js";

interface Block {
  type: string;
  text?: string;
  tool_use_id?: string;
}

interface Entry {
  type: string;
  subtype: string;
  operation: string;
  content: string;
  promptId: string;
  promptSource: string;
  toolDenialKind: string;
  isApiErrorMessage: boolean;
  error: string;
  pendingBackgroundAgentCount: number;
  message: { id: string; model: string; content: string | Block[]; usage?: Record<string, number | null> };
}

const FAILURES: Record<string, BlockedKind> = {
  authentication_failed: "login",
  oauth_org_not_allowed: "login",
  rate_limit: "limit",
  billing_error: "limit",
};

function blocksOf({ message }: Partial<Entry>): Block[] {
  return typeof message?.content === "string" ? [{ type: "text", text: message.content }] : (message?.content ?? []);
}

function readUser(entry: Partial<Entry>): TranscriptRecord[] {
  const records: TranscriptRecord[] = [];
  if (entry.promptId) records.push({ type: "turn", id: entry.promptId, queued: entry.promptSource === "queued" });
  for (const { tool_use_id: call, text } of blocksOf(entry)) {
    if (call) records.push({ type: "result", call, refused: entry.toolDenialKind !== undefined });
    // Only a prompt has a source, and a prompt may quote these words.
    if (!entry.promptSource && text?.startsWith("[Request interrupted by user")) records.push({ type: "interrupted" });
  }
  return records;
}

function readAssistant(entry: Partial<Entry>): TranscriptRecord[] {
  if (!entry.message) return [];
  const { id: message, model, usage } = entry.message;
  const texts = blocksOf(entry).flatMap(({ text }) => text || []);
  if (entry.isApiErrorMessage)
    return [{ type: "failed", kind: FAILURES[entry.error ?? ""] ?? "error", detail: texts.join("\n") }];
  const records = texts.map((text): TranscriptRecord => ({ type: "text", message, text }));
  if (!usage || model === "<synthetic>") return records;
  const tokens = {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  };
  return [...records, { type: "usage", message, usage: { model, ...tokens } }];
}

export function readClaude(line: string): TranscriptRecord[] {
  const entry = parseRecord<Entry>(line);
  if (entry.type === "user") return readUser(entry);
  if (entry.type === "assistant") return readAssistant(entry);
  if (entry.type === "queue-operation" && entry.operation === "remove") {
    return entry.content?.startsWith("<task-notification>") ? [] : [{ type: "absorbed" }];
  }
  return entry.subtype === "turn_duration"
    ? [{ type: "completed", subagents: entry.pendingBackgroundAgentCount ?? 0 }]
    : [];
}
