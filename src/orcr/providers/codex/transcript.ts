import { join } from "node:path";
import type { TranscriptRecord, Whereabouts } from "../driver.js";
import { questionsIn } from "../questions.js";
import { failureKind, parseRecord, textIn } from "../text.js";

interface CodexItem {
  type: string;
  id: string;
  status?: string;
  phase?: string;
  text?: string;
  content?: { text?: string }[];
  questions?: unknown[];
}

type Payload = Partial<{
  type: string;
  turn_id: string;
  thread_id: string;
  call_id: string;
  output: unknown;
  item: CodexItem;
  response_id: string;
  model: string;
  usage: Record<string, number | null>;
  last_agent_message: string | null;
  error: { message: string } | null;
}>;

function readUsage({ usage = {}, model = "unknown", response_id, thread_id }: Payload, line: string): TranscriptRecord {
  const cacheRead = usage.cached_input_tokens ?? 0;
  const cacheWrite = usage.cache_write_input_tokens ?? 0;
  const tokens = { input: (usage.input_tokens ?? 0) - cacheRead - cacheWrite, output: usage.output_tokens ?? 0 };
  return {
    type: "usage",
    message: response_id ?? line,
    usage: { model, ...tokens, cacheRead, cacheWrite },
    agent: thread_id,
  };
}

function readItem({
  type,
  id,
  status,
  phase,
  text: plan = "",
  content = [],
  questions,
}: CodexItem): TranscriptRecord[] {
  if (type === "UserMessage") return [{ type: "prompt" }];
  if (type === "Plan") return [{ type: "plan", message: id, text: plan.trim() }];
  if (type !== "AgentMessage") {
    // A call made from a script has no output of its own in the transcript, only this.
    return status === "completed" || status === "declined"
      ? [{ type: "result", call: id, refused: status === "declined" }]
      : [];
  }
  const text = content.map((part) => part.text ?? "").join("");
  if (questions?.length) return [{ type: "question", text, questions: questionsIn({ questions }) }];
  const said: TranscriptRecord = { type: "text", message: id, text };
  if (phase === "commentary") return [said, { type: "call" }];
  // The empty message keeps a later call, such as one that a stop hook asks for, from making this a remark.
  return phase ? [said, { type: "text", message: "", text: "" }] : [said];
}

/** A refusal is recorded as nothing but its reason, so a call counts as run only if its output has the form of one. */
function readOutput({ call_id: call = "", output = "" }: Payload): TranscriptRecord {
  const start = JSON.stringify(output).slice(0, 200);
  if (/(rejected|aborted) by (the )?user/.test(start)) return { type: "result", call, refused: true, by: "pane" };
  return { type: "result", call, refused: !/Wall time|Exit code|Success\. Updated/.test(start) };
}

function readFailure(error: { message: string }): TranscriptRecord {
  const cutOff = /Incomplete response returned/.test(error.message);
  return { type: "failed", kind: failureKind(JSON.stringify(error)), detail: error.message, cutOff };
}

export function readCodex(line: string): TranscriptRecord[] {
  const { type, payload = {} } = parseRecord<{ type: string; payload: Payload }>(line);
  const { usage, error, item } = payload;
  if (type === "token_usage_record" && usage) return [readUsage(payload, line)];
  switch (payload.type) {
    case "task_started":
      return [{ type: "turn", id: payload.turn_id ?? "" }];
    case "item_completed":
      return item ? readItem(item) : [];
    case "function_call":
    case "custom_tool_call":
      return [{ type: "call" }];
    case "function_call_output":
    case "custom_tool_call_output":
      return [readOutput(payload)];
    case "turn_aborted":
      return [{ type: "interrupted" }];
    case "task_complete":
      if (error) return [readFailure(error)];
      return [{ type: "completed", text: payload.last_agent_message ?? "" }];
    default:
      return [];
  }
}

/** A hook runs only once it is trusted, which `config.toml` records, unless it is managed or a flag skips the review. */
export function mayHaveCodexHook({ transcript, cwd = "/" }: Whereabouts): boolean {
  if (!transcript) return true;
  // A transcript lies in `sessions/YYYY/MM/DD`.
  const folders = [join(transcript, "../../../../.."), join(cwd, ".codex"), "/etc/codex"];
  const names = ["config.toml", "hooks.json", "requirements.toml", "managed_config.toml"];
  return folders.some((folder) => names.some((name) => /permission_?request/i.test(textIn(join(folder, name)))));
}
