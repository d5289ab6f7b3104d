import type { TranscriptRecord } from "../driver.js";
import { failureKind, parseRecord } from "../text.js";

interface Entry {
  type: string;
  payload: Partial<{
    type: string;
    turn_id: string;
    call_id: string;
    output: unknown;
    response_id: string;
    model: string;
    usage: Record<string, number | null>;
    last_agent_message: string | null;
    error: { message: string } | null;
  }>;
}

export function readCodex(line: string): TranscriptRecord[] {
  const { type, payload = {} } = parseRecord<Entry>(line);
  const { usage, error } = payload;
  if (type === "token_usage_record" && usage) {
    const cacheRead = usage.cached_input_tokens ?? 0;
    const cacheWrite = usage.cache_write_input_tokens ?? 0;
    const tokens = { input: (usage.input_tokens ?? 0) - cacheRead - cacheWrite, output: usage.output_tokens ?? 0 };
    const model = payload.model ?? "unknown";
    return [
      { type: "usage", message: payload.response_id ?? line, usage: { model, ...tokens, cacheRead, cacheWrite } },
    ];
  }
  switch (payload.type) {
    case "task_started":
      return [{ type: "turn", id: payload.turn_id ?? "" }];
    case "function_call_output":
    case "custom_tool_call_output": {
      const refused = /(rejected|aborted) by (the )?user/.test(JSON.stringify(payload.output ?? "").slice(0, 200));
      return [{ type: "result", call: payload.call_id ?? "", refused }];
    }
    case "turn_aborted":
      return [{ type: "interrupted" }];
    case "task_complete":
      if (error) return [{ type: "failed", kind: failureKind(JSON.stringify(error)), detail: error.message }];
      return [{ type: "completed", text: payload.last_agent_message ?? "" }];
    default:
      return [];
  }
}
