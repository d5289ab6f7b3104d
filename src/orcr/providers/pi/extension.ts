// Runs inside pi, which has no hooks or permissions of its own.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Reply, TranscriptRecord } from "../driver.js";
import { isInterruptRequested, watchInterrupts } from "../interrupt-request.js";
import type { McpServer } from "../provider.js";
import { outOfTokens, type ReportedCall, Reporter } from "../reporter.js";
import { failureKind, pasteable } from "../text.js";
import { redeemTicket } from "../ticket.js";
import { isTrusted } from "../trust.js";
import type { Context, Pi, PiUsage } from "./api.js";
import { keepKeys } from "./keys.js";

/** pi reports a reply that a content filter stopped as an error, in the model service's own word for it. */
const FILTERED = /content_filter/;

async function addMcpTools(pi: Pi, dir: string): Promise<void> {
  const servers: Record<string, McpServer> = JSON.parse(readFileSync(`${dir}/mcp.json`, "utf8"));
  for (const [name, server] of Object.entries(servers)) {
    const client = await (await import("../mcp-client.js")).connectMcp(server);
    pi.on("session_shutdown", client.close);
    for (const tool of await client.tools()) {
      pi.registerTool({
        name: `mcp__${name}__${tool.name}`,
        label: tool.name,
        description: tool.description ?? "",
        parameters: tool.inputSchema,
        async execute(_id, input, signal) {
          const { text, failed } = await client.call(tool.name, input, signal);
          if (failed) throw new Error(text);
          return { content: [{ type: "text", text }] };
        },
      });
    }
  }
}

/** The first answer wins: orcr's, or the one given in pi's dialog. */
async function askAnyone(reporter: Reporter, call: ReportedCall, { ui, signal: turn }: Context): Promise<Reply> {
  const asking = new AbortController();
  const signal = turn ? AbortSignal.any([asking.signal, turn]) : asking.signal;
  const inPane = ui
    .confirm("Allow this call?", pasteable(`${call.tool_name} ${JSON.stringify(call.tool_input)}`), { signal })
    .then((yes): Reply => (yes ? { say: "allow" } : { say: "deny", reason: "The user said no." }));
  return Promise.race([reporter.ask(call, signal), inPane]).finally(() => asking.abort());
}

const usageRecord = (model: string, { input, output, cacheRead, cacheWrite }: PiUsage): TranscriptRecord => ({
  type: "usage",
  message: randomUUID(),
  usage: { model, input, output, cacheRead, cacheWrite },
});

function followTurns(pi: Pi, reporter: Reporter, dir: string): void {
  let turn: string | undefined;
  /** How the turn ends, if pi does nothing more. */
  let closing: TranscriptRecord = { type: "completed" };

  async function submit(prompt: string): Promise<void> {
    const opens = turn === undefined;
    turn ??= randomUUID();
    const id = turn;
    await reporter.note("UserPromptSubmit", { prompt_id: id, prompt });
    if (opens) reporter.record({ type: "turn", id });
  }

  function close(record: TranscriptRecord): void {
    if (turn) reporter.record(record);
    turn = undefined;
    closing = { type: "completed" };
  }

  let stopWatching: (() => void) | undefined;
  pi.on("session_start", (_event, context) => {
    stopWatching?.();
    stopWatching = watchInterrupts(dir, () => turn && isInterruptRequested(dir, turn) && context.abort());
  });
  pi.on("session_shutdown", () => stopWatching?.());

  pi.on("input", async ({ text: typed }, { model }) => {
    const text = redeemTicket(typed, dir);
    await submit(text);
    if (!model) close({ type: "failed", kind: "login", detail: "pi has no model. Use /login in its pane." });
    return { action: "transform", text };
  });

  pi.on("agent_start", () => turn ?? submit("[started by an extension of pi]"));

  pi.on("message_end", ({ message: { role, content, model, usage, stopReason, errorMessage: detail = "" } }) => {
    if (role === "user") reporter.record({ type: "prompt" });
    if (role !== "assistant") return;
    const message = randomUUID();
    const records = content.flatMap(({ text }): TranscriptRecord[] => (text ? [{ type: "text", message, text }] : []));
    const cutOff = stopReason === "error" && FILTERED.test(detail);
    // A request that failed is tried again from its start.
    if ((stopReason === "error" && !cutOff) || content.some(({ type }) => type === "toolCall"))
      records.push({ type: "call", message });
    reporter.record(...records, usageRecord(model, usage));
    if (stopReason === "error") closing = { type: "failed", kind: failureKind(detail), detail, cutOff };
    else if (stopReason === "length") closing = outOfTokens("pi");
    else closing = { type: stopReason === "aborted" ? "interrupted" : "completed" };
  });

  // An extension can block a call and end the turn with it. pi goes on if another call of the same reply does not.
  pi.on("tool_execution_end", ({ isError, result: { terminate, content } }) => {
    if (isError && terminate) closing = { type: "refused", words: content.map((part) => part.text).join("") };
  });

  pi.on("session_compact", ({ compactionEntry: { usage } }, { model }) => {
    if (usage && model) reporter.record(usageRecord(model.id, usage));
  });

  pi.on("agent_settled", ({ aborted }) => close(aborted ? { type: "interrupted" } : closing));
}

export default async function orcr(pi: Pi): Promise<void> {
  const dir = process.env.ORCR_LAUNCH_DIR ?? "";
  const reporter = new Reporter(dir);

  pi.on("project_trust", () => ({ trusted: isTrusted(dir) ? "yes" : "undecided" }));

  pi.on("session_start", async (_event, context) => {
    reporter.sessionId = context.sessionManager.getSessionId();
    await keepKeys(context);
    await reporter.note("SessionStart");
  });

  followTurns(pi, reporter, dir);

  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const call = { tool_name: toolName, tool_input: input, tool_use_id: toolCallId };
    const reply = await reporter.clear(call, () => askAnyone(reporter, call, context));
    return reply.say === "deny" ? { block: true, reason: reply.reason } : undefined;
  });

  pi.on("tool_result", ({ input, content }) => {
    const text = reporter.advice(input, content.map((part) => part.text).join(""));
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  await addMcpTools(pi, dir);
}
