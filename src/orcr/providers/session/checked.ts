// A new version of a program can change what it writes. One line of an unknown shape must not hold up all that follow.
import { z } from "zod";
import { BLOCKED_KINDS } from "../../contract/agent.js";
import { question } from "../../contract/schemas/agent.js";
import type { Driver, HookPayload, TranscriptRecord } from "../driver.js";

const text = z.string();
const count = z.number().catch(0);
const ifText = text.optional().catch(undefined);
const path = text
  .regex(/^[^\0]*$/)
  .optional()
  .catch(undefined);
const time = z.number().optional().catch(undefined);
const decider = z.enum(["pane", "hook", "program"]);
const usage = z.object({ model: text, input: count, output: count, cacheRead: count, cacheWrite: count });

const record: z.ZodType<TranscriptRecord> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("turn"), id: text, queued: z.boolean().optional() }),
  z.object({ type: z.literal(["prompt", "absorbed", "interrupted"]) }),
  z.object({ type: z.literal("refused"), words: text.catch(""), at: time }),
  z.object({ type: z.literal("stopped"), words: text.catch("") }),
  z.object({ type: z.literal("call"), message: ifText }),
  z.object({ type: z.literal("question"), text, questions: z.array(question).optional() }),
  z.object({ type: z.literal("started"), call: text }),
  z.object({ type: z.literal(["text", "plan"]), message: text.catch(""), text }),
  z.object({ type: z.literal("usage"), message: text, usage, at: time, agent: ifText }),
  z.object({ type: z.literal("result"), call: text, refused: z.boolean(), by: decider.optional() }),
  z.object({ type: z.literal("completed"), text: ifText, subagents: count.optional() }),
  z.object({
    type: z.literal("failed"),
    kind: z.enum(BLOCKED_KINDS).catch("error"),
    detail: text.catch(""),
    cutOff: z.boolean().optional(),
  }),
]);

const payload = z.looseObject({
  ...{ session_id: ifText, prompt_id: ifText, turn_id: ifText, agent_id: ifText, tool_use_id: ifText },
  ...{ prompt: ifText, last_assistant_message: ifText, transcript_path: path, cwd: path },
  tool_input: z.looseObject({}).optional().catch(undefined),
});

/** What the line says, less whatever has the wrong shape. */
export function recordsIn(driver: Driver, line: string): TranscriptRecord[] {
  try {
    return driver.read(line).flatMap((found) => record.safeParse(found).data ?? []);
  } catch {
    return [];
  }
}

export const checkedPayload = (given: unknown): Partial<HookPayload> => payload.safeParse(given).data ?? {};
